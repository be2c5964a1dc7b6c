export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Waits for input with the signals' usual effect, since no handler can run until a blocking read returns. */
export function interruptibly<T>(read: () => T): T {
  const handlers = STOP_SIGNALS.map((signal) => [signal, process.listeners(signal)] as const);
  for (const signal of STOP_SIGNALS) process.removeAllListeners(signal);
  try {
    return read();
  } finally {
    for (const [signal, listeners] of handlers) for (const listener of listeners) process.on(signal, listener);
  }
}
