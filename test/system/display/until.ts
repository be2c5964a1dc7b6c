import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for something to be true, and gives it. `describe` says what was wanted, or seen, if it never is. */
export async function until(condition, describe) {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(100)) {
    const found = condition();
    if (found) return found;
  }
  throw new Error(`Waited in vain: ${typeof describe === 'function' ? describe() : describe}`);
}
