import { setTimeout } from 'node:timers/promises';

const two = (number: number): string => String(number).padStart(2, '0');
const fraction = (microseconds: number): string => (microseconds % 1e6 === 0 ? '' : `.${String(microseconds % 1e6).padStart(6, '0')}`);

/** Microseconds since 1970. */
export function now(): number {
  return Math.round((performance.timeOrigin + performance.now()) * 1000);
}

function formatMoment(microseconds: number): string {
  const date = new Date(Math.floor(microseconds / 1000));
  const day = `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
  return `${day} ${two(date.getHours())}:${two(date.getMinutes())}:${two(date.getSeconds())}${fraction(microseconds)}`;
}

/** `start`, `end` and `delta`, as Python prints them. */
export function timing(start: number, end = now()): { start: string; end: string; delta: string } {
  const seconds = Math.floor((end - start) / 1e6);
  const delta = `${Math.floor(seconds / 3600)}:${two(Math.floor(seconds / 60) % 60)}:${two(seconds % 60)}${fraction(end - start)}`;
  return { start: formatMoment(start), end: formatMoment(end), delta };
}

/** Measures a wait, and paces the tries within it. All times are in seconds. */
export class Stopwatch {
  readonly #start = performance.now();
  readonly #signal: AbortSignal;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  /** In whole seconds. */
  get elapsed(): number {
    return Math.floor((performance.now() - this.#start) / 1000);
  }

  left(limit: number): number {
    return limit - (performance.now() - this.#start) / 1000;
  }

  async sleep(seconds: number): Promise<void> {
    // A timer can fire a little early, which would show in `elapsed`.
    if (seconds > 0) await setTimeout(Math.min(seconds * 1000 + 2, 2 ** 31 - 1), undefined, { signal: this.#signal });
  }

  /** Tries until `attempt` gives something, or `limit` has passed since the start. */
  async until<T>(limit: number, pause: number, attempt: () => Promise<T | false | undefined>): Promise<T | undefined> {
    while (this.left(limit) > 0) {
      const outcome = await attempt();
      if (outcome) return outcome;
      await this.sleep(Math.max(pause, 0.001));
    }
    return undefined;
  }
}
