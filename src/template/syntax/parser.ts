import type { Token } from 'nunjucks/src/lexer.js';
import { didYouMean } from '../../errors/nearest.ts';
import { ExpressionParser } from './expression-parser.ts';
import { type Assign, type Node, type NodeList, nodes, type Parameter, placeOf } from './nodes.ts';
import { type FullSyntax, isExpression, type Source } from './source.ts';
import { JinjaTokenizer } from './tokenizer.ts';

type Place = [number, number];

/** The tags that Nunjucks already parses as Jinja does. */
const STOCK_TAGS = ['if', 'extends', 'import', 'from'];

class JinjaParser extends ExpressionParser {
  private loopDepth = 0;
  private startsCondition = false;
  private readonly statements = new Map<string, (place: Place) => Node>([
    ['for', (place) => this.parseLoop(place)],
    ['set', (place) => this.parseAssignment(place)],
    ['with', (place) => this.parseWith(place)],
    ['macro', (place) => this.parseMacroDefinition(place)],
    ['call', (place) => this.parseCallBlock(place)],
    ['filter', (place) => new nodes.Output(...place, [this.parseCapture(place, 'endfilter', true)])],
    ['block', (place) => this.parseNamedBlock(place)],
    ['include', (place) => this.parseInclusion(place)],
    ['autoescape', (place) => this.parseAutoescape(place)],
    [
      'print',
      (place) =>
        this.ended(
          new nodes.Output(
            ...place,
            this.parseList('block-end', () => this.parseInlineIf()),
          ),
          false,
        ),
    ],
    ['do', (place) => this.ended(new nodes.Do(...place, this.parseExpression()))],
    ['break', (place) => this.ended(new nodes.Jump(...place, 'break'))],
    ['continue', (place) => this.ended(new nodes.Jump(...place, 'continue'))],
  ]);

  protected override parseStatement(): Node | null {
    const token = this.peekToken();
    if (token.type !== 'symbol' || STOCK_TAGS.includes(token.value) || this.breakOnBlocks?.includes(token.value)) {
      return super.parseStatement();
    }
    const parse = this.statements.get(token.value);
    if (parse) return parse(placeOf(this.nextToken()));
    const open = this.breakOnBlocks ?? [];
    const hint = didYouMean(token.value, [...STOCK_TAGS, ...this.statements.keys(), ...open]) || this.lookingFor(open);
    return this.fail(`Encountered unknown tag '${token.value}'.${hint}`);
  }

  protected override parseIf(): Node {
    this.startsCondition = true;
    return super.parseIf();
  }

  /** The condition of an `if` statement cannot itself be `a if b else c`, unless in brackets. */
  protected override parseExpression(): Node {
    if (!this.startsCondition) return super.parseExpression();
    this.startsCondition = false;
    return this.parseTuple(() => this.parseOr());
  }

  private lookingFor(tags: string[]): string {
    return tags.length === 0 ? '' : ` Expected ${tags.map((tag) => `'${tag}'`).join(' or ')}.`;
  }

  protected override advanceAfterBlockEnd(name?: string): Token {
    if (!name) this.nextToken();
    this.skip('colon');
    return this.expect('block-end');
  }

  protected override parseUntilBlocks(...names: string[]): NodeList {
    const start = placeOf(this.tokens);
    const tags = names.filter((name) => name !== 'elseif');
    const body = super.parseUntilBlocks(...tags);
    if (!this.peekToken()) this.fail(`Unexpected end of template.${this.lookingFor(tags)}`, ...start);
    return body;
  }

  private ended(node: Node, pending = true): Node {
    if (pending) this.expect('block-end');
    return node;
  }

  /** The end of the opening tag, the body, and the closing tag. */
  private parseBody(end: string): Node {
    this.advanceAfterBlockEnd(end);
    const body = this.parseUntilBlocks(end);
    this.advanceAfterBlockEnd();
    return body;
  }

  private parseTarget(attributes = false): Node {
    return this.parseTuple(() => {
      if (this.skip('left-paren')) {
        const inner = this.parseTarget();
        this.expect('right-paren');
        return inner;
      }
      const name = this.parseName();
      if (name.value === 'loop' && this.loopDepth > 0) this.fail("Can't assign to the special variable 'loop' in a loop", ...placeOf(name));
      return attributes && this.skipValue('operator', '.')
        ? new nodes.Attribute(...placeOf(name), name, this.expect('symbol').value)
        : name;
    });
  }

  private parseLoop(place: Place): Node {
    this.loopDepth++;
    const target = this.parseTarget();
    if (!this.skipSymbol('in')) this.unexpected("'in'");
    const items = this.parseTuple(() => this.parseOr());
    const condition = this.skipSymbol('if') ? this.parseInlineIf() : null;
    const recursive = this.skipSymbol('recursive');
    this.advanceAfterBlockEnd('for');
    const body = this.parseUntilBlocks('endfor', 'else');
    const otherwise = this.nextToken().value === 'else' ? this.parseBody('endfor') : null;
    this.loopDepth--;
    return this.ended(new nodes.Loop(...place, target, items, condition, recursive, body, otherwise), otherwise === null);
  }

  /** Filters, then the body that goes through them. */
  private parseCapture(place: Place, end: string, filtered: boolean): Node {
    const capture = new nodes.Capture(...place, new nodes.NodeList(...place, []));
    let node: Node = capture;
    for (let more = filtered || this.skip('pipe'); more; more = this.skip('pipe')) node = this.parseOneFilter(node);
    capture.body = this.parseBody(end);
    return node;
  }

  private parseAssignment(place: Place): Node {
    const target = this.parseTarget(true);
    if (this.skipValue('operator', '=')) return this.ended(new nodes.Assign(...place, target, this.parseExpression()));
    return new nodes.Assign(...place, target, this.parseCapture(place, 'endset', false));
  }

  private parseWith(place: Place): Node {
    const assignments: Assign[] = [];
    while (!this.sees('block-end')) {
      if (assignments.length > 0) this.expect('comma');
      const target = this.parseTarget();
      if (!this.skipValue('operator', '=')) this.unexpected("'='");
      assignments.push(new nodes.Assign(...place, target, this.parseInlineIf()));
    }
    return new nodes.With(...place, assignments, this.parseBody('endwith'));
  }

  /** Ansible's output is never escaped, so this only opens a scope. */
  private parseAutoescape(place: Place): Node {
    this.parseInlineIf();
    return new nodes.With(...place, [], this.parseBody('endautoescape'));
  }

  private parseParameters(): Parameter[] {
    this.expect('left-paren');
    let optional = false;
    const names = new Set<string>();
    return this.parseList(
      'right-paren',
      () => {
        const name = this.parseName();
        if (names.has(name.value)) this.fail(`duplicate argument '${name.value}'`, ...placeOf(name));
        names.add(name.value);
        const value = this.skipValue('operator', '=') ? this.parseInlineIf() : null;
        if (optional && !value) this.fail('non-default argument follows default argument', ...placeOf(name));
        optional = value !== null;
        return new nodes.Parameter(...placeOf(name), name.value, value);
      },
      false,
    );
  }

  private parseMacroDefinition(place: Place): Node {
    const name = this.parseName();
    return new nodes.Assign(...place, name, new nodes.Macro(...place, name.value, this.parseParameters(), this.parseBody('endmacro')));
  }

  private parseCallBlock(place: Place): Node {
    const parameters = this.sees('left-paren') ? this.parseParameters() : [];
    const call = this.parseInlineIf();
    if (!(call instanceof nodes.FunCall) || call.typename !== 'FunCall') this.fail('expected call', ...place);
    const caller = new nodes.Macro(...place, 'caller', parameters, this.parseBody('endcall'));
    call.args.children.push(new nodes.Keyword(...place, 'caller', caller));
    return new nodes.Output(...place, [call]);
  }

  private parseNamedBlock(place: Place): Node {
    const name = this.expect('symbol').value;
    const [scoped, required] = [this.skipSymbol('scoped'), this.skipSymbol('required')];
    this.advanceAfterBlockEnd('block');
    const body = this.parseUntilBlocks('endblock');
    this.nextToken();
    this.skipSymbol(name);
    return this.ended(new nodes.Block(...place, name, scoped, required, body));
  }

  private parseInclusion(place: Place): Node {
    const template = this.parseInlineIf();
    const ignoreMissing = this.skipSymbol('ignore') && (this.skipSymbol('missing') || this.unexpected("'missing'"));
    return this.ended(new nodes.Include(...place, template, ignoreMissing, this.parseWithContext() ?? true));
  }
}

/** An expression is parsed as a template that prints it. */
export function parse(source: Source): { root: NodeList; syntax: FullSyntax } {
  const tokens = new JinjaTokenizer(source);
  const parser = new JinjaParser(source, tokens);
  const root = isExpression(source) ? new nodes.Root(0, 0, [new nodes.Output(0, 0, [parser.parseAlone()])]) : parser.parseAsRoot();
  return { root, syntax: tokens.syntax };
}
