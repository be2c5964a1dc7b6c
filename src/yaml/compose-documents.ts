import { Composer, type Document, Lexer, Parser } from 'yaml';
import type { Source } from './source.ts';

const MAX_DEPTH = 200;

/** The private parts of the library's lexer that `LenientLexer` relies on. */
interface LexerInternals {
  indentNext: number;
  lex(source: string): Generator<string>;
  charAt(offset: number): string | undefined;
  pushUntil(isEnd: (character: string) => boolean): Generator<string, number>;
  parseQuotedScalar(): Generator<string, string>;
  parseFlowCollection(): Generator<string, string>;
}

const BaseLexer = Lexer as unknown as new () => LexerInternals;

/** Ansible's parser ignores indentation inside quotes and brackets, and real roles depend on that. */
class LenientLexer extends BaseLexer {
  override parseQuotedScalar(): Generator<string, string> {
    return this.#unindented(super.parseQuotedScalar());
  }

  override parseFlowCollection(): Generator<string, string> {
    return this.#unindented(super.parseFlowCollection());
  }

  /** A colon ends an alias, so `*name: value` is an entry. */
  override pushUntil(isEnd: (character: string) => boolean): Generator<string, number> {
    return super.pushUntil(this.charAt(0) === '*' ? (character) => character === ':' || isEnd(character) : isEnd);
  }

  *#unindented(tokens: Generator<string, string>): Generator<string, string> {
    const { indentNext } = this;
    this.indentNext = 0;
    const next = yield* tokens;
    this.indentNext = indentNext;
    return next;
  }
}

/** Syntax trees in which every scalar is still text. */
export function composeDocuments(source: Source): Document.Parsed[] {
  const parser = new Parser();
  const tokens = [];
  for (const lexeme of new LenientLexer().lex(source.text)) {
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_DEPTH) throw source.error(`The data is nested more than ${MAX_DEPTH} levels deep.`, parser.offset);
  }
  tokens.push(...parser.end());
  const composer = new Composer({ schema: 'failsafe', merge: false, resolveKnownTags: false, uniqueKeys: false, strict: false });
  return [...composer.compose(tokens)];
}
