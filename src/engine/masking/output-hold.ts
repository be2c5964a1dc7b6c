import type { RunEvent } from '../events.ts';
import type { Secrets } from '../secrets.ts';

type OutputEvent = Extract<RunEvent, { type: 'output' }>;

/** Output without line ends is let through in pieces of about this size. */
const LONGEST_HOLD = 65_536;

/** A command's output comes in chunks that may split a secret, so the end of each waits for the next. */
export class OutputHold {
  readonly #secrets: Secrets;
  readonly #held = new Map<string, OutputEvent>();

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  /** What can be reported now that this event has come. */
  release(event: RunEvent): RunEvent[] {
    if (event.type === 'output') return this.#pass(event);
    const isEnd = event.type === 'result' || event.type === 'item' || event.type === 'retry' || event.type === 'diff';
    if (!isEnd || this.#held.size === 0) return [event];
    return [...['stdout', 'stderr'].flatMap((stream) => this.#take(`${stream} ${event.host}`) ?? []), event];
  }

  #take(key: string): OutputEvent | undefined {
    const held = this.#held.get(key);
    this.#held.delete(key);
    return held;
  }

  #pass(event: OutputEvent): RunEvent[] {
    const key = `${event.stream} ${event.host}`;
    const text = (this.#take(key)?.text ?? '') + event.text;
    const cut = this.#secrets.safeCut(text, LONGEST_HOLD);
    if (cut < text.length) this.#held.set(key, { ...event, text: text.slice(cut) });
    return cut > 0 ? [{ ...event, text: text.slice(0, cut) }] : [];
  }
}
