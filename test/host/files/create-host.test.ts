import { createHash, randomBytes } from 'node:crypto';
import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { carryBytes, decodeText, encodeText } from '../../../src/host/files/text.ts';
import { toolsStartedBy, withCountedHost } from '../../support/counted-host.ts';
import { folderWith } from '../../support/playbook.ts';

const ODD_NAMES = ['a b', "it's", '"q"', 'new\nline', 'end\n', '-rf', '$(x)', 'back\\slash', '*', 'é|ü:', 'raw\udcff', 'cr\r'];
const sha1 = (bytes) => createHash('sha1').update(bytes).digest('hex');
const failureOf = (promise) =>
  promise.then(
    () => assert.unreachable('it should have failed'),
    (error) => error.message,
  );
const modeOf = (path) => statSync(path).mode & 0o7777;

test('any bytes survive being read as text', () => {
  fc.assert(
    fc.property(fc.uint8Array(), (bytes) => encodeText(decodeText(Buffer.from(bytes))).equals(bytes)),
    { seed: 5, numRuns: 500 },
  );
  fc.assert(
    fc.property(fc.uint8Array(), (bytes) => encodeText(carryBytes(bytes)).equals(bytes)),
    { seed: 5 },
  );
  assert.equal(encodeText('é\udce9💀'), Buffer.from([0xc3, 0xa9, 0xe9, 0xf0, 0x9f, 0x92, 0x80]));
  assert.is(decodeText(Buffer.from([0xc3, 0xa9, 0xe9, 0xf0, 0x9f, 0x92, 0x80])), 'é\udce9💀');
});

for (const executable of ['/bin/sh', '/bin/bash']) {
  test(`odd names and binary content come through ${executable} unchanged`, () =>
    withCountedHost(
      async (host) => {
        const folder = folderWith();
        const files = ODD_NAMES.map((name, index) => ({
          path: `${folder}/${name}`,
          content:
            index % 2 ? Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)) : Buffer.from(`-n '%s' \\n \x01\x7f ${index}\n\n`),
        }));
        await host.writeAll(files);
        const listed = await host.list(folder, { checksum: 'sha1' });
        assert.equal(
          listed.map(({ path }) => path),
          files.map(({ path }) => path).sort(),
        );
        for (const { path, content } of files) {
          assert.equal(readFileSync(encodeText(path)), content);
          assert.equal(await host.read(path), content);
          assert.is((await host.stat(path, { checksum: 'sha1' })).checksum, sha1(content));
          assert.is(listed.find((stat) => stat.path === path).checksum, sha1(content));
          await host.remove(path);
        }
        assert.equal(readdirSync(folder), []);
      },
      { executable },
    ));

  test(`every pair of bytes is written whole through ${executable}`, () =>
    withCountedHost(
      async (host) => {
        const pairs = Buffer.from(Uint16Array.from({ length: 65_536 }, (_, pair) => pair).buffer);
        const folder = folderWith();
        const files = [0, 1, 2, 3].map((part) => ({ path: `${folder}/${part}`, content: pairs.subarray(part << 15, (part + 1) << 15) }));
        await host.writeAll(files);
        for (const { path, content } of files) assert.ok(readFileSync(path).equals(content), path);
      },
      { executable },
    ));
}

test('looks made together are one request', () =>
  withCountedHost(async (host, count) => {
    const folder = folderWith(Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`f${index}`, `${index}`])));
    const [text, missing, ...stats] = await Promise.all([
      host.readText(`${folder}/f7`),
      host.stat(`${folder}/none`),
      ...Array.from({ length: 200 }, (_, index) => host.stat(`${folder}/f${index}`, { checksum: 'sha1' })),
    ]);
    assert.equal([text, missing, count.requests], ['7', undefined, 1]);
    assert.equal(
      stats.map(({ checksum }) => checksum),
      stats.map((_, index) => sha1(`${index}`)),
    );
  }));

test('a look runs before a change that is asked for after it', () =>
  withCountedHost(async (host) => {
    const path = `${folderWith({ f: 'old' })}/f`;
    assert.equal(await Promise.all([host.readText(path), host.write(path, 'new'), host.readText(path)]), ['old', undefined, 'new']);
  }));

test('stat describes a link, or with follow what it leads to', () =>
  withCountedHost(async (host) => {
    const folder = folderWith({ f: 'abc' });
    symlinkSync('f', `${folder}/link`);
    symlinkSync('gone/deep', `${folder}/dangling`);
    const [own, followed, dangling] = await Promise.all([
      host.stat(`${folder}/link`),
      host.stat(`${folder}/link`, { follow: true }),
      host.stat(`${folder}/dangling`, { follow: true }),
    ]);
    assert.equal([own.type, own.linkTarget, followed.size, followed.resolved, dangling], ['link', 'f', 3, `${folder}/f`, undefined]);
    assert.is(await host.realPath(`${folder}/dangling`), `${folder}/gone/deep`);
    assert.match(await failureOf(host.read(folder)), 'Is a directory');
  }));

test('a write keeps the mode of the file it replaces, and a new file takes the umask', () =>
  withCountedHost(async (host) => {
    const folder = folderWith({ old: 'x' });
    chmodSync(`${folder}/old`, 0o751);
    await host.writeAll([
      { path: `${folder}/old`, content: 'y' },
      { path: `${folder}/new`, content: '' },
      { path: `${folder}/own`, content: '', mode: 0o4700 },
    ]);
    assert.equal(
      ['old', 'new', 'own'].map((name) => modeOf(`${folder}/${name}`)),
      [0o751, 0o666 & ~(await host.identity()).umask, 0o4700],
    );
  }));

test('a write replaces a link to a folder, and never lands inside a folder', () =>
  withCountedHost(async (host) => {
    const folder = folderWith();
    mkdirSync(`${folder}/d`);
    symlinkSync('d', `${folder}/link`);
    await host.write(`${folder}/link`, 'x');
    assert.ok(lstatSync(`${folder}/link`).isFile());
    assert.match(await failureOf(host.write(`${folder}/d`, 'x')), 'Is a directory');
    assert.equal(readdirSync(folder, { recursive: true }).sort(), ['d', 'link']);
  }));

test('large content streams from memory, a file or a stream', () =>
  withCountedHost(async (host) => {
    const bytes = randomBytes(3_000_000);
    const folder = folderWith({ source: bytes });
    await host.writeAll([
      { path: `${folder}/a`, content: bytes },
      { path: `${folder}/b`, content: { controllerFile: `${folder}/source` } },
    ]);
    await host.write(`${folder}/c`, Readable.from([bytes.subarray(0, 5), bytes.subarray(5)]));
    await host.write(`${folder}/d`, { hostFile: `${folder}/a` });
    for (const name of 'abcd') assert.is(sha1(readFileSync(`${folder}/${name}`)), sha1(bytes));
  }));

test('a write that fails leaves the old file whole and nothing beside it', async () => {
  // This `cat` stands for a transfer that ends early without an error.
  const tools = folderWith({ cat: '#!/bin/sh\nhead -c 1000\n' });
  const folder = folderWith({ f: 'old', g: 'old' });
  await withCountedHost(
    async (host) => {
      assert.match(await failureOf(host.write(`${folder}/f`, randomBytes(200_000))), 'cut short');
    },
    { environment: { PATH: `${tools}:${process.env.PATH}` } },
  );
  await withCountedHost(async (host) => {
    const files = [
      { path: `${folder}/f`, content: 'new' },
      { path: `${folder}/g`, content: 'new', owner: 'no-such-user' },
    ];
    assert.is(await failureOf(host.writeAll(files)), 'chown failed: failed to look up user no-such-user');
  });
  assert.equal(
    readdirSync(folder).map((name) => readFileSync(`${folder}/${name}`, 'utf8')),
    ['old', 'old'],
  );
});

test('a tree of new files starts no process for each file', async () => {
  const folder = folderWith();
  const files = Array.from({ length: 100 }, (_, index) => ({ path: `${folder}/f${index}`, content: `${index}`, mode: 0o640 }));
  assert.equal(await toolsStartedBy((host) => host.writeAll(files)), ['mkdir', 'chmod', 'mv', 'rmdir']);
  assert.is(readdirSync(folder).length, 100);
});

test('files that replace others keep their modes, with one process for them all', async () => {
  const folder = folderWith();
  const files = ODD_NAMES.map((name) => ({ path: `${folder}/${name}`, content: 'new' }));
  for (const [index, { path }] of files.entries()) writeFileSync(encodeText(path), 'old', { mode: index % 2 ? 0o700 : 0o600 });
  const started = await toolsStartedBy((host) => host.writeAll([...files, { path: `${folder}/fresh`, content: 'new' }]));
  assert.equal(started, ['mkdir', 'cp', 'mv', 'rmdir']);
  for (const [index, { path }] of files.entries()) {
    assert.equal([readFileSync(encodeText(path), 'utf8'), modeOf(encodeText(path))], ['new', index % 2 ? 0o700 : 0o600]);
  }
  assert.is(modeOf(`${folder}/fresh`), 0o666 & ~process.umask());
});

test('the targets of many links, however odd, are read by one process', async () => {
  const folder = folderWith();
  const links = ODD_NAMES.map((name, index) => [`${folder}/${name}`, ODD_NAMES.at(index - 1)]).sort(([a], [b]) => (a < b ? -1 : 1));
  for (const [path, target] of links) symlinkSync(encodeText(target), encodeText(path));
  const started = await toolsStartedBy(async (host) => {
    assert.equal(
      (await host.list(folder)).map(({ path, linkTarget }) => [path, linkTarget]),
      links,
    );
  });
  assert.equal(started, ['readlink', 'stat']);
});

test('many folders are listed together as they are one by one', async () => {
  const folder = folderWith({
    file: '',
    'a/b/c/deep': '',
    'a-b/x': '',
    ...Object.fromEntries(ODD_NAMES.slice(0, 9).map((name) => [`${name}/x`, ''])),
  });
  symlinkSync('../a-b', `${folder}/a/link`);
  const names = [...ODD_NAMES, 'a', 'a/', 'a//', 'a/b', 'a/link', 'a/b/..', 'a-b', 'file'];
  const paths = names.map((name) => `${folder}/${name}`);
  const brief = (listings) => listings.map((stats) => stats?.map(({ path, type, inode, checksum }) => [path, type, inode, checksum]));
  await withCountedHost(async (host) => {
    for (const options of [{}, { depth: Infinity, checksum: 'sha1' }, { depth: 2, follow: true }]) {
      assert.equal(brief(await host.listAll(paths, options)), brief(await Promise.all(paths.map((path) => host.list(path, options)))));
    }
  });
  assert.equal(await toolsStartedBy((host) => host.listAll(paths.slice(0, 9))), ['stat', 'stat', 'stat']);
});

test('paths expand as in Python, and programs are found', () =>
  withCountedHost(
    async (host) => {
      assert.is(await host.expandPath('~/$PART/${PART}x/$UNSET_NAME'), '/home/me/p/px/$UNSET_NAME');
      assert.is(await host.expandPath('~no-such-user/x'), '~no-such-user/x');
      assert.ok(existsSync(await host.which('sh')));
      assert.match(await failureOf(host.requireProgram('no-such-tool')), '"no-such-tool"');
    },
    { environment: { HOME: '/home/me', PART: 'p' } },
  ));

test.run();
