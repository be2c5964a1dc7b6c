import { readFileSync } from 'node:fs';
import { createHost } from '../../src/host/files/create-host.ts';
import { openLocalShell } from '../../src/host/local-shell.ts';
import { folderWith } from './playbook.ts';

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

const FILE_TOOLS = ['cat', 'chmod', 'chown', 'cp', 'mkdir', 'mv', 'readlink', 'rmdir', 'sha1sum', 'stat', 'tail', 'touch', 'wc'];

/** Runs `use` with a local host, and gives the names of the file tools that it started, in order. */
export async function toolsStartedBy(use) {
  const log = `${folderWith({ log: '' })}/log`;
  const standIn = (name) => [name, `#!/bin/sh\necho ${name} >>${log}\nPATH=/usr/bin:/bin exec ${name} "$@"\n`];
  const environment = { PATH: `${folderWith(Object.fromEntries(FILE_TOOLS.map(standIn)))}:${process.env.PATH}` };
  await withCountedHost(use, { environment });
  return readFileSync(log, 'utf8').split('\n').slice(0, -1);
}
