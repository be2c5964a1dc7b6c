import { type Origin, TsibleError } from '../errors/errors.ts';
import { numeric, truthy } from '../values/compare.ts';
import { Failure, LockedVault } from '../values/markers.ts';
import { OpenedVault, unmarked } from '../values/marks.ts';
import { str } from '../values/text.ts';
import { Deferred, type Dict, type Place, TemplateText, Undefined, type Value, VaultText } from '../values/value.ts';
import type { Dialect, RenderOptions, Scope, Surroundings, TemplateContext } from './contracts.ts';
import type { TemplateEnvironment } from './environment.ts';
import { markerFor, raise, trace } from './errors.ts';
import { faithfulCopy, LazyDict, lazyList, privateCopy } from './lazy.ts';
import { classicData, classicOutput, finish, joinOutput, withTrailingNewlines } from './output.ts';
import { PluginCalls } from './plugin-calls.ts';
import { describeMissing, itemOf } from './runtime/members.ts';
import { Render } from './runtime/render.ts';
import { ScopeDict } from './scope-dict.ts';
import { survey } from './survey.ts';
import type { CompiledTemplate } from './syntax/compiler.ts';
import { hasTags } from './syntax/source.ts';
import { compileFile, defaultSearchPath, fileScope } from './template-files.ts';

export { TemplateEnvironment } from './environment.ts';

export interface ResolveOptions {
  /** Gives the text to show in place of an undefined value, which then is no error. */
  readonly replaceUndefined?: (value: Undefined) => string;
}

export interface EvaluateOptions extends ResolveOptions {
  /** As in `when`: a template inside one of the expression's quoted strings is rendered. */
  readonly condition?: boolean;
}

interface Evaluated {
  readonly value: Value;
  /** Text from `to_json` and the like, which `classic` leaves as text through any number of variables. */
  readonly verbatim: boolean;
}

const IN_PROGRESS: Evaluated = { value: null, verbatim: false };

/** Evaluates templates against one scope. Only `read`, `markedVariable` and `resolveMarked` give text with its mark. */
export class Templar implements TemplateContext {
  readonly environment: TemplateEnvironment;
  readonly dialect: Dialect;
  readonly scope: Scope;
  readonly surroundings: Surroundings;
  readonly plugins = new PluginCalls(this);
  /** Every list and dict that it reads is the reader's own, as in Ansible. `to_yaml` shows that, in where it writes aliases. */
  copiesData = false;
  private copying: Templar | undefined;
  private evaluated: Map<TemplateText, Evaluated> | undefined;
  private listLikeTexts: Map<Origin, string> | undefined;
  private replaceUndefined: ResolveOptions['replaceUndefined'];

  constructor(environment: TemplateEnvironment, scope: Scope, surroundings: Surroundings) {
    this.environment = environment;
    this.dialect = environment.dialect;
    this.scope = scope;
    this.surroundings = surroundings;
  }

  /** The templates whose text `classic` would have turned into a list or dict. */
  get dialectHints(): Origin[] {
    return [...(this.listLikeTexts ?? [])].filter(([, text]) => typeof classicData(text) === 'object').map(([origin]) => origin);
  }

  get replacesUndefined(): boolean {
    return this.replaceUndefined !== undefined;
  }

  /** Deep and final. `omit` is dropped from lists and dicts, and returned if it is the whole value. */
  resolve(value: Value, options?: ResolveOptions): Value {
    return unmarked((options?.replaceUndefined ? this.derive(this.scope, options) : this).resolveMarked(value));
  }

  /** For a value that is to be kept with `putEntry`. */
  resolveMarked(value: Value): Value {
    if (typeof value !== 'object') return value;
    try {
      return finish(value, this);
    } catch (error) {
      return raise(markerFor(error, value instanceof Deferred ? value.origin : undefined));
    }
  }

  /** Evaluates a template now, and those in a list or dict when they are read. An error becomes an `Undefined`. */
  lazy(value: Value): Value {
    return unmarked(this.read(value));
  }

  read(value: Value): Value {
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof TemplateText) return this.copiesData ? this.copyOfOutput(this.evaluateOnce(value)) : this.evaluateOnce(value);
    if (value instanceof VaultText) return this.open(value);
    if (!(value instanceof Map || Array.isArray(value))) return value;
    if (!survey(value).deferred) return this.copiesData ? privateCopy(value) : value;
    return value instanceof Map ? new LazyDict(value, (item) => this.read(item)) : lazyList(value, (item) => this.read(item));
  }

  /** A bare expression, finished as by `resolve`. */
  evaluate(expression: string, origin?: Origin, options?: EvaluateOptions): Value {
    if (options?.replaceUndefined) return this.derive(this.scope, options).evaluate(expression, origin, { condition: options.condition });
    return this.resolve(
      this.guarded(origin, () => {
        const template = this.environment.compile({ text: expression, kind: options?.condition ? 'condition' : 'expression' });
        return new Render(this.suitedTo(template), template, origin).run([])[0] ?? null;
      }),
    );
  }

  /** The scope as a dict, for `vars` and `hostvars`. */
  asVariables(): Dict {
    return new ScopeDict(this);
  }

  variable(name: string): Value | undefined {
    const value = this.markedVariable(name);
    return value === undefined ? undefined : this.plugins.lend(value);
  }

  markedVariable(name: string): Value | undefined {
    const raw = this.scope.get(name);
    if (raw === undefined) return undefined;
    return (this.dialect === 'classic' ? this.undefinedInside(raw) : undefined) ?? this.read(raw);
  }

  variableNames(): Iterable<string> {
    return this.scope.names();
  }

  item(value: Value, key: Value): Value {
    const found = itemOf(value, key, this.dialect);
    return found === undefined ? this.missing(value, key, undefined) : this.plugins.lend(found);
  }

  filter(name: string, input: Value, positional: Value[] = [], keywords?: Dict): Value {
    return this.plugins.applyForPlugin('filter', name, input, positional, keywords);
  }

  test(name: string, input: Value, positional: Value[] = [], keywords?: Dict): boolean {
    return truthy(this.plugins.applyForPlugin('test', name, input, positional, keywords));
  }

  has(kind: 'filter' | 'test', name: string): boolean {
    return this.environment.plugins[kind](name) !== undefined;
  }

  query(name: string, terms: Value[], keywords?: Dict): Value[] {
    return this.plugins.query(name, terms, keywords) ?? [];
  }

  /** The result is finished. In `current`, a file that prints one value gives that value, and an empty one None. */
  renderFile(path: string, options: RenderOptions = {}): Value {
    const templar = this.derive(fileScope(this.scope, this.surroundings, path, options));
    const searchPath = options.searchPath ?? defaultSearchPath(this.surroundings, path);
    const origin = { file: path };
    const rendered = templar.resolveMarked(
      this.guarded(origin, () => {
        const template = compileFile(this, path, options.syntax);
        // 2.20 does not run a file without tags, so its line endings stay as they are.
        if (this.dialect === 'current' && !hasTags(template.source)) return template.source.text;
        const suited = templar.suitedTo(template);
        const output = joinOutput(new Render(suited, template, origin, { ...options, searchPath }).run([]), templar);
        const converts = options.convertData && this.dialect === 'classic' && typeof unmarked(output) === 'string';
        const data = converts && output !== suited.plugins.verbatim ? classicData(str(output)) : undefined;
        if (data !== undefined) return data;
        return (this.plugins.verbatim = withTrailingNewlines(output, template, options.syntax?.newline_sequence));
      }),
    );
    return this.plugins.lend(rendered);
  }

  /** What stands for an undefined value that is printed or left in a result. */
  onUndefined(value: Undefined): string {
    return this.replaceUndefined ? this.replaceUndefined(value) : raise(value);
  }

  missing(value: Value, key: Value, place: Place): Undefined {
    return new Undefined(() => describeMissing(value, key, this.environment.idle && !this.replacesUndefined), place);
  }

  private derive(scope: Scope, options?: ResolveOptions): Templar {
    const templar = new Templar(this.environment, scope, this.surroundings);
    templar.listLikeTexts = this.listLikeTexts ??= new Map();
    templar.replaceUndefined = options?.replaceUndefined;
    return templar;
  }

  /** `classic` reads a list or dict back from its printed form, in which nothing is shared. */
  private copyOfOutput(output: Value): Value {
    return this.dialect === 'classic' ? privateCopy(output) : faithfulCopy(output);
  }

  private open(vault: VaultText): Value {
    const opened = this.guarded(vault.origin, () => new OpenedVault(vault));
    return opened instanceof Failure ? new LockedVault(opened.error) : this.environment.notice(opened);
  }

  private suitedTo({ writesYaml }: CompiledTemplate): Templar {
    if (!writesYaml || this.copiesData) return this;
    return (this.copying ??= Object.assign(this.derive(this.scope, { replaceUndefined: this.replaceUndefined }), { copiesData: true }));
  }

  /** Runs one level deeper, and gives an error as a marker. */
  private guarded(origin: Origin | undefined, run: () => Value): Value {
    const { environment } = this;
    let entered = false;
    try {
      environment.enter();
      entered = true;
      const value = run();
      return value instanceof Undefined && origin?.line !== undefined ? trace(value, origin) : value;
    } catch (error) {
      return markerFor(error, origin);
    } finally {
      if (entered) environment.leave();
    }
  }

  private evaluateOnce(text: TemplateText): Value {
    const { environment, plugins } = this;
    const evaluated = (this.evaluated ??= new Map<TemplateText, Evaluated>());
    const known = evaluated.get(text);
    if (known === IN_PROGRESS) {
      const message = `Recursive loop detected in template: ${text.repr()} depends on itself.`;
      return new Failure(new TsibleError(message, { origin: text.origin }));
    }
    if (known?.verbatim) plugins.verbatim = known.value;
    if (known) return known.value;
    const { volatileCalls } = environment;
    if (environment.idle) plugins.verbatim = undefined;
    evaluated.set(text, IN_PROGRESS);
    let result: Evaluated | undefined;
    try {
      const value = this.guarded(text.origin, () => this.renderText(text));
      if (environment.volatileCalls === volatileCalls) result = { value, verbatim: value === plugins.verbatim };
      return value;
    } finally {
      if (result) evaluated.set(text, result);
      else evaluated.delete(text);
    }
  }

  private renderText(written: TemplateText): Value {
    const { source, origin } = written;
    const template = this.environment.compile({ text: source, kind: 'inline' });
    const suited = this.suitedTo(template);
    if (suited !== this) {
      const output = suited.renderText(written);
      this.plugins.verbatim = suited.plugins.verbatim;
      return output;
    }
    const classic = this.dialect === 'classic';
    const direct = classic && template.loneName !== undefined ? this.scope.get(template.loneName) : undefined;
    if (direct !== undefined && (direct === null || numeric(direct) !== undefined)) return direct;
    const parts = new Render(this, template, origin).run([]);
    const output = classic ? classicOutput(parts, this) : joinOutput(parts, this);
    // Weighing it stops variables that each repeat the one before from growing without bound.
    survey(output);
    const text = unmarked(output);
    if (typeof text !== 'string' || text === this.plugins.verbatim) return withTrailingNewlines(output, template);
    if (!classic && origin && (text.startsWith('[') || text.startsWith('{'))) (this.listLikeTexts ??= new Map()).set(origin, text);
    return (classic ? classicData(text) : undefined) ?? withTrailingNewlines(output, template);
  }

  /** `classic` evaluates all of a variable at once, so one undefined part makes the whole undefined. */
  private undefinedInside(raw: Value): Undefined | undefined {
    if (!(raw instanceof Map || Array.isArray(raw)) || !survey(raw).deferred) return undefined;
    for (const item of raw.values()) {
      const value = item instanceof TemplateText ? this.lazy(item) : this.undefinedInside(item);
      if (value instanceof Undefined && !(value instanceof Failure)) return value;
    }
    return undefined;
  }
}
