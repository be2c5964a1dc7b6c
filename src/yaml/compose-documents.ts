import { Composer, type CST, type Document, Lexer, Parser } from 'yaml';
import { EarlyEntries } from './early-entries.ts';
import type { Source } from './source.ts';

const MAX_DEPTH = 200;
/** How many characters are parsed before what is finished is composed. A directive bears on all that follows, so it rules that out. */
const STRIDE = 32_768;

/** The private parts of the library's lexer that `LenientLexer` relies on. */
interface LexerInternals {
  indentNext: number;
  flowLevel: number;
  flowKey: boolean;
  lex(source: string): Generator<string>;
  charAt(offset: number): string | undefined;
  pushUntil(isEnd: (character: string) => boolean): Generator<string, number>;
  pushCount(count: number): Generator<string, number>;
  pushSpaces(allowTabs: boolean): Generator<string, number>;
  pushIndicators(): Generator<string, number>;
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

  /** Inside brackets a lone `-` is text, and a `?` always marks a key. */
  override pushIndicators(): Generator<string, number> {
    const first = this.flowLevel > 0 ? this.charAt(0) : undefined;
    if (first === '-' && /[,\]}]/.test(this.charAt(1) ?? '')) return this.pushCount(0);
    return first === '?' || (first === ':' && this.charAt(1) === ' ') ? this.#mark() : super.pushIndicators();
  }

  *#mark(): Generator<string, number> {
    this.flowKey = false;
    return (yield* this.pushCount(1)) + (yield* this.pushSpaces(true)) + (yield* this.pushIndicators());
  }

  *#unindented(tokens: Generator<string, string>): Generator<string, string> {
    const { indentNext } = this;
    this.indentNext = 0;
    const next = yield* tokens;
    this.indentNext = indentNext;
    return next;
  }
}

/** Ansible takes a `|` or `>` for a value even if it starts a line, no deeper than its key or dash. */
function admitBlockHeader(parser: Parser): void {
  const state = parser as unknown as { atNewLine: boolean; atScalar: boolean; indent: number };
  const open = parser.stack.at(-1);
  if (!state.atNewLine || state.atScalar || (open?.type !== 'block-map' && open?.type !== 'block-seq')) return;
  if (open.indent === state.indent && !open.items.at(-1)?.value) state.indent++;
}

function compose(tokens: CST.Token[]): Document.Parsed[] {
  const composer = new Composer({ schema: 'failsafe', merge: false, resolveKnownTags: false, uniqueKeys: false, strict: false });
  return [...composer.compose(tokens)];
}

/** Syntax trees in which every scalar is still text. */
export function composeDocuments(source: Source, stride = /^%/m.test(source.text) ? Infinity : STRIDE): Document.Parsed[] {
  const parser = new Parser();
  const early = new EarlyEntries(compose);
  const tokens = [];
  let due = stride;
  for (const lexeme of new LenientLexer().lex(source.text)) {
    if (lexeme[0] === '|' || lexeme[0] === '>') admitBlockHeader(parser);
    for (const token of parser.next(lexeme)) tokens.push(token);
    if (parser.stack.length > MAX_DEPTH) throw source.error(`The data is nested more than ${MAX_DEPTH} levels deep.`, parser.offset);
    if (parser.offset < due) continue;
    early.takeFrom(parser.stack);
    due = parser.offset + stride;
  }
  tokens.push(...parser.end());
  const documents = compose(tokens);
  return early.restore(documents) ? documents : composeDocuments(source, Infinity);
}
