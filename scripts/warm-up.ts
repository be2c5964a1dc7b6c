// Fills the code caches by running warm-up/site.yml over SSH. The server is on the loopback, and takes only a key made for this run.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import ssh2, { type Connection, type ParsedKey } from 'ssh2';

const LIMIT_MS = 60_000;

function serve(client: Connection, key: ParsedKey, env: NodeJS.ProcessEnv): void {
  client.on('error', () => {});
  client.on('authentication', (login) => {
    if (login.method === 'publickey' && login.blob && login.signature && key.verify(login.blob, login.signature) === true) login.accept();
    else login.reject(['publickey']);
  });
  client.on('session', (open) =>
    open().on('exec', (accept, _, { command }) => {
      const [channel, shell] = [accept(), spawn('sh', ['-c', command], { env })];
      channel.pipe(shell.stdin).on('error', () => {});
      shell.stdout.pipe(channel);
      shell.stderr.pipe(channel.stderr);
      client.on('close', () => shell.stdin.end());
    }),
  );
}

/** If it fails, the first real run fills the caches instead. */
export async function warmUp(root: string): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), 'tsible-warm-up-'));
  const env = { PATH: process.env['PATH'], HOME: home };
  const pair = ssh2.utils.generateKeyPairSync('ed25519');
  let server: ssh2.Server | undefined;
  try {
    server = new ssh2.Server({ hostKeys: [pair.private] }, (client) => serve(client, ssh2.utils.parseKey(pair.public) as ParsedKey, env));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    writeFileSync(join(home, 'key'), pair.private, { mode: 0o600 });
    writeFileSync(join(home, 'known_hosts'), `* ${pair.public}\n`);
    const { port } = server.address() as AddressInfo;
    writeFileSync(join(home, 'hosts'), `[warm]\nloopback ansible_host=127.0.0.1 ansible_port=${port}\n[warm:vars]\nlevel=1\n`);
    const ssh = [
      '--private-key',
      join(home, 'key'),
      '--ssh-common-args',
      `-F none -o IdentitiesOnly=yes -o UserKnownHostsFile=${home}/known_hosts`,
    ];
    const args = [join(root, 'bin/tsible-playbook'), '-i', join(home, 'hosts'), ...ssh, '--check', 'site.yml'];
    await once(spawn(process.execPath, args, { cwd: join(root, 'scripts/warm-up'), env, stdio: 'ignore', timeout: LIMIT_MS }), 'close');
  } catch (error) {
    console.warn(`The code cache was not filled: ${String(error)}`);
  } finally {
    server?.close();
    rmSync(home, { recursive: true, force: true });
  }
}
