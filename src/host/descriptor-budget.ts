import { readFileSync } from 'node:fs';

export interface Evictable {
  /** Gives back what it holds, if it is not in use. */
  evict(): boolean;
}

/** Left for Node itself, the files that a run reads and channels that cannot wait. */
const RESERVED = 72;
/** Each open connection also costs memory, here and on a bastion. */
const MOST = 2048;

function descriptorLimit(): number {
  try {
    return Number(/^Max open files +(\d+)/m.exec(readFileSync('/proc/self/limits', 'latin1'))?.[1] ?? Infinity);
  } catch {
    return 256;
  }
}

/** Keeps a run's connections within the limit on open files, by closing those that have rested longest. */
export class DescriptorBudget {
  #free: number | undefined;
  readonly #resting = new Set<Evictable>();
  readonly #waiting: { count: number; grant: () => void }[] = [];
  #evicting = false;

  constructor(size?: number) {
    this.#free = size;
  }

  get free(): number {
    return (this.#free ??= Math.max(12, Math.min(MOST, descriptorLimit() - RESERVED)));
  }

  async take(count: number, urgent = false): Promise<void> {
    if (urgent || count === 0 || (this.#waiting.length === 0 && count <= this.free)) {
      this.#free = this.free - count;
      return;
    }
    await new Promise<void>((grant) => {
      this.#waiting.push({ count, grant });
      this.#settle();
    });
  }

  give(count: number): void {
    this.#free = this.free + count;
    this.#settle();
  }

  rest(holder: Evictable): void {
    this.#resting.delete(holder);
    this.#resting.add(holder);
    if (this.#waiting.length > 0) this.#settle();
  }

  #settle(): void {
    for (let next = this.#waiting[0]; next && next.count <= this.free; next = this.#waiting[0]) {
      this.#free = this.free - next.count;
      this.#waiting.shift();
      next.grant();
    }
    if (this.#waiting.length === 0 || this.#evicting) return;
    // A task that is between two calls gets to make the next one first.
    this.#evicting = true;
    setImmediate(() => {
      this.#evicting = false;
      let wanted = this.#waiting.length;
      for (const holder of this.#resting) {
        if (wanted === 0) break;
        this.#resting.delete(holder);
        if (holder.evict()) wanted--;
      }
    });
  }
}
