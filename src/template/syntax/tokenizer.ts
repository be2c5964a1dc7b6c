import lexer, { type Token, type Tokenizer } from 'nunjucks/src/lexer.js';
import { messageOf } from '../../errors/errors.ts';
import { memoize } from '../../values/memoize.ts';
import { decodeEscapes, SPACES, strip } from '../../values/strings.ts';
import { type FullSyntax, isExpression, readSyntax, type Source, syntaxError } from './source.ts';

const StockTokenizer = lexer.lex('').constructor as typeof Tokenizer;

const GAP = new RegExp(`[${SPACES}]*`, 'y');
const LINE_END = /\s*(?:\n|$)/y;
const FLOAT = /(?<!\.)\d+(?:_\d+)*(?:(?:\.\d+(?:_\d+)*)?e[+-]?\d+(?:_\d+)*|\.\d+(?:_\d+)*)/iy;
const INTEGER = /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy;
const NAME = /[a-z_\u00aa-\u167f\u1681-\u1fff\u3001-\ud7ff][\w\u00aa-\u167f\u1681-\u1fff\u3001-\ud7ff]*/iy;
const STRING = /'[^'\\]*(?:\\[^][^'\\]*)*'|"[^"\\]*(?:\\[^][^"\\]*)*"/y;
const PUNCTUATION = '()[]{}%*-+~/,:|.<>=!';
const CLOSERS = new Map([
  ['(', ')'],
  ['[', ']'],
  ['{', '}'],
]);
/** Deep enough for any real expression, and shallow enough for the parser's stack. */
const MAX_BRACKETS = 100;

const patternOf = memoize((source) => new RegExp(source, 'g'));
const escaped = (text: string): string => text.replace(/\W/g, '\\$&');

/** Jinja's tokens. White space control, comments and `raw` are dealt with here, so the parser never sees them. */
export class JinjaTokenizer extends StockTokenizer {
  readonly syntax: FullSyntax;
  private readonly source: Source;
  private readonly opening: RegExp;
  private readonly brackets: string[] = [];
  private tag: 'block' | 'variable' = 'variable';
  /** The tag began with the line statement prefix, and ends with its line. */
  private endsWithLine = false;
  private queued: Token | undefined;

  constructor(source: Source) {
    const text = source.text.replace(/\r\n?/g, '\n');
    const { syntax, start } = readSyntax(source, text);
    // Punctuation is left to Nunjucks, which must not take any of it for the end of a tag.
    super(syntax.keep_trailing_newline ? text : text.replace(/\n$/, ''), { tags: { blockEnd: '\0', variableEnd: '\0' } });
    this.source = source;
    this.syntax = syntax;
    const starts = [syntax.block_start_string, syntax.variable_start_string, syntax.comment_start_string];
    const statement = syntax.line_statement_prefix ? `(?<=^|\\n)[ \\t\\v]*${escaped(syntax.line_statement_prefix)}` : '(?!)';
    const comment = syntax.line_comment_prefix ? `(?<=^|\\n|\\S)[^\\S\\n]*${escaped(syntax.line_comment_prefix)}[^\\n]*` : '(?!)';
    this.opening = patternOf(
      `(${starts
        .sort((a, b) => b.length - a.length)
        .map(escaped)
        .join('|')})([-+]?)|(${comment})|${statement}`,
    );
    this.in_code = isExpression(source);
    this.forwardN(start);
  }

  override nextToken(): Token | null {
    for (;;) {
      const { queued } = this;
      this.queued = undefined;
      if (queued) return queued;
      if (this.in_code) return this.codeToken();
      if (this.isFinished()) return null;
      const data = this.readUpToTag();
      if (data.value !== '') return data;
    }
  }

  private fail(problem: string, { lineno, colno }: { lineno: number; colno: number } = this): never {
    throw syntaxError(this.source, problem, lineno, colno);
  }

  private token(type: string, value = ''): Token {
    return { type, value, lineno: this.lineno, colno: this.colno };
  }

  private find(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.index;
    return pattern.exec(this.str);
  }

  private take(type: string, pattern: RegExp): Token | undefined {
    const text = this.find(pattern)?.[0];
    if (text === undefined) return undefined;
    const token = this.token(type, text);
    this.forwardN(text.length);
    return token;
  }

  private withNewlines(text: string): string {
    return this.syntax.newline_sequence === '\n' ? text : text.replaceAll('\n', this.syntax.newline_sequence);
  }

  /** The text up to `end`, less what the tag there strips from its left. */
  private data(end: number, sign: string, lstrips: boolean): Token {
    let text = this.str.slice(this.index, end);
    if (sign === '-') text = strip(text, undefined, 'right');
    else if (sign === '' && lstrips && this.syntax.lstrip_blocks) {
      const lineStart = text.lastIndexOf('\n') + 1;
      if ((lineStart > 0 || this.colno === 0) && strip(text.slice(lineStart)) === '') text = text.slice(0, lineStart);
    }
    const token = this.token('data', this.withNewlines(text));
    this.forwardN(end - this.index);
    return token;
  }

  /** Passes the end of a tag, and what it strips from its right. */
  private leaveTag(length: number, sign: string, trims: boolean): void {
    this.forwardN(length);
    if (sign === '-') this.take('', GAP);
    else if (sign === '' && trims && this.syntax.trim_blocks) this._extractString('\n');
    this.in_code = false;
  }

  private readUpToTag(): Token {
    const found = this.find(this.opening);
    if (!found) return this.data(this.str.length, '', false);
    const [whole, delimiter, sign = '', lineComment] = found;
    this.endsWithLine = delimiter === undefined;
    this.tag = delimiter === this.syntax.variable_start_string ? 'variable' : 'block';
    const data = this.data(found.index, sign, this.tag === 'block' && !this.endsWithLine);
    const start = this.token(`${this.tag}-start`);
    this.forwardN(whole.length);
    if (delimiter === this.syntax.comment_start_string) this.skipComment(start);
    else if (lineComment === undefined) {
      this.in_code = true;
      this.queued = (this.tag === 'block' ? this.raw(start) : undefined) ?? start;
    }
    return data;
  }

  private skipComment(start: Token): void {
    const end = this.find(patternOf(`([-+]?)${escaped(this.syntax.comment_end_string)}`)) ?? this.fail('Missing end of comment tag', start);
    this.leaveTag(end.index + end[0].length - this.index, end[1]!, true);
  }

  private raw(start: Token): Token | undefined {
    const word = this.find(/\s*raw\s*(-?)/y);
    const { block_start_string: open, block_end_string: close } = this.syntax;
    if (!word || !this.str.startsWith(close, this.index + word[0].length)) return undefined;
    this.leaveTag(word[0].length + close.length, word[1]!, false);
    const end = this.find(patternOf(`${escaped(open)}([-+]?)\\s*endraw\\s*([-+]?)${escaped(close)}`));
    if (!end) this.fail('Missing end of raw directive', start);
    const data = this.data(end.index, end[1]!, true);
    this.leaveTag(end[0].length, end[2]!, true);
    return data;
  }

  private tagEnd(): Token | undefined {
    if (this.brackets.length > 0) return undefined;
    const token = this.token(`${this.tag}-end`);
    if (isExpression(this.source)) return this.isFinished() ? token : undefined;
    const block = this.tag === 'block';
    const delimiter = block ? this.syntax.block_end_string : this.syntax.variable_end_string;
    const sign = (block ? ['-', '+', ''] : ['-', '']).find((candidate) => this._matches(candidate + delimiter));
    if (sign === undefined) return undefined;
    this.leaveTag(sign.length + delimiter.length, sign, block);
    return token;
  }

  private codeToken(): Token {
    const lineEnd = this.endsWithLine && this.brackets.length === 0 ? this.take('block-end', LINE_END) : undefined;
    if (lineEnd) {
      this.in_code = false;
      return { ...lineEnd, value: '' };
    }
    this.take('', GAP);
    const token = this.tagEnd() ?? this.take('symbol', NAME) ?? this.take('float', FLOAT) ?? this.take('int', INTEGER) ?? this.string();
    return token ?? this.punctuation();
  }

  private string(): Token | undefined {
    const token = this.take('string', STRING);
    if (!token) return undefined;
    const body = this.withNewlines(token.value.slice(1, -1));
    try {
      return { ...token, value: this.source.kind === 'inline' && this.tag === 'variable' ? body : decodeEscapes(body) };
    } catch (error) {
      return this.fail(messageOf(error), token);
    }
  }

  private punctuation(): Token {
    const character = this.current();
    if (character === '') {
      this.fail(`unexpected end of template, expected '${this.brackets.at(-1) ?? this.syntax[`${this.tag}_end_string`]}'.`);
    }
    if (!PUNCTUATION.includes(character)) this.fail(`'"`.includes(character) ? 'unterminated string' : `unexpected char '${character}'`);
    const closer = CLOSERS.get(character);
    if (closer && this.brackets.push(closer) > MAX_BRACKETS) this.fail(`more than ${MAX_BRACKETS} nested brackets`);
    if (')]}'.includes(character)) {
      const expected = this.brackets.pop();
      if (expected !== character) this.fail(`unexpected '${character}'${expected ? `, expected '${expected}'` : ''}`);
    }
    return super.nextToken()!;
  }
}
