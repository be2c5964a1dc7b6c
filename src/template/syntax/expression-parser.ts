import type { Token } from 'nunjucks/src/lexer.js';
import stock from 'nunjucks/src/parser.js';
import { type Name, type Node, type NodeList, type NodeOf, nodes, placeOf } from './nodes.ts';
import { type Source, syntaxError } from './source.ts';
import type { JinjaTokenizer } from './tokenizer.ts';

const CONSTANTS = new Map([
  ['true', true],
  ['True', true],
  ['false', false],
  ['False', false],
  ['none', null],
  ['None', null],
]);
const COMPARISONS = new Set(['==', '!=', '<', '>', '<=', '>=']);
/** Loosest first. All group to the left, even `**`. */
const LEVELS = [['+', '-'], ['~'], ['*', '/', '//', '%'], ['**']];
const TUPLE_ENDS = new Set(['variable-end', 'block-end', 'right-paren']);
const BARE_ARGUMENT_STARTS = new Set(['symbol', 'string', 'int', 'float', 'left-bracket', 'left-curly']);
const TOKEN_NAMES = new Map([
  ['variable-end', 'end of print statement'],
  ['block-end', 'end of statement block'],
  ['symbol', 'name'],
  ['right-paren', ')'],
  ['right-bracket', ']'],
  ['left-paren', '('],
  ['colon', ':'],
  ['comma', ','],
]);

/** Nunjucks's expression parser, with Jinja's precedence, tuples, slices, tests and argument lists. */
export class ExpressionParser extends stock.Parser {
  private readonly source: Source;

  constructor(source: Source, tokens: JinjaTokenizer) {
    super(tokens);
    this.source = source;
  }

  /** The whole source, as one expression. */
  parseAlone(): Node {
    const node = this.parseExpression();
    if (!this.sees('variable-end')) this.unexpected('end of expression');
    return node;
  }

  protected override fail(message: string, lineno?: number, colno?: number): never {
    const [line, column] = lineno === undefined ? placeOf(this.peekToken() ?? this.tokens) : [lineno, colno ?? 0];
    throw syntaxError(this.source, message.replace(/^parse\w+: /, ''), line, column);
  }

  protected unexpected(wanted: string): never {
    const { type, value } = this.peekToken();
    return this.fail(`expected ${wanted}, got '${value || (TOKEN_NAMES.get(type) ?? type)}'`);
  }

  protected sees(type: string, value?: string): boolean {
    const token = this.peekToken();
    return token.type === type && (value === undefined || token.value === value);
  }

  protected override expect(type: string): Token {
    return this.sees(type) ? this.nextToken() : this.unexpected(`token '${TOKEN_NAMES.get(type) ?? type}'`);
  }

  protected override advanceAfterVariableEnd(): void {
    this.expect('variable-end');
  }

  protected parseName(): Name {
    const token = this.expect('symbol');
    if (CONSTANTS.has(token.value)) this.fail(`can't assign to '${token.value}'`, ...placeOf(token));
    return new nodes.Symbol(...placeOf(token), token.value);
  }

  /** Items between commas, up to and past `close`. */
  protected parseList<T>(close: string, parseItem: () => T, mayEndInComma = true): T[] {
    const items: T[] = [];
    while (!this.skip(close)) {
      items.push(parseItem());
      if (this.sees(close)) continue;
      this.expect('comma');
      if (!mayEndInComma && this.sees(close)) this.unexpected("token 'name'");
    }
    return items;
  }

  /** One item, or with commas a tuple of them. */
  protected parseTuple(parseItem: () => Node): Node {
    const first = parseItem();
    if (!this.sees('comma')) return first;
    const items = [first];
    while (this.skip('comma') && !TUPLE_ENDS.has(this.peekToken().type)) items.push(parseItem());
    return new nodes.Group(...placeOf(first), items);
  }

  protected override parseExpression(): Node {
    return this.parseTuple(() => this.parseInlineIf());
  }

  protected override parseInlineIf(): Node {
    let node = this.parseOr();
    while (this.skipSymbol('if')) {
      node = new nodes.InlineIf(...placeOf(node), this.parseOr(), node, this.skipSymbol('else') ? this.parseInlineIf() : null);
    }
    return node;
  }

  private comparison(): string | undefined {
    if (this.sees('operator') && COMPARISONS.has(this.peekToken().value)) return this.nextToken().value;
    if (this.skipSymbol('not')) return this.skipSymbol('in') ? 'not in' : this.unexpected("'in' after 'not'");
    return this.skipSymbol('in') ? 'in' : undefined;
  }

  protected override parseIn(): Node {
    const first = this.parseLevel(0);
    const operands: NodeOf<'CompareOperand'>[] = [];
    for (let operator = this.comparison(); operator; operator = this.comparison()) {
      operands.push(new nodes.CompareOperand(...placeOf(first), this.parseLevel(0), operator));
    }
    return operands.length === 0 ? first : new nodes.Compare(...placeOf(first), first, operands);
  }

  private parseLevel(level: number): Node {
    const operators = LEVELS[level];
    if (!operators) return this.parseUnary();
    let node = this.parseLevel(level + 1);
    while (!this.sees('string') && operators.includes(this.peekToken().value)) {
      const token = this.nextToken();
      node = new nodes.Operation(...placeOf(token), token.value, node, this.parseLevel(level + 1));
    }
    return node;
  }

  protected override parsePrimary(noPostfix?: boolean): Node {
    const node = this.parseAtom();
    return noPostfix ? node : this.parsePostfix(node);
  }

  private parseAtom(): Node {
    const token = this.peekToken();
    const place = placeOf(token);
    if (this.skip('int')) return new nodes.Literal(...place, BigInt(token.value.replaceAll('_', '')));
    if (this.skip('float')) return new nodes.Literal(...place, Number(token.value.replaceAll('_', '')));
    if (this.skip('symbol')) {
      const constant = CONSTANTS.get(token.value);
      return constant === undefined ? new nodes.Symbol(...place, token.value) : new nodes.Literal(...place, constant);
    }
    if (!this.sees('string')) return this.parseAggregate();
    let text = '';
    while (this.sees('string')) text += this.nextToken().value;
    return new nodes.Literal(...place, text);
  }

  protected override parseAggregate(): Node {
    const place = placeOf(this.peekToken());
    if (this.skip('left-bracket'))
      return new nodes.Array(
        ...place,
        this.parseList('right-bracket', () => this.parseInlineIf()),
      );
    if (this.skip('left-curly'))
      return new nodes.Dict(
        ...place,
        this.parseList('right-curly', () => this.parsePair()),
      );
    if (!this.skip('left-paren')) this.unexpected('an expression');
    const node = this.sees('right-paren') ? new nodes.Group(...place, []) : this.parseExpression();
    this.expect('right-paren');
    return node;
  }

  private parsePair(): NodeOf<'Pair'> {
    const key = this.parseInlineIf();
    this.expect('colon');
    return new nodes.Pair(...placeOf(key), key, this.parseInlineIf());
  }

  protected override parsePostfix(target: Node): Node {
    for (let node = target; ;) {
      if (this.sees('left-paren')) node = new nodes.FunCall(...placeOf(node), node, this.parseArguments([]));
      else if (this.skip('left-bracket')) node = this.parseSubscript(node);
      else if (!this.skipValue('operator', '.')) return node;
      else if (this.sees('int')) node = new nodes.LookupVal(...placeOf(this.peekToken()), node, this.parseAtom());
      else node = new nodes.Attribute(...placeOf(this.peekToken()), node, this.expect('symbol').value);
    }
  }

  private parseSubscript(target: Node): Node {
    const place = placeOf(this.peekToken());
    const bound = (): Node => (this.sees('colon') || this.sees('right-bracket') ? new nodes.Literal(...place, null) : this.parseInlineIf());
    const bounds = [this.sees('colon') ? bound() : this.parseExpression()];
    while (bounds.length < 3 && this.skip('colon')) bounds.push(bound());
    this.expect('right-bracket');
    if (bounds.length === 1) return new nodes.LookupVal(...place, target, bounds[0]!);
    return new nodes.Slice(...place, target, new nodes.NodeList(...place, bounds));
  }

  private parseArgument(): Node {
    const token = this.peekToken();
    if (this.skipValue('operator', '*') || this.skipValue('operator', '**')) {
      return new nodes.Spread(...placeOf(token), token.value, this.parseInlineIf());
    }
    const value = this.parseInlineIf();
    const named = token.type === 'symbol' && (value instanceof nodes.Symbol || value instanceof nodes.Literal);
    return named && this.skipValue('operator', '=') ? new nodes.Keyword(...placeOf(token), token.value, this.parseInlineIf()) : value;
  }

  /** `leading`, then the arguments in round brackets if there are any. */
  private parseArguments(leading: Node[]): NodeList {
    const place = placeOf(this.peekToken());
    const given = this.skip('left-paren') ? this.parseList('right-paren', () => this.parseArgument()) : [];
    const names = new Set<string>();
    let spread = '';
    for (const argument of given) {
      const at = placeOf(argument);
      const stars = argument instanceof nodes.Spread ? argument.stars : '';
      if (spread === '**' || (spread === '*' && stars !== '**' && !(argument instanceof nodes.Keyword))) {
        this.fail(`this argument cannot follow one with '${spread}'`, ...at);
      }
      spread = stars || spread;
      if (argument instanceof nodes.Keyword) {
        if (names.has(argument.name)) this.fail(`keyword argument repeated: ${argument.name}`, ...at);
        names.add(argument.name);
      } else if (names.size > 0 && argument.typename !== 'Spread') this.fail('positional argument follows keyword argument', ...at);
    }
    return new nodes.NodeList(...place, [...leading, ...given]);
  }

  protected parseOneFilter(input: Node): Node {
    const name = this.parseFilterName();
    return new nodes.Filter(...placeOf(name), name, this.parseArguments([input]));
  }

  protected override parseFilter(input: Node): Node {
    for (let node = input; ;) {
      if (this.skip('pipe')) node = this.parseOneFilter(node);
      else if (this.skipSymbol('is')) node = this.parseTest(node);
      else if (this.sees('left-paren')) node = new nodes.FunCall(...placeOf(node), node, this.parseArguments([]));
      else return node;
    }
  }

  private parseTest(input: Node): Node {
    const negated = this.skipSymbol('not');
    const name = this.parseFilterName();
    if (this.sees('symbol', 'is')) this.fail('You cannot chain multiple tests with is');
    const bare = BARE_ARGUMENT_STARTS.has(this.peekToken().type) && !['else', 'or', 'and'].some((word) => this.sees('symbol', word));
    const args = bare ? new nodes.NodeList(...placeOf(name), [input, this.parsePrimary()]) : this.parseArguments([input]);
    const test = new nodes.Test(...placeOf(name), name, args);
    return negated ? new nodes.Not(...placeOf(name), test) : test;
  }
}
