/* oxlint-disable no-unused-expressions -- the `code` tag emits, and has no result */
import stock from 'nunjucks/src/compiler.js';
import { authored } from '../../values/value.ts';
import { type Node, type NodeList, type NodeOf, nodes } from './nodes.ts';
import type { Site } from './sites.ts';
import { siteIn, type Source } from './source.ts';

export const LOOKUP_FUNCTIONS = new Set(['lookup', 'query', 'q']);
export const GLOBAL_FUNCTIONS = new Set([...LOOKUP_FUNCTIONS, 'range', 'dict', 'namespace', 'cycler', 'joiner', 'now', 'undef', 'lipsum']);
const CHANGING_METHOD = /^(?:append|extend|insert|remove|pop|popitem|clear|sort|reverse|update|setdefault|__setitem__|__delitem__)$/;

/** The name at the start of a path such as `a.b[0]`. */
function variableOf(node: Node): string | undefined {
  if (node instanceof nodes.Symbol) return node.value;
  return node instanceof nodes.Attribute || node instanceof nodes.LookupVal ? variableOf(node.target) : undefined;
}

/** What must exist for a template to run at all, whichever way its branches go. */
export interface Requirement {
  readonly kind: 'filter' | 'test' | 'tag';
  readonly name: string;
  readonly site: Site;
}

/**
 * Emits JavaScript in which `r` is the Render, `f` the Frame, `o` the output, `py` the operators, `k` a table of constants
 * and `t` a scratch variable. A template's own text enters the code only through `JSON.stringify`.
 */
export class ExpressionCompiler extends stock.Compiler {
  readonly constants: unknown[] = [];
  readonly requirements: Requirement[] = [];
  /** Whether the template may change a list or dict, and so must work on copies of its variables. */
  changesData = false;
  callsChangingMethod = false;
  protected readonly source: Source;
  /** Jinja looks for the filters in a branch only if it is taken. */
  protected branchDepth = 0;
  /** Ansible renders a template inside a quoted string only in a condition or in a lookup's terms. */
  private embeds: boolean;

  constructor(source: Source) {
    super();
    this.source = source;
    this.embeds = source.kind === 'condition';
  }

  /** A tag for template literals: nodes are compiled, and strings are code. */
  protected code(pieces: TemplateStringsArray, ...parts: (Node | string | boolean)[]): void {
    pieces.forEach((piece, index) => {
      const part = parts[index] ?? '';
      this._emit(piece);
      if (typeof part === 'object') this.compile(part);
      else this._emit(String(part));
    });
  }

  protected constant(value: unknown): string {
    return `k[${this.constants.push(value) - 1}]`;
  }

  protected require(kind: Requirement['kind'], name: string, node: Node): void {
    this.requirements.push({ kind, name, site: siteIn(this.source, node.lineno, node.colno) });
  }

  protected site(node: Node): string {
    return this.constant(siteIn(this.source, node.lineno, node.colno));
  }

  compileLiteral({ value }: NodeOf<'Literal'>): void {
    if (typeof value !== 'string') this._emit(typeof value === 'bigint' ? `${value}n` : String(value));
    else this._emit(this.embeds && authored(value) !== value ? `r.embedded(${JSON.stringify(value)})` : JSON.stringify(value));
  }

  compileSymbol(node: NodeOf<'Symbol'>): void {
    this.code`r.name(f,${JSON.stringify(node.value)},${this.site(node)})`;
  }

  compileArray(node: NodeList): void {
    this._compileAggregate(node, undefined, 'py.packed([', '])');
  }

  compileGroup(node: NodeList): void {
    this._compileAggregate(node, undefined, 'py.tuple([', '])');
  }

  compileDict(node: NodeOf<'Dict'>): void {
    this._compileAggregate(node, undefined, 'py.dict([', '])');
  }

  compilePair({ key, value }: NodeOf<'Pair'>): void {
    this.code`[${key},${value}]`;
  }

  compileAttribute(node: NodeOf<'Attribute'>): void {
    this.code`r.attribute(${node.target},${JSON.stringify(node.name)},${this.site(node)})`;
  }

  compileLookupVal(node: NodeOf<'LookupVal'>): void {
    this.code`r.item(${node.target},${node.val},${this.site(node)})`;
  }

  compileSlice({ target, bounds }: NodeOf<'Slice'>): void {
    this.code`r.slice(${target},`;
    this._compileAggregate(bounds, undefined, '', ')');
  }

  compileOperation({ operator, left, right }: NodeOf<'Operation'>): void {
    if (operator === '~') this.code`py.concatenate(${left},${right})`;
    else this.code`r.operate(${JSON.stringify(operator)},${left},${right})`;
  }

  compileNeg({ target }: NodeOf<'Neg'>): void {
    this.code`py.applySign("-",${target})`;
  }

  compilePos({ target }: NodeOf<'Pos'>): void {
    this.code`py.applySign("+",${target})`;
  }

  compileNot({ target }: NodeOf<'Not'>): void {
    this.code`!py.truthy(${target})`;
  }

  compileAnd({ left, right }: NodeOf<'And'>): void {
    this.code`(py.truthy(t=${left})?${right}:t)`;
  }

  compileOr({ left, right }: NodeOf<'Or'>): void {
    this.code`(py.truthy(t=${left})?t:${right})`;
  }

  compileInlineIf({ cond, body, else_ }: NodeOf<'InlineIf'>): void {
    this.branchDepth++;
    this.code`(py.truthy(${cond})?${body}:${else_ ?? 'py.BLANK'})`;
    this.branchDepth--;
  }

  compileCompare({ expr, ops }: NodeOf<'Compare'>): void {
    ops.forEach((operand, index) => {
      this.code`${index === 0 ? '(' : '&&'}py.holds(${JSON.stringify(operand.type)},${index === 0 ? expr : 't'},t=${operand.expr})`;
    });
    this._emit(')');
  }

  compileKeyword({ name, value }: NodeOf<'Keyword'>): void {
    this.code`[${JSON.stringify(name)},${value}]`;
  }

  compileSpread({ stars, value }: NodeOf<'Spread'>): void {
    this.code`...py.${stars === '*' ? 'items' : 'entries'}(${value})`;
  }

  /** An array of the positional arguments, then a dict of the others if there are any. */
  private compileArguments(given: Node[], embeds = false): void {
    const isNamed = (node: Node): boolean => node instanceof nodes.Keyword || (node instanceof nodes.Spread && node.stars === '**');
    const outer = this.embeds;
    this.embeds ||= embeds;
    this._compileAggregate({ children: given.filter((node) => !isNamed(node)) }, undefined, '[', '],');
    this.embeds = outer;
    if (given.some(isNamed)) this._compileAggregate({ children: given.filter(isNamed) }, undefined, 'py.keywords([', '])');
    else this._emit('undefined');
  }

  compileFunCall(node: NodeOf<'FunCall'>): void {
    const { name } = node;
    const global = name instanceof nodes.Symbol && GLOBAL_FUNCTIONS.has(name.value) ? name.value : '';
    this.callsChangingMethod ||= name instanceof nodes.Attribute && CHANGING_METHOD.test(name.name);
    this.changesData ||= this.callsChangingMethod || !(global || name instanceof nodes.Attribute);
    this.code`r.call(${name},`;
    this.compileArguments(node.args.children, LOOKUP_FUNCTIONS.has(global));
    this.code`,${this.site(node)})`;
  }

  protected compilePlugin(kind: 'filter' | 'test', node: NodeOf<'Filter' | 'Test'>, method: string = kind): void {
    const [input, ...rest] = node.args.children;
    const variable = node.name.value === 'type_debug' ? variableOf(input!) : undefined;
    if (this.branchDepth === 0) this.require(kind, node.name.value, node);
    this.code`${variable ? `r.typeOfVariable(${JSON.stringify(variable)},` : '('}r.${method}(${JSON.stringify(node.name.value)},${input!},`;
    this.compileArguments(rest);
    this.code`,${this.site(node)}))`;
  }

  compileFilter(node: NodeOf<'Filter'>): void {
    this.compilePlugin('filter', node);
  }

  compileTest(node: NodeOf<'Test'>): void {
    this.compilePlugin('test', node);
  }
}
