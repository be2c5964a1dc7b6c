import { Mark } from './wire.ts';

export interface FrameListener {
  data(id: number, chunk: Buffer): void;
  mark(id: number, kind: string, value: string): void;
}

const MARK_START = 0x1e;
const NEWLINE = 0x0a;
const MAX_MARK_VALUE = 24;
const NOTHING: Buffer = Buffer.alloc(0);

/** Splits one of a session's output streams into replies. Only the mark of the request now running counts as one. */
export class FrameReader {
  readonly #token: string;
  readonly #listener: FrameListener;
  #id = 0;
  #mark: Buffer;
  #held = NOTHING;

  constructor(token: string, listener: FrameListener) {
    this.#token = token;
    this.#listener = listener;
    this.#mark = this.#currentMark();
  }

  push(chunk: Buffer): void {
    let rest = this.#held.length > 0 ? Buffer.concat([this.#held, chunk]) : chunk;
    for (let at = rest.indexOf(this.#mark); at >= 0; at = rest.indexOf(this.#mark)) {
      const start = at + this.#mark.length;
      const end = rest.indexOf(NEWLINE, start);
      if (end < 0 && rest.length - start <= MAX_MARK_VALUE) return this.#release(rest, at);
      if (end < 0 || end - start > MAX_MARK_VALUE) {
        this.#listener.data(this.#id, rest.subarray(0, start));
        rest = rest.subarray(start);
        continue;
      }
      if (at > 0) this.#listener.data(this.#id, rest.subarray(0, at));
      this.#found(rest.toString('latin1', start, end));
      rest = rest.subarray(end + 1);
    }
    this.#release(rest, this.#partialMark(rest));
  }

  #found(text: string): void {
    const id = this.#id;
    if (text.startsWith(Mark.end)) {
      this.#id++;
      this.#mark = this.#currentMark();
    }
    this.#listener.mark(id, text.charAt(0), text.slice(1));
  }

  /** Where the bytes begin that may prove to be a mark. */
  #partialMark(bytes: Buffer): number {
    const from = Math.max(0, bytes.length - this.#mark.length);
    const at = bytes.subarray(from).lastIndexOf(MARK_START);
    if (at < 0) return bytes.length;
    const tail = bytes.subarray(from + at);
    return tail.equals(this.#mark.subarray(0, tail.length)) ? from + at : bytes.length;
  }

  #release(bytes: Buffer, length: number): void {
    this.#held = length < bytes.length ? bytes.subarray(length) : NOTHING;
    if (length > 0) this.#listener.data(this.#id, bytes.subarray(0, length));
  }

  #currentMark(): Buffer {
    return Buffer.from(`\x1e${this.#token}${this.#id}:`, 'latin1');
  }
}
