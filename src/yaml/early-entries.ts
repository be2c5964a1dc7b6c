import { type CST, type Document, isMap, isSeq, type ParsedNode, type YAMLMap } from 'yaml';

type Entries = YAMLMap.Parsed['items'];

/** The parser may still move a comment into the entry before the last. */
const OPEN_ENTRIES = 2;

/**
 * Composes the finished entries of mappings that are still being parsed. Their tokens take many times the room of the
 * text, and keeping those of a large file to its end would leave most of the time to the garbage collector.
 */
export class EarlyEntries {
  readonly #compose: (tokens: CST.Token[]) => Document.Parsed[];
  /** By the offset of their mapping. */
  readonly #entries = new Map<number, Entries[]>();
  #isFaulty = false;

  constructor(compose: (tokens: CST.Token[]) => Document.Parsed[]) {
    this.#compose = compose;
  }

  takeFrom(stack: readonly CST.Token[]): void {
    for (const token of stack) {
      if (token.type !== 'block-map' || token.items.length <= OPEN_ENTRIES) continue;
      const { offset } = token;
      const value = { ...token, items: token.items.splice(0, token.items.length - OPEN_ENTRIES) };
      const [{ contents, errors }] = this.#compose([{ type: 'document', offset, start: [], value }]) as [Document.Parsed];
      this.#isFaulty ||= errors.length > 0;
      if (!this.#entries.has(offset)) this.#entries.set(offset, []);
      this.#entries.get(offset)!.push((contents as YAMLMap.Parsed).items);
    }
  }

  /** Puts the entries back. It gives false if there was a fault, which is best described from the whole of the tokens. */
  restore(documents: readonly Document.Parsed[]): boolean {
    if (this.#entries.size === 0) return true;
    if (this.#isFaulty || documents.some(({ errors }) => errors.length > 0)) return false;
    for (const { contents } of documents) this.#restoreIn(contents);
    return this.#entries.size === 0;
  }

  #restoreIn(node: ParsedNode | null): void {
    if (isSeq(node)) for (const item of node.items) this.#restoreIn(item);
    if (!isMap(node) || node.flow) return;
    const early = this.#entries.get(node.range[0]);
    if (early) node.items = [...early, node.items].flat();
    this.#entries.delete(node.range[0]);
    for (const { value } of node.items) this.#restoreIn(value);
  }
}
