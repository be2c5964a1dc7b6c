import { createLogUpdate } from 'log-update';
import { type Display, type Span, widthOf } from '../display.ts';
import { harmless, type Level, type Stream, type Terminal } from '../terminal.ts';

const REFRESH_MILLISECONDS = 200;
const ERASE_ROW_ABOVE = '\x1b[1A\x1b[2K';

/** As much as fits on one row, and its width. */
function fitted(display: Display, spans: readonly Span[], columns: number): { text: string; width: number } {
  let [text, width] = ['', 0];
  for (const span of spans) {
    const [whole, colour] = typeof span === 'string' ? [span] : span;
    const characters = Array.from(harmless(whole.slice(0, columns)).replace(/\s/g, ' '));
    while (widthOf(characters.join('')) > columns - width) characters.pop();
    text += display.paint(characters.join(''), colour);
    width += widthOf(characters.join(''));
  }
  return { text, width };
}

/** Keeps one line below all other text. It stands in front of the display's terminal until it is closed. */
export class StatusLine implements Terminal {
  readonly #display: Display;
  readonly #screen: Terminal;
  readonly #describe: () => Span[];
  readonly #rewraps: boolean;
  readonly #log: ReturnType<typeof createLogUpdate>;
  readonly #timer = setInterval(() => this.#refresh(), REFRESH_MILLISECONDS).unref();
  #line = { text: '', width: 0 };
  #isShown = false;
  #isDue = false;
  /** Text that waits while a question is open. */
  #held: Parameters<Terminal['write']>[] | undefined;

  /** `rewraps` says that the terminal breaks its old lines anew when it gets narrower. */
  constructor(display: Display, describe: () => Span[], rewraps: boolean) {
    const screen = display.terminal;
    [this.#display, this.#screen, this.#describe, this.#rewraps] = [display, screen, describe, rewraps];
    // The line is cut to fit, so the library need not know the width. The cursor stays visible, since a killed run could not restore it.
    const stream = { columns: Infinity, write: (text: string) => screen.write('stdout', text) };
    this.#log = createLogUpdate(stream as unknown as NodeJS.WritableStream, { showCursor: true });
    display.terminal = this;
    process.on('exit', this.close).on('SIGCONT', this.#forget);
    this.#refresh();
  }

  get columns(): number | undefined {
    return this.#screen.columns;
  }

  write(stream: Stream, text: string, level?: Level): void {
    if (this.#held) return void this.#held.push([stream, text, level]);
    // Asked for first, so that the line is back in the same batch of text and does not flicker.
    if (!this.#isDue) setImmediate(() => this.#isDue && this.#draw());
    this.#isDue = true;
    this.#erase();
    this.#screen.write(stream, text, level);
  }

  flush(): void {
    this.#screen.flush();
  }

  async yieldTo<T>(question: () => Promise<T>): Promise<T> {
    this.#erase();
    this.#held = [];
    try {
      return await question();
    } finally {
      this.#release();
    }
  }

  readonly close = (): void => {
    clearInterval(this.#timer);
    process.off('exit', this.close).off('SIGCONT', this.#forget);
    this.#release();
    this.#erase();
    this.#isDue = false;
    this.#display.terminal = this.#screen;
    this.flush();
  };

  /** While the process was stopped, the shell has written below the line. */
  readonly #forget = (): void => {
    this.#log.done();
    this.#isShown = false;
  };

  #release(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const entry of held) this.#screen.write(...entry);
  }

  #refresh(): void {
    const line = fitted(this.#display, this.#describe(), this.#room);
    if (line.text === this.#line.text && this.#isShown) return;
    this.#erase();
    this.#line = line;
    this.#draw();
  }

  get #room(): number {
    return Math.max(0, (this.columns ?? 0) - 1);
  }

  #draw(): void {
    this.#isDue = false;
    if (this.#held || this.#isShown || this.#line.width === 0 || this.#line.width > this.#room) return;
    this.#log(this.#line.text);
    this.#isShown = true;
  }

  #erase(): void {
    if (!this.#isShown) return;
    this.#isShown = false;
    this.#log.clear();
    const rows = this.#rewraps && this.columns ? Math.ceil(this.#line.width / this.columns) : 1;
    if (rows > 1) this.#screen.write('stdout', ERASE_ROW_ABOVE.repeat(rows - 1));
  }
}
