import pLimit, { type LimitFunction } from 'p-limit';

/** Has changes to one machine take turns, so that hosts which delegate to it do not undo each other's edits. */
export class Turns {
  /** Counts the changes that have ended. */
  #clock = 0;
  readonly #targets = new Map<string, { readonly queue: LimitFunction; lastChange: number }>();

  /** To be read before looking at a host. */
  get now(): number {
    return this.#clock;
  }

  /** Runs a change alone. It is told whether another has ended since `looked`, which makes what it saw stale. */
  take<T>(target: string, looked: number, change: (isStale: boolean) => Promise<T>): Promise<T> {
    const state = this.#targets.get(target) ?? { queue: pLimit(1), lastChange: 0 };
    this.#targets.set(target, state);
    return state.queue(() => change(state.lastChange > looked).finally(() => (state.lastChange = ++this.#clock)));
  }
}
