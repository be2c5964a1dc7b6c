import { type Origin, TsibleError } from '../../errors/errors.ts';
import { didYouMean } from '../../errors/nearest.ts';
import type { Operator } from '../../values/arithmetic.ts';
import { listOf } from '../../values/convert.ts';
import { within } from '../../values/limits.ts';
import { Failure, firstMarker, LockedVault } from '../../values/markers.ts';
import { packed, unmarked } from '../../values/marks.ts';
import { str } from '../../values/text.ts';
import { type Dict, Opaque, TemplateText, Undefined, type Value } from '../../values/value.ts';
import type { RenderOptions } from '../contracts.ts';
import { markerFor, trace } from '../errors.ts';
import { handedOver, privateCopy } from '../lazy.ts';
import { joinOutput } from '../output.ts';
import { surveyJoined } from '../survey.ts';
import type { CompiledTemplate } from '../syntax/compiler.ts';
import { originOfSite, placeOfSite, type Site } from '../syntax/sites.ts';
import type { Templar } from '../templar.ts';
import { findTemplate } from '../template-files.ts';
import { asText, Callable, invoke } from './callable.ts';
import { Frame } from './frame.ts';
import { globalNamed } from './globals.ts';
import { ImportedTemplate, Inheritance } from './inheritance.ts';
import { Loop, type LoopCode } from './loop.ts';
import { type Defaults, Macro, type MacroSignature } from './macro.ts';
import { attributeOf, itemOf } from './members.ts';
import { operateMarked, sliceMarked } from './operators.ts';

type Statements = (frame: Frame, output: Value[]) => void;

const asItIs = (value: Value): Value => value;

/** One run of one template. Compiled code calls the public methods. */
export class Render {
  /** The statement being run, or the place of a template that is not a file. */
  at: Origin | undefined;
  /** The error that ended it. */
  failure: Undefined | undefined;
  private readonly templar: Templar;
  private readonly template: CompiledTemplate;
  private readonly options: RenderOptions | undefined;
  private readonly isolate: (value: Value) => Value;
  private readonly handOver: (value: Value) => Value;
  private readonly frame: Frame;
  private family: Inheritance | undefined;

  /** An included or imported template gets the frame that it may see. */
  constructor(templar: Templar, template: CompiledTemplate, at: Origin | undefined, options?: RenderOptions, outer?: Frame) {
    this.templar = templar;
    this.template = template;
    this.at = at;
    this.options = options;
    this.isolate = outer || template.changesData || templar.copiesData ? privateCopy : asItIs;
    this.handOver = this.isolate === privateCopy && templar.dialect === 'current' ? handedOver : asItIs;
    this.frame = outer?.apart() ?? this.outermostFrame();
  }

  private outermostFrame(): Frame {
    const { templar } = this;
    const variables = new Frame((name) => {
      const value = templar.markedVariable(name);
      return value === undefined ? this.global(name) : templar.copiesData ? value : this.isolate(value);
    });
    // Only a template that works on copies needs to tell what it set from what it read.
    return this.isolate === privateCopy ? variables.child() : variables;
  }

  get inheritance(): Inheritance {
    return (this.family ??= new Inheritance(this.template, this, this.frame));
  }

  /** An error ends the output, as its last part. */
  run(output: Value[]): Value[] {
    try {
      this.templar.plugins.checkRequirements(this.template);
      if (this.template.changesData) this.inheritance.run(output);
      else this.template.root(this, this.frame, output);
    } catch (error) {
      output.push((this.failure = markerFor(error, this.at)));
    }
    return output;
  }

  /** In `classic`, a body that is the outermost to use a variable gets a copy of its own each time that it runs. */
  enterScope(frame: Frame, names: readonly string[]): void {
    if (this.templar.dialect !== 'classic' || !(this.template.callsChangingMethod || this.template.writesYaml)) return;
    for (const name of names) {
      const value = frame.afresh(name);
      if (value !== undefined) frame.set(name, value);
    }
  }

  private global(name: string): Value | undefined {
    return globalNamed(name, this.templar, this.isolate);
  }

  name(frame: Frame, name: string, site: Site): Value {
    this.templar.plugins.captured = undefined;
    const value = frame.get(name);
    if (value !== undefined) return value;
    if (name === 'self') return this.inheritance;
    return new Undefined(
      () => {
        const hint = this.templar.environment.idle ? didYouMean(name, [...frame.names(), ...this.templar.variableNames()]) : '';
        return `'${name}' is undefined${hint && '.'}${hint}`;
      },
      placeOfSite(site, this.at),
    );
  }

  attribute(value: Value, name: string, site: Site): Value {
    const found = attributeOf(value, name, this.templar.dialect);
    return found === undefined ? this.templar.missing(value, name, placeOfSite(site, this.at)) : found;
  }

  item(value: Value, key: Value, site: Site): Value {
    const found = itemOf(value, key, this.templar.dialect);
    return found === undefined ? this.templar.missing(value, key, placeOfSite(site, this.at)) : found;
  }

  operate(operator: Operator, a: Value, b: Value): Value {
    const result = operateMarked(operator, a, b);
    if (typeof result !== 'object') return result;
    if (operator === '+' && this.isolate === asItIs) surveyJoined(result, a, b);
    return this.templar.environment.notice(result);
  }

  slice(value: Value, start: Value, stop: Value, step?: Value): Value {
    return this.templar.environment.notice(sliceMarked(value, start, stop, step));
  }

  embedded(source: string): Value {
    return this.isolate(this.templar.read(new TemplateText(source, this.at)));
  }

  /** Older releases raised an error at once, where 2.20 waits until the value is used. */
  private settled(result: Value): Value {
    return result instanceof Failure && this.templar.dialect === 'classic' && !(result instanceof LockedVault) ? result.fail() : result;
  }

  /** The keywords are changed in place. */
  private handOverArguments(positional: Value[], keywords: Dict | undefined): Value[] {
    if (this.handOver === asItIs) return positional;
    keywords?.forEach((value, name) => keywords.set(name, this.handOver(value)));
    return positional.map(this.handOver);
  }

  filter(name: string, input: Value, positional: Value[], keywords: Dict | undefined, site: Site): Value {
    const given = packed(this.handOverArguments(positional, keywords));
    const result = this.templar.plugins.apply('filter', name, this.handOver(input), given, keywords, site, this.at);
    if (result instanceof Failure && input === this.templar.plugins.captured && !(typeof input === 'string' || input instanceof Opaque)) {
      // What a macro printed was always text before 2.19, even if it was nothing or one number.
      return this.filter(name, input === null ? '' : str(input), positional, keywords, site);
    }
    const combines = given.length === 1 && given[0] instanceof Map && (name === 'combine' || name === 'ansible.builtin.combine');
    if (combines && this.isolate === asItIs) surveyJoined(result, input, given[0]!);
    return this.settled(this.handOver(result));
  }

  /** The filter whose result is printed. Under `ignore_errors` a test cannot stand in for it, so that the task ends as in 2.20. */
  printedFilter(name: string, input: Value, positional: Value[], keywords: Dict | undefined, site: Site): Value {
    if (this.templar.surroundings.ignoresErrors) this.templar.plugins.requireTrueFilter(name, site);
    return this.filter(name, input, positional, keywords, site);
  }

  /** Up to 2.18, text read from a variables file had a type of its own. */
  typeOfVariable(name: string, type: Value): Value {
    const { dialect, scope } = this.templar;
    return type === 'str' && dialect === 'classic' && !(scope.get(name) instanceof TemplateText) ? 'AnsibleUnicode' : type;
  }

  test(name: string, input: Value, positional: Value[], keywords: Dict | undefined, site: Site): Value {
    return this.settled(this.templar.plugins.apply('test', name, input, packed(positional), keywords, site, this.at));
  }

  call(callee: Value, positional: Value[], keywords: Dict | undefined, site: Site): Value {
    if (callee instanceof Undefined) return this.templar.dialect === 'classic' ? callee.fail() : callee;
    const traits = callee instanceof Callable ? callee.traits : {};
    const skips = !traits.acceptsUndefined && this.templar.dialect === 'current';
    const marker = skips ? (firstMarker(positional) ?? firstMarker(keywords?.values())) : undefined;
    if (marker) return marker;
    if (traits.changesData && this.isolate === asItIs) throw new TsibleError('A method that changes data must be called by its own name.');
    let result: Value;
    try {
      result = this.templar.environment.notice(this.handOver(invoke(callee, this.handOverArguments(positional, keywords), keywords)));
    } catch (error) {
      result = markerFor(error, originOfSite(site, this.at));
    }
    return result instanceof Undefined ? this.settled(trace(result, originOfSite(site, this.at))) : result;
  }

  print(output: Value[], value: Value): void {
    if (value instanceof Undefined) trace(value, this.at);
    if (value instanceof ImportedTemplate) output.push(value.str());
    else if (value !== null) output.push(this.handOver(value));
  }

  /** What a body prints, as a value. */
  capture(frame: Frame, body: Statements): Value {
    const { environment } = this.templar;
    const [output, at]: [Value[], Origin | undefined] = [[], this.at];
    environment.enter();
    try {
      body(frame, output);
    } catch (error) {
      markerFor(error, this.at).fail();
    } finally {
      environment.leave();
      this.at = at;
    }
    return (this.templar.plugins.captured = joinOutput(output, this.templar));
  }

  macro(closure: Frame, signature: MacroSignature, defaults: Defaults, body: Statements): Macro {
    return new Macro(signature, defaults, closure, (frame) => this.capture(frame, body));
  }

  loop(outer: Frame, output: Value[], items: Value, code: LoopCode, depth = 0): void {
    const frameFor = (item: Value): Frame => {
      const frame = outer.child();
      this.templar.environment.step();
      code.bind(frame, item);
      return frame;
    };
    const descend = (children: Value) => this.capture(outer, (_, inner) => this.loop(outer, inner, children, code, depth + 1));
    const accepts = code.accepts && ((item: Value) => code.accepts!(frameFor(item)));
    const loop = new Loop(listOf(items), accepts, depth, code.recursive ? descend : undefined);
    const size = items instanceof Map && this.isolate !== asItIs ? items.size : undefined;
    // As in Jinja, `else` also runs if every turn ends in `break` or `continue`.
    let completed = false;
    for (let item = loop.advance(); item !== undefined; item = loop.advance()) {
      const frame = frameFor(item);
      if (code.hasVariable) frame.set('loop', loop);
      within('items in a list', output.length);
      const jump = code.body(frame, output);
      if (jump === 'break') break;
      completed ||= jump === undefined;
      if (size !== undefined && size !== (items as Dict).size) throw new TsibleError('dictionary changed size during iteration');
    }
    if (!completed) code.otherwise?.(outer.child(), output);
  }

  private find(names: Value, optional: boolean): CompiledTemplate | undefined {
    return findTemplate(this.templar, names, { ...this.options, syntax: this.template.syntax }, optional);
  }

  private runOther(template: CompiledTemplate, context: Frame | undefined, output: Value[]): Render {
    const { environment } = this.templar;
    const render = new Render(this.templar, template, this.at, this.options, context ?? new Frame((name) => this.global(name)));
    const start = output.length;
    environment.enter();
    try {
      render.run(output);
    } finally {
      environment.leave();
    }
    const marker = firstMarker(output.slice(start));
    if (marker) trace(marker, this.at);
    return render;
  }

  include(names: Value, context: Frame | undefined, output: Value[], ignoreMissing: boolean): void {
    const template = this.find(names, ignoreMissing);
    if (template) this.runOther(template, context, output);
  }

  import(name: Value, context: Frame | undefined): ImportedTemplate {
    const output: Value[] = [];
    const { frame, failure } = this.runOther(this.find(name, false)!, context?.snapshot(), output);
    failure?.fail();
    return new ImportedTemplate(frame.own, () => output.map(str).join(''));
  }

  extend(name: Value): void {
    const parent = this.find(asText(unmarked(name)), false)!;
    this.templar.plugins.checkRequirements(parent);
    this.inheritance.extend(parent);
  }
}
