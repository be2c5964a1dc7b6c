import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, ROOT } from '../../../support/playbook.ts';

const CLIENTS = ['curl', 'perl', 'bash', 'nc'];
const installed = new Map(['/usr/bin', '/bin'].flatMap((folder) => readdirSync(folder).map((name) => [name, join(folder, name)])));
if (installed.has('busybox')) installed.set('nc', installed.get('busybox'));

/** The programs on this machine through which a host can reach a server. */
export const clients = CLIENTS.filter((name) => installed.has(name));

/** An environment in which the host has only this one of them. */
export function withOnly(client) {
  const folder = folderWith();
  for (const [name, path] of installed) if (name === client || !CLIENTS.includes(name)) symlinkSync(path, join(folder, name));
  return { PATH: folder, no_proxy: '*' };
}

/** Starts the sample server on loopback. It listens for TLS too if given a key and a certificate. */
export async function startServer(...tls) {
  const args = [join(ROOT, 'fixtures/network/server.mjs'), '127.0.0.1', '0', ...(tls.length > 0 ? ['0', ...tls] : [])];
  const server = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const [port, securePort] = JSON.parse(String(await once(server.stdout, 'data')));
  return { web: `http://127.0.0.1:${port}`, secure: `https://127.0.0.1:${securePort}`, stop: () => server.kill() };
}
