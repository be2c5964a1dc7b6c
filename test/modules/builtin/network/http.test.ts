// Each way of reaching a server from a host must give the same answers.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { netrcCredentials } from '../../../../modules/builtin/network/http/authorization.ts';
import { formatForm } from '../../../../modules/builtin/network/http/bodies.ts';
import { digestIn } from '../../../../modules/builtin/network/http/checksums.ts';
import { formatConfig } from '../../../../modules/builtin/network/http/curl.ts';
import { proxyFor } from '../../../../modules/builtin/network/http/proxy.ts';
import { ROOT, runTasks } from '../../../support/playbook.ts';
import { clients, startServer, withOnly } from './web-server.ts';

const test = suite('http');
const SEEDED = { seed: 5, numRuns: 200 };
const { web, stop } = await startServer();
test.after(() => void stop());

for (const client of clients) {
  test(`requests through ${client}`, () => {
    const tasks = readFileSync(join(ROOT, 'fixtures/network/requests.yml'), 'utf8');
    const { status, output } = runTasks(tasks, { args: ['-e', `web=${web}`], env: withOnly(client) });
    assert.is(status, 0, output);
  });
}

test('a host with no way to make a request is told what it needs', () => {
  assert.match(runTasks(`- uri: { url: "${web}/echo" }`, { env: withOnly('none') }).output, 'needs curl, perl, bash or nc');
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
