import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { clients, startServer, withOnly } from '../../modules/builtin/network/web-server.ts';
import { folderWith, ROOT, runTasks } from '../../support/playbook.ts';

const keys = folderWith();
const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
execFileSync('openssl', [...request.split(' '), '-keyout', 'key.pem', '-out', 'cert.pem'], { cwd: keys, stdio: 'pipe' });
const { web, secure, stop } = await startServer(join(keys, 'key.pem'), join(keys, 'cert.pem'));
test.after(() => void stop());

for (const client of clients.slice(0, 2)) {
  test(`certificates and proxies through ${client}`, () => {
    const tasks = readFileSync(join(ROOT, 'fixtures/network/tls.yml'), 'utf8');
    const { status, output } = runTasks(tasks, { args: ['-e', JSON.stringify({ web, secure, keys })], env: withOnly(client) });
    assert.is(status, 0, output);
  });
}

test.run();
