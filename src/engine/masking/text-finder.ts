export type Span = [start: number, end: number];

/** Texts are looked up by this many of their first characters. A shorter one counts only as a whole word. */
const HEAD = 4;

function headAt(text: string, start: number): number {
  let key = 0;
  for (let index = start; index < start + HEAD; index++) key = (key * 131 + text.charCodeAt(index)) & 0x3fffffff;
  return key;
}

const isWordAt = (text: string, index: number): boolean => /\w/.test(text.charAt(index));

/** Finds any of a growing set of texts in one pass, at a cost that does not grow with their number. */
export class TextFinder {
  longest = 0;
  readonly #texts = new Set<string>();
  readonly #lengthsByHead = new Map<number, Set<number>>();
  readonly #shortLengths = new Set<number>();

  add(text: string): void {
    this.#texts.add(text);
    this.longest = Math.max(this.longest, text.length);
    if (text.length < HEAD) return void this.#shortLengths.add(text.length);
    const head = headAt(text, 0);
    this.#lengthsByHead.set(head, (this.#lengthsByHead.get(head) ?? new Set<number>()).add(text.length));
  }

  /** In order. Those that overlap are joined, so that no part of either is left out. */
  spansIn(text: string): Span[] {
    const spans: Span[] = [];
    const isAt = (start: number, length: number): boolean =>
      start + length <= text.length && this.#texts.has(text.slice(start, start + length));
    for (let start = 0; start < text.length; start++) {
      let found = 0;
      const lengths = this.#lengthsByHead.get(headAt(text, start));
      if (lengths) for (const length of lengths) if (length > found && isAt(start, length)) found = length;
      if (found === 0 && this.#shortLengths.size > 0 && !isWordAt(text, start - 1)) {
        for (const length of this.#shortLengths)
          if (length > found && isAt(start, length) && !isWordAt(text, start + length)) found = length;
      }
      if (found === 0) continue;
      const last = spans.at(-1);
      if (last && start < last[1]) last[1] = Math.max(last[1], start + found);
      else spans.push([start, start + found]);
    }
    return spans;
  }
}
