import { TsibleError } from '../errors/errors.ts';
import type { Attempt } from './task-context.ts';

export class TimedOut extends TsibleError {
  readonly seconds: number;

  constructor(seconds: number) {
    super(`Timed out after ${seconds} second(s).`);
    this.seconds = seconds;
  }
}

/** When the time is up, the attempt's signal stops whatever it has running on the host. */
export async function withTimeLimit<T>(attempt: Attempt, seconds: number, work: (attempt: Attempt) => Promise<T>): Promise<T> {
  const limit = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_, reject) => {
    timer = setTimeout(
      () => {
        reject(new TimedOut(seconds));
        limit.abort();
      },
      Math.min(seconds * 1000, 2 ** 31 - 1),
    );
  });
  try {
    return await Promise.race([work({ ...attempt, signal: AbortSignal.any([attempt.signal, limit.signal]) }), expiry]);
  } finally {
    clearTimeout(timer);
  }
}
