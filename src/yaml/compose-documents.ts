import { Composer, type Document, Lexer, Parser } from 'yaml';

/** The private parts of the library's lexer that `LenientLexer` relies on. */
interface LexerInternals {
  indentNext: number;
  flowLevel: number;
  lex(source: string): Generator<string>;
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

  *#unindented(tokens: Generator<string, string>): Generator<string, string> {
    const { indentNext } = this;
    this.indentNext = 0;
    const next = yield* tokens;
    this.indentNext = indentNext;
    return next;
  }
}

/** Syntax trees in which every scalar is still text. */
export function composeDocuments(text: string): Document.Parsed[] {
  const parser = new Parser();
  const tokens = [];
  for (const lexeme of new LenientLexer().lex(text)) for (const token of parser.next(lexeme)) tokens.push(token);
  tokens.push(...parser.end());
  const composer = new Composer({ schema: 'failsafe', merge: false, resolveKnownTags: false, uniqueKeys: false, strict: false });
  return [...composer.compose(tokens)];
}
