import { createHost } from '../../src/host/files/create-host.ts';
import { openLocalShell } from '../../src/host/local-shell.ts';

/** Runs `use` with a local host, and counts its requests and round trips. A request made while none is waiting starts a round trip. */
export async function withCountedHost(use, options = {}) {
  const { shell, close } = openLocalShell(options);
  const count = { requests: 0, trips: 0, reset: () => Object.assign(count, { requests: 0, trips: 0 }) };
  let waiting = 0;
  // Replies are held until the next turn but one, as a network would hold them past the requests of this turn.
  const turn = () => new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
  const counted =
    (name) =>
    async (...args) => {
      count.requests++;
      if (waiting++ === 0) count.trips++;
      try {
        return await shell[name](...args);
      } finally {
        await turn();
        waiting--;
      }
    };
  const proxy = new Proxy(shell, {
    get(_, name) {
      if (name === 'exec' || name === 'script') return counted(name);
      return typeof shell[name] === 'function' ? shell[name].bind(shell) : shell[name];
    },
  });
  try {
    await shell.identity();
    return await use(createHost(proxy), count);
  } finally {
    await close();
  }
}
