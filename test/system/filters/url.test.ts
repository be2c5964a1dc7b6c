import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { diagnose, summarize } from '../../../src/errors/errors.ts';
import { evaluate } from '../../filters/harness.ts';

// A lookup blocks its thread, so the server needs another.
const SERVER = `
  const server = require('node:http').createServer(({ url, headers }, response) => {
    if (url === '/moved') response.writeHead(302, { location: '/lines' });
    if (url === '/missing') response.writeHead(404);
    if (url === '/private' && !headers.authorization) response.writeHead(401, { 'www-authenticate': 'Basic realm="x"' });
    response.end(url === '/lines' ? 'a\\r\\nb\\n' : (headers.authorization ?? headers['x-note'] ?? ''));
  });
  server.listen(0, '127.0.0.1', () => require('node:worker_threads').parentPort.postMessage(server.address().port));`;

const test = suite('the url lookup');
let worker, port;
test.before(async () => void ([port] = await once((worker = new Worker(SERVER, { eval: true })), 'message')));
test.after(() => worker.terminate());

const get = (path, options = '') => JSON.parse(evaluate(`query('url', 'http://127.0.0.1:${port}${path}', use_proxy=false, ${options})`));
const fails = (run, pattern) => assert.throws(run, (error) => pattern.test(summarize(diagnose(error))));

test('gives lines or the whole text, after redirects', () => {
  assert.equal(get('/moved'), ['a', 'b']);
  assert.equal(get('/lines', 'split_lines=false'), ['a\r\nb\n']);
});

test('sends headers and credentials as they are written', () => {
  assert.equal(get('/echo', `headers={'X-Note': 'say "hi" $HOME'}`), ['say "hi" $HOME']);
  assert.equal(get('/private', `username='u', password='p"w'`), [`Basic ${btoa('u:p"w')}`]);
  assert.equal(get('/echo', "username='u', password='p'"), []);
  assert.equal(get('/echo', "username='u', password='p', force_basic_auth=true"), [`Basic ${btoa('u:p')}`]);
});

test('reports what went wrong', () => {
  fails(() => get('/missing'), /HTTP error.*404/);
  fails(() => get('/moved', "follow_redirects='none'"), /redirects/);
  fails(() => get('/echo', "headers={'X-Note': lines}"), /line break/);
});

test.run();
