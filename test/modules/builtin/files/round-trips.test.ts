import { readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { readFiles } from '../../../../modules/builtin/files/read-files.ts';
import { toolsStartedBy, withCountedHost } from '../../../support/counted-host.ts';
import { folderWith } from '../../../support/playbook.ts';

const test = suite('round trips');
const tree = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`tree/d${index % 10}/f${index}`, `${index}`]));

/** The module, its arguments in a folder, and the round trips of its first run and of its second. */
const CASES = [
  ['copy', (at) => ({ content: 'new', dest: `${at}/f`, mode: '0600' }), 2, 1],
  ['copy', (at) => ({ src: `${at}/f`, dest: `${at}/tree` }), 2, 1],
  ['copy', (at) => ({ src: `${at}/tree/`, dest: `${at}/copy/`, mode: '0644' }), 3, 1],
  ['template', (at) => ({ src: `${at}/f`, dest: `${at}/g` }), 2, 1],
  ['file', (at) => ({ path: `${at}/a/b`, state: 'directory', mode: '0750' }), 2, 1],
  ['file', (at) => ({ path: `${at}/f`, mode: 'go-r' }), 2, 1],
  ['file', (at) => ({ path: `${at}/l`, src: 'f', state: 'link' }), 2, 1],
  ['file', (at) => ({ path: `${at}/tree`, state: 'absent' }), 2, 1],
  ['lineinfile', (at) => ({ path: `${at}/new/f`, line: 'x', create: true, mode: '0644' }), 2, 1],
  ['blockinfile', (at) => ({ path: `${at}/f`, block: 'x' }), 2, 1],
  ['replace', (at) => ({ path: `${at}/f`, regexp: 'old', replace: 'new' }), 2, 1],
  ['known_hosts', (at) => ({ path: `${at}/f`, name: 'h', key: 'h ssh-rsa AAAA' }), 2, 1],
  ['fetch', (at) => ({ src: `${at}/f`, dest: `${at}/got`, flat: true }), 2, 1],
  ['stat', (at) => ({ path: `${at}/f` }), 1, 1],
  ['slurp', (at) => ({ src: `${at}/f` }), 1, 1],
  ['find', (at) => ({ paths: [at], recurse: true, age: '-1d' }), 1, 1],
];

const task = { searchPath: [], baseDirectory: '/', findFile: (_, name) => name, templates: { renderFile: () => 'text' } };

async function converge(host, name, given) {
  const { default: module } = await import(`../../../../modules/builtin/files/${name}.ts`);
  const defaults = Object.fromEntries(Object.entries(module.options).map(([key, option]) => [key, option.default]));
  const args = { ...defaults, ...given };
  const plan = await module.plan({ args, host, task: { ...task, given: new Map(Object.entries(args)) } });
  await plan.apply?.();
  return plan.result;
}

for (const [name, argumentsIn, ...expected] of CASES) {
  const given = JSON.stringify(argumentsIn(''));
  test(`${name} ${given}`, () =>
    withCountedHost(async (host, count) => {
      const args = argumentsIn(folderWith({ f: 'old\n', ...(given.includes('tree') && tree) }));
      const run = async () => {
        count.reset();
        await converge(host, name, args);
        return count.trips;
      };
      assert.equal([await run(), await run()], expected);
    }));
}

/** Gives the module's result, having seen that the 200 files of `tree` cost at most so many processes. */
async function withinProcesses(most, name, args) {
  let result;
  const started = await toolsStartedBy(async (host) => (result = await converge(host, name, args)));
  assert.ok(started.length <= most, started.join(' '));
  return result;
}

test('find reads many files with one process', async () => {
  const { files } = await withinProcesses(3, 'find', { paths: [folderWith(tree)], recurse: true, contains: '1?77$' });
  assert.equal(
    files.map(({ path }) => path.split('/').at(-1)),
    ['f177', 'f77'],
  );
});

test('assemble reads its fragments with one process', async () => {
  const at = folderWith(tree);
  await withinProcesses(5, 'assemble', { src: `${at}/tree/d3`, dest: `${at}/whole` });
  const numbers = Array.from({ length: 20 }, (_, index) => `${index * 10 + 3}`);
  assert.is(readFileSync(`${at}/whole`, 'utf8'), numbers.sort().join('\n'));
});

for (const [kind, most, held] of [
  ['new folders', 10, {}],
  ['folders that exist', 50, Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`copy/d${index}/other`, '']))],
]) {
  test(`a copy within the host into ${kind} starts no process for each file, and keeps times`, async () => {
    const at = folderWith({ ...tree, ...held });
    utimesSync(`${at}/tree/d7/f77`, 1000, 2000.5);
    await withinProcesses(most, 'copy', { src: `${at}/tree/`, dest: `${at}/copy`, remote_src: true });
    assert.is(statSync(`${at}/copy/d7/f77`).mtimeMs, 2_000_500);
    for (const [path, content] of Object.entries(tree)) assert.is(readFileSync(`${at}/${path.replace('tree', 'copy')}`, 'utf8'), content);
  });
}

test('a copy of a folder into itself holds what was there before', async () => {
  const at = folderWith({ 'a/b/f': '' });
  await withCountedHost((host) => converge(host, 'copy', { src: `${at}/a/`, dest: `${at}/a/b/copy`, remote_src: true }));
  assert.equal(readdirSync(`${at}/a/b/copy`, { recursive: true }), ['b', 'b/f']);
});

test('archive makes no request for each file that a pattern matches', () =>
  withCountedHost(async (host, count) => {
    const at = folderWith(tree);
    count.reset();
    const { expanded_paths: paths } = await converge(host, '../../general/archive', { path: [`${at}/tree/*/f*`], dest: `${at}/a.tgz` });
    assert.is(paths.length, 200);
    assert.ok(count.requests < 20, `${count.requests} requests`);
  }));

test('files that changed since they were listed are read one by one', () =>
  withCountedHost(async (host) => {
    const at = folderWith({ a: 'aa', b: 'bb', c: '' });
    const listed = await host.list(at);
    const read = async () => (await readFiles(host, listed, (path) => host.read(path))).map((bytes) => bytes?.toString());
    assert.equal(await read(), ['aa', 'bb', '']);
    await Promise.all([host.write(`${at}/a`, 'aaa'), host.write(`${at}/b`, 'b')]);
    assert.equal(await read(), ['aaa', 'b', '']);
    await host.remove(`${at}/b`);
    assert.equal(await read(), ['aaa', undefined, '']);
  }));

test.run();
