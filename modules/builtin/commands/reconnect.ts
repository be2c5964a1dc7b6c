import { type Host, messageOf, TsibleError } from 'tsible/sdk';
import type { Stopwatch } from './clock.ts';

export interface Patience {
  /** Seconds since the stopwatch started. */
  readonly limit: number;
  readonly pause: number;
  /** Seconds for the first try. Each later one gets that much more, so that a host that is only slow is reached in the end. */
  readonly connectTimeout: number | undefined;
}

/** Runs `check` on a new connection until it throws no more. Gives the last complaint if it never got there. */
export async function reconnectUntil(
  host: Host,
  watch: Stopwatch,
  patience: Patience,
  check: () => Promise<unknown>,
): Promise<string | undefined> {
  let complaint = 'there was no time to try';
  let allowed = patience.connectTimeout || Infinity;
  const succeeded = await watch.until(patience.limit, patience.pause, async () => {
    let timer: NodeJS.Timeout | undefined;
    const expiry = new Promise((_, reject) => {
      timer = setTimeout(
        () => {
          allowed += patience.connectTimeout ?? 0;
          reject(new TsibleError('Connection timed out'));
        },
        Math.min(allowed, Math.max(watch.left(patience.limit), 1), 86_400) * 1000,
      );
    });
    try {
      await host.reset();
      await Promise.race([check(), expiry]);
      return true;
    } catch (error) {
      if (!(error instanceof TsibleError)) throw error;
      complaint = messageOf(error);
      return false;
    } finally {
      clearTimeout(timer);
    }
  });
  if (succeeded) return undefined;
  await host.reset();
  return complaint;
}
