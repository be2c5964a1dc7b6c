import { fstatSync, writeSync } from 'node:fs';

export type Stream = 'stdout' | 'stderr';

/** What sort of notice a text is, if it is one. */
export type Level = 'verbose' | 'warning' | 'deprecated' | 'error';

/** Where a command's text goes. */
export interface Terminal {
  /** The width of the screen; nothing if the output is not one. */
  readonly columns: number | undefined;
  write(stream: Stream, text: string, level?: Level): void;
  flush(): void;
  /** Leaves the screen to a question until it is answered. */
  yieldTo?<T>(question: () => Promise<T>): Promise<T>;
}

const DESCRIPTORS = { stdout: 1, stderr: 2 };
const LARGEST_BATCH = 65_536;
const RETRY_MILLISECONDS = 2;

/** Writes everything before it returns. A reader that has gone away is no error: the run goes on rather than stop half done. */
export function writeAll(stream: Stream, data: string | Uint8Array): void {
  const bytes = Buffer.from(data);
  for (let done = 0; done < bytes.length;) {
    try {
      done += writeSync(DESCRIPTORS[stream], bytes, done);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EPIPE' || code === 'EIO' || code === 'ECONNRESET') return;
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MILLISECONDS);
    }
  }
}

/** Standard output and error, in order, with one system call for all that a turn of the event loop prints. */
export class ProcessTerminal implements Terminal {
  // The first test spares pipes and files the cost of creating process.stdout.
  readonly #isScreen = fstatSync(1).isCharacterDevice() && process.stdout.isTTY;
  #stream: Stream = 'stdout';
  #batch = '';

  get columns(): number | undefined {
    return this.#isScreen ? process.stdout.columns : undefined;
  }

  write(stream: Stream, text: string): void {
    if (stream !== this.#stream || this.#batch.length > LARGEST_BATCH) this.flush();
    if (this.#batch === '') setImmediate(() => this.flush());
    this.#stream = stream;
    this.#batch += text;
  }

  flush(): void {
    const batch = this.#batch;
    this.#batch = '';
    writeAll(this.#stream, batch);
  }
}

/** Spells out control characters, so that text from a host cannot move the cursor or retitle the window. JSON stays valid. */
export function harmless(text: string): string {
  return text.replace(/(?!\r\n)[^\P{Cc}\n\t]/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
