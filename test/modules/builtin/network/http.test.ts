// Each way of reaching a server from a host must give the same answers.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { netrcCredentials } from '../../../../modules/builtin/network/http/authorization.ts';
import { formatForm } from '../../../../modules/builtin/network/http/bodies.ts';
import { digestIn } from '../../../../modules/builtin/network/http/checksums.ts';
import { formatConfig } from '../../../../modules/builtin/network/http/curl.ts';
import { proxyFor } from '../../../../modules/builtin/network/http/proxy.ts';
import { folderWith, ROOT, runTasks } from '../../../support/playbook.ts';

const test = suite('http');
const SEEDED = { seed: 5, numRuns: 200 };
const PROGRAMS = ['curl', 'perl', 'bash', 'nc'];
const FOLDERS = ['/usr/bin', '/bin'];

/** A PATH on which the host has only this one of the programs that can reach a server. */
function pathWithOnly(program) {
  const folder = folderWith();
  const all = new Map(FOLDERS.flatMap((from) => readdirSync(from).map((name) => [name, join(from, name)])));
  if (!all.has('nc') && all.has('busybox')) all.set('nc', all.get('busybox'));
  for (const [name, path] of all) if (name === program || !PROGRAMS.includes(name)) symlinkSync(path, join(folder, name));
  return folder;
}

test.before(async (context) => {
  context.server = spawn(process.execPath, [join(ROOT, 'fixtures/network/server.mjs'), '127.0.0.1', '0'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  context.web = `http://127.0.0.1:${parseInt(String(await once(context.server.stdout, 'data')), 10)}`;
});
test.after(({ server }) => void server.kill());

for (const program of PROGRAMS.filter((name) => FOLDERS.some((folder) => existsSync(join(folder, name === 'nc' ? 'busybox' : name))))) {
  test(`requests through ${program}`, ({ web }) => {
    const tasks = readFileSync(join(ROOT, 'fixtures/network/requests.yml'), 'utf8');
    const { status, output } = runTasks(tasks, { args: ['-e', `web=${web}`], env: { PATH: pathWithOnly(program), no_proxy: '*' } });
    assert.is(status, 0, output);
  });
}

test('a host with no way to make a request is told what it needs', ({ web }) => {
  const { output } = runTasks(`- uri: { url: "${web}/echo" }`, { env: { PATH: pathWithOnly('none'), no_proxy: '*' } });
  assert.match(output, 'needs curl, perl, bash or nc');
});

test("no value can add a line to curl's settings", () => {
  const value = fc.string({ unit: fc.constantFrom(...'a "\\\n\r#=') });
  fc.assert(
    fc.property(value, (text) => JSON.parse(/^header = (.*)\n$/.exec(formatConfig([['header', text]]))[1]) === text),
    SEEDED,
  );
});

test('a form reads back as it was given', () => {
  const text = fc.string({ unit: 'grapheme' });
  fc.assert(
    fc.property(fc.array(fc.tuple(text, text)), (pairs) => assert.equal([...new URLSearchParams(formatForm(pairs))], pairs)),
    SEEDED,
  );
});

test('netrc', () => {
  const netrc = '# machine a login x password y\r\nmachine a\r\n login ann password "two words"\r\ndefault login any password one\r\n';
  assert.equal(
    ['a', 'b'].map((name) => netrcCredentials(netrc, name)),
    [
      { user: 'ann', password: 'two words' },
      { user: 'any', password: 'one' },
    ],
  );
});

test('lists of digests', () => {
  const listings = ['ab\n', 'cd  other\r\nab  ./file\r\n', 'SHA256 (file) = ab', 'ab *file', 'cd  my-file'];
  assert.equal(
    listings.map((listing) => digestIn(listing, 'file')),
    ['ab', 'ab', 'ab', 'ab', undefined],
  );
});

test('no_proxy lists suffixes', () => {
  const environment = new Map([
    ['HTTP_PROXY', 'proxy:3128'],
    ['no_proxy', '.example.com, other:81'],
  ]);
  const urls = ['http://a.example.com', 'http://badexample.com', 'http://other:81', 'https://other'];
  assert.equal(
    urls.map((url) => proxyFor(new URL(url), environment)?.href),
    [undefined, 'http://proxy:3128/', undefined, undefined],
  );
});

test.run();
