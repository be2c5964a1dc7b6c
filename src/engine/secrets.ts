import { readFileSync, statSync } from 'node:fs';
import { type Diagnostic, type Origin, TsibleError } from '../errors/errors.ts';
import { isDict, Opaque, type Value } from '../values/value.ts';
import { SHORTEST_VAULT_SECRET, spellingsOf } from './masking/spellings.ts';
import { type Span, TextFinder } from './masking/text-finder.ts';

export { SHORTEST_VAULT_SECRET };
export const MASK = '********';

/** Lists from this length up are masked once, though each item of an extended loop reports the whole list. */
const REMEMBER_FROM = 32;

function blankOut(text: string, spans: readonly Span[]): string {
  return spans.map(([start], index) => text.slice(spans[index - 1]?.[1] ?? 0, start) + MASK).join('') + text.slice(spans.at(-1)?.[1] ?? 0);
}

const endOf = (line: string): string => line.trimEnd().slice(-1);

/** The texts that must not be shown, and their removal from what is. Data is copied, never changed. */
export class Secrets {
  /** In the order in which they became known. */
  readonly texts: string[] = [];
  readonly #known = new Set<string>();
  readonly #finder = new TextFinder();
  /** The lines of secrets after which more lines follow, by their last character. */
  readonly #innerLines = new Map<string, Set<string>>();
  readonly #writtenNames = new Set<string>();
  readonly #files = new Map<string, string[]>();
  #lists = new WeakMap<Value[], Value[]>();
  #hasSpaces = false;

  add(text: string): void {
    if (text.trim() === '' || this.#known.has(text)) return;
    this.#known.add(text);
    this.texts.push(text);
    for (const spelling of spellingsOf(text)) this.#finder.add(spelling);
    for (const line of text.trim().split('\n').slice(0, -1)) {
      const tails = this.#innerLines.get(endOf(line)) ?? new Set<string>();
      this.#innerLines.set(endOf(line), tails.add(line.trim().slice(-SHORTEST_VAULT_SECRET)));
    }
    this.#hasSpaces ||= /\s/.test(text.trim());
    this.#lists = new WeakMap();
  }

  /** A name that a playbook spells out is no secret, and masking a word in it would tell that the word is one. */
  allowName(name: string): void {
    this.#writtenNames.add(name);
  }

  maskName(name: string): string {
    return this.#writtenNames.has(name) ? name : this.mask(name);
  }

  mask(text: string): string {
    return this.texts.length === 0 ? text : blankOut(text, this.#finder.spansIn(text));
  }

  maskValue(value: Value): Value {
    if (typeof value === 'string') return this.mask(value);
    if (typeof value === 'bigint') return value >= 10 ** (SHORTEST_VAULT_SECRET - 1) && this.#known.has(String(value)) ? MASK : value;
    if (Array.isArray(value)) return this.#maskList(value);
    if (isDict(value)) return new Map(Array.from(value, ([key, item]) => [this.#maskKey(key), this.maskValue(item)]));
    const text = value instanceof Uint8Array ? Buffer.from(value).toString() : undefined;
    if (text !== undefined && this.mask(text) !== text) return Buffer.from(this.mask(text));
    return value instanceof Opaque && ['str', 'list'].includes(value.typeName) && value.data ? this.maskValue(value.data()) : value;
  }

  maskDiagnostic({ message, origin, help, cause }: Diagnostic): Diagnostic {
    return {
      message: this.mask(message),
      origin: this.#conceal(origin),
      help: help && this.mask(help),
      cause: cause && this.maskDiagnostic(cause),
    };
  }

  /** For an error on its way out of the run. It is changed in place, so that it keeps its class. */
  maskError(error: unknown): unknown {
    for (let link = error; link instanceof Error && this.texts.length > 0; link = link.cause) {
      Object.defineProperty(link, 'message', { value: this.mask(link.message) });
      link.stack &&= this.mask(link.stack);
      if (link instanceof TsibleError) Object.assign(link, { help: link.help && this.mask(link.help), origin: this.#conceal(link.origin) });
    }
    return error;
  }

  /** How much of an unfinished text can be masked without knowing what follows. It holds back no more than about `limit`. */
  safeCut(text: string, limit: number): number {
    const lineStart = (before: number): number => (before < 0 ? 0 : text.lastIndexOf('\n', before) + 1);
    let cut = lineStart(text.length);
    while (cut > 0 && this.#mayGoOn(text.slice(lineStart(cut - 2), cut))) cut = lineStart(cut - 2);
    if (text.length - cut > limit + this.#finder.longest) cut = text.length - this.#finder.longest;
    return cut === 0 ? 0 : (this.#finder.spansIn(text).find(([start, end]) => start < cut && cut < end)?.[0] ?? cut);
  }

  #mayGoOn(line: string): boolean {
    const [tails, end] = [this.#innerLines.get(endOf(line)), line.trimEnd().slice(-SHORTEST_VAULT_SECRET)];
    return tails !== undefined && Array.from({ length: end.length + 1 }, (_, start) => end.slice(start)).some((tail) => tails.has(tail));
  }

  /** A short password such as `ansible` is no reason to spoil every key that has it inside. */
  #maskKey(key: Value): Value {
    if (typeof key !== 'string') return key;
    return blankOut(
      key,
      this.#finder.spansIn(key).filter(([start, end]) => end - start >= Math.min(key.length, SHORTEST_VAULT_SECRET)),
    );
  }

  #maskList(list: Value[]): Value[] {
    let masked = this.#lists.get(list);
    if (masked) return masked;
    const isWords = this.#hasSpaces && list.length > 1 && list.every((item) => typeof item === 'string');
    masked = isWords ? this.#maskWords(list) : list.map((item) => this.maskValue(item));
    if (list.length >= REMEMBER_FROM) this.#lists.set(list, masked);
    return masked;
  }

  /** A secret with spaces in it is spread over several items of a command's `cmd` or of `stdout_lines`. */
  #maskWords(words: readonly string[]): string[] {
    const spans = this.#finder.spansIn(words.join(' '));
    let [offset, next] = [0, 0];
    return words.map((word) => {
      const inside: Span[] = [];
      while (next < spans.length && spans[next]![1] <= offset) next++;
      for (let index = next; index < spans.length && spans[index]![0] < offset + word.length; index++) {
        inside.push([Math.max(0, spans[index]![0] - offset), spans[index]![1] - offset]);
      }
      offset += word.length + 1;
      return blankOut(word, inside);
    });
  }

  /** An error is shown with the line that it points at, which may hold a secret. */
  #conceal(origin: Origin | undefined): Origin | undefined {
    if (!origin?.line || this.texts.length === 0) return origin;
    const { file } = origin;
    if (!this.#files.has(file)) {
      this.#files.set(file, statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, 'utf8').split('\n') : []);
    }
    return this.#finder.spansIn(this.#files.get(file)![origin.line - 1] ?? '').length > 0 ? { ...origin, concealed: true } : origin;
  }
}
