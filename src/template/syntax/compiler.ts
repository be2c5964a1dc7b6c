/* oxlint-disable no-unused-expressions -- the `code` tag emits, and has no result */
import type { Value } from '../../values/value.ts';
import type { Syntax } from '../contracts.ts';
import type { Frame } from '../runtime/frame.ts';
import { operators } from '../runtime/operators.ts';
import type { Render } from '../runtime/render.ts';
import { ExpressionCompiler, type Requirement } from './expression-compiler.ts';
import { type Node, type NodeList, type NodeOf, nodes, placeOf, usesName } from './nodes.ts';
import { parse } from './parser.ts';
import { namesSetBy, needsLoopVariable, ScopeNames } from './scoping.ts';
import { isExpression, type Source, syntaxError } from './source.ts';

export type Body = (render: Render, frame: Frame, output: Value[]) => void;

export interface CompiledTemplate {
  readonly source: Source;
  /** With what its header says, which also holds for the templates that it names. */
  readonly syntax: Syntax;
  readonly root: Body;
  readonly blocks: ReadonlyMap<string, Body>;
  readonly changesData: boolean;
  readonly callsChangingMethod: boolean;
  readonly writesYaml: boolean;
  /** Emptied once they have been met. */
  requirements: readonly Requirement[];
  /** Jinja drops a template's last newline, and Ansible puts back those that the output lacks. */
  readonly trailingNewlines: number;
  /** The variable's name, if the template is nothing but `{{ name }}`. */
  readonly loneName: string | undefined;
}

class JinjaCompiler extends ExpressionCompiler {
  private readonly blocks: NodeOf<'Block'>[] = [];
  private inLoop = false;
  private scope: ScopeNames | undefined;
  /** Inside a macro, a block or a capture, whose output an `extends` does not stop. */
  private isCaptured = false;
  private mayHaveExtended = false;

  private refuse(node: Node, problem: string): never {
    throw syntaxError(this.source, problem, ...placeOf(node));
  }

  private mark(node: Node): string {
    return this.source.file === undefined ? '' : `r.at=${this.site(node)};`;
  }

  /** A body that has a frame of its own, with the `given` names in it. */
  private compileScope(body: Node, given: readonly string[] = []): void {
    const { scope, branchDepth } = this;
    this.scope = new ScopeNames(body, given, scope);
    this.branchDepth = 0;
    const hidden = this.scope.hidden();
    if (hidden.length > 0) this.code`f.hidden=${this.constant(hidden)};`;
    const own = this.scope.ownNames();
    if (own.length > 0) this.code`r.enterScope(f,${this.constant(own)});`;
    this._compileChildren(body as NodeList);
    Object.assign(this, { scope, branchDepth });
  }

  /** A body that becomes a JavaScript function, which `break` cannot leave. */
  private compileApart(body: Node, kind: 'loop' | 'else' | 'capture', given?: readonly string[]): void {
    const { inLoop, isCaptured } = this;
    this.inLoop = kind === 'loop';
    this.isCaptured ||= kind === 'capture';
    this.compileScope(body, given);
    Object.assign(this, { inLoop, isCaptured });
  }

  private unlessExtended(): string {
    return this.mayHaveExtended && !this.isCaptured ? 'if(!r.inheritance.hasExtended)' : '';
  }

  compileRoot(root: NodeList): void {
    this._emit('"use strict";return{root(r,f,o){let t;');
    if (isExpression(this.source)) this._compileChildren(root);
    else this.compileScope(root);
    this._emit('},blocks:new Map([');
    for (const block of this.blocks) {
      this.code`[${JSON.stringify(block.name)},(r,f,o)=>{let t;`;
      this.compileApart(block.body, 'capture');
      this._emit('}],');
    }
    this._emit('])}');
  }

  compileOutput({ children }: NodeList): void {
    this.code`${this.unlessExtended()}{`;
    for (const child of children) {
      if (child instanceof nodes.TemplateData) this.code`o.push(${JSON.stringify(child.value)});`;
      else if (child instanceof nodes.Filter && !isExpression(this.source)) {
        this.code`${this.mark(child)}r.print(o,`;
        this.compilePlugin('filter', child, 'printedFilter');
        this._emit(');');
      } else this.code`${this.mark(child)}r.print(o,${child});`;
    }
    this._emit('}');
  }

  compileIf({ cond, body, else_ }: NodeOf<'If'>): void {
    this.branchDepth++;
    this.code`${this.mark(cond)}if(py.truthy(${cond})){${body}}else{${else_ ?? ''}}`;
    this.branchDepth--;
  }

  private compileTarget(target: Node, value: string, frame = 'f'): void {
    if (target instanceof nodes.Symbol) this.code`${frame}.set(${JSON.stringify(target.value)},${value});`;
    else if (target instanceof nodes.Attribute) this.code`py.setAttribute(${target.target},${JSON.stringify(target.name)},${value});`;
    else if (target instanceof nodes.Group) {
      const items = this._tmpid();
      this.code`const ${items}=py.unpack(${value},${String(target.children.length)});`;
      target.children.forEach((child, index) => this.compileTarget(child, `${items}[${index}]`, frame));
    }
  }

  compileAssign({ target, value }: NodeOf<'Assign'>, frame = 'f'): void {
    const result = this._tmpid();
    this.code`${this.mark(value)}const ${result}=${value};`;
    this.compileTarget(target, result, frame);
  }

  compileWith({ assignments, body }: NodeOf<'With'>): void {
    const inner = this._tmpid();
    this.code`const ${inner}=f.child();`;
    for (const assignment of assignments) this.compileAssign(assignment, inner);
    this.code`{const f=${inner};`;
    this.compileScope(
      body,
      assignments.flatMap(({ target }) => namesSetBy(target)),
    );
    this._emit('}');
  }

  compileCapture({ body }: NodeOf<'Capture'>): void {
    this._emit('r.capture(f.child(),(f,o)=>{');
    this.compileApart(body, 'capture');
    this._emit('})');
  }

  compileLoop(node: NodeOf<'Loop'>): void {
    this.code`${this.mark(node.items)}r.loop(f,o,${node.items},{recursive:${node.recursive},`;
    this.code`hasVariable:${node.recursive || needsLoopVariable(node.body)},bind(f,item){`;
    this.compileTarget(node.target, 'item');
    if (node.condition) this.code`},accepts(f){return py.truthy(${node.condition})`;
    if (node.otherwise) {
      this._emit('},otherwise(f,o){');
      this.compileApart(node.otherwise, 'else');
    }
    this._emit('},body(f,o){');
    this.compileApart(node.body, 'loop', namesSetBy(node.target));
    this._emit('}});');
  }

  compileJump(node: NodeOf<'Jump'>): void {
    if (!this.inLoop) this.refuse(node, `'${node.word}' outside a loop`);
    this.require('tag', node.word, node);
    this.code`return ${JSON.stringify(node.word)};`;
  }

  compileDo({ value }: NodeOf<'Do'>): void {
    this.require('tag', 'do', value);
    this.code`${this.mark(value)}${value};`;
  }

  compileMacro({ name, parameters, body }: NodeOf<'Macro'>): void {
    const names = parameters.map((parameter) => parameter.name);
    if (parameters.some((one) => one.name === 'caller' && !one.value) && usesName(body, 'caller')) {
      this.refuse(body, "a parameter named 'caller' needs a default");
    }
    const extras = ['varargs', 'kwargs', 'caller'].filter((extra) => !names.includes(extra) && usesName(body, extra));
    this.code`r.macro(f,${this.constant({ name, parameters: names, extras })},[`;
    for (const { value } of parameters) this.code`${value ? 'f=>' : 'undefined'}${value ?? ''},`;
    this._emit('],(f,o)=>{');
    this.compileApart(body, 'capture', [...names, ...extras]);
    this._emit('})');
  }

  compileBlock(node: NodeOf<'Block'>): void {
    const { name, scoped, required } = node;
    if (this.blocks.some((block) => block.name === name)) this.refuse(node, `block '${name}' defined twice`);
    this.blocks.push(node);
    this.code`${this.inLoop ? '' : this.unlessExtended()}r.inheritance.renderBlock(${JSON.stringify(name)},${scoped ? 'f' : 'undefined'},o,${required});`;
  }

  private compileReference(method: string, node: Node & { template: Node }, rest: string): void {
    this.changesData = true;
    this.code`(${this.mark(node).replace(';', ',')}r.${method}(${node.template},${rest}))`;
  }

  compileExtends(node: NodeOf<'Extends'>): void {
    if (this.inLoop || this.isCaptured) this.refuse(node, "'extends' must be outside loops, macros and blocks");
    this.mayHaveExtended = true;
    this.compileReference('extend', node, '');
    this._emit(';');
  }

  compileInclude(node: NodeOf<'Include'>): void {
    this.compileReference('include', node, `${node.withContext ? 'f' : 'undefined'},o,${node.ignoreMissing}`);
    this._emit(';');
  }

  private compileModule(node: NodeOf<'Import' | 'FromImport'>): string {
    const module = this._tmpid();
    this.code`const ${module}=`;
    this.compileReference('import', node, node.withContext ? 'f' : 'undefined');
    this._emit(';');
    return module;
  }

  compileImport(node: NodeOf<'Import'>): void {
    if (!(node.target instanceof nodes.Symbol)) this.refuse(node.target, "expected a name after 'as'");
    this.compileTarget(node.target, this.compileModule(node));
  }

  compileFromImport(node: NodeOf<'FromImport'>): void {
    const module = this.compileModule(node);
    for (const entry of node.names.children) {
      const [name, alias] = entry instanceof nodes.Pair ? [entry.key, entry.value] : [entry, entry];
      if (!(name instanceof nodes.Symbol && alias instanceof nodes.Symbol)) this.refuse(entry, 'expected a name to import');
      this.compileTarget(alias, `r.attribute(${module},${JSON.stringify(name.value)},${this.site(name)})`);
    }
  }
}

export function countTrailingNewlines(text: string): number {
  let count = 0;
  while (text[text.length - 1 - count] === '\n') count++;
  return count;
}

export function compileTemplate(source: Source): CompiledTemplate {
  const compiler = new JinjaCompiler(source);
  const { root, syntax } = parse(source);
  compiler.compile(root);
  // oxlint-disable-next-line no-implied-eval
  const build = new Function('py', 'k', compiler.getCode()) as (py: object, k: unknown[]) => Pick<CompiledTemplate, 'root' | 'blocks'>;
  return {
    ...build(operators, compiler.constants),
    source,
    syntax,
    changesData: compiler.changesData,
    callsChangingMethod: compiler.callsChangingMethod,
    writesYaml: /to_(?:nice_)?yaml/.test(source.text),
    requirements: compiler.requirements,
    trailingNewlines: isExpression(source) ? 0 : countTrailingNewlines(source.text),
    loneName: /^\{\{\s*(\w+)\s*\}\}\n?$/.exec(source.text)?.[1],
  };
}
