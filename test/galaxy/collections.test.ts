import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { resolveVersions } from '../../src/galaxy/collections/resolve-versions.ts';
import { satisfies } from '../../src/galaxy/versions.ts';
import { folderWith } from '../support/playbook.ts';
import { collectionArchive, galaxy, git, startGalaxy } from './galaxy-server.ts';

const INSTALLED = '.ansible/collections/ansible_collections';
const collections = {
  'acme.app': { '1.0.0': { 'acme.lib': '>=1.0.0,<2.0.0' }, '2.0.0': { 'acme.lib': '>=2.0.0' }, '3.0.0-beta.1': {} },
  'acme.lib': { '1.0.0': {}, '1.2.0': {}, '1.9.0': {}, '2.0.0': {}, '1.10.0': {} },
};

async function versions(home) {
  const listing = JSON.parse((await galaxy(home, 'collection list --format json')).stdout)[join(home, INSTALLED)];
  return Object.entries(listing).map(([name, { version }]) => `${name} ${version}`);
}

for (const api of ['v2', 'v3']) {
  test(`${api}: an older version is taken where the newest conflicts, from any page`, async () => {
    const home = folderWith();
    assert.is((await galaxy(home, 'collection install acme.app acme.lib:<2.0.0', await startGalaxy({ collections, api }))).stderr, '');
    assert.equal(await versions(home), ['acme.app 1.0.0', 'acme.lib 1.10.0']);
  });
}

test('what is installed stays, without a request, until --upgrade', async () => {
  const [home, server] = [folderWith(), await startGalaxy({ collections })];
  await galaxy(home, 'collection install acme.app:1.0.0', server);
  server.requests.length = 0;
  assert.match((await galaxy(home, 'collection install acme.app', server)).stdout, 'Nothing to do');
  assert.equal(server.requests, []);
  await galaxy(home, 'collection install -U acme.app', server);
  assert.equal(await versions(home), ['acme.app 2.0.0', 'acme.lib 2.0.0']);
  assert.match((await galaxy(home, 'collection install -U --pre acme.app', server)).stdout, 'acme.app:3.0.0-beta.1 was installed');
});

test('ranges that cannot be met are named, and nothing is installed', async () => {
  const home = folderWith();
  const { status, stderr } = await galaxy(home, 'collection install acme.app:2.0.0 acme.lib:1.2.0', await startGalaxy({ collections }));
  assert.is(status, 1);
  assert.match(stderr, /acme.lib:1.2.0 \(direct request\)\s+\* acme.lib:>=2.0.0 \(dependency of acme.app\)/);
  assert.not(existsSync(join(home, INSTALLED)));
});

test('a download or a file that does not match its checksum is refused', async () => {
  const home = folderWith({ 'bad.tar.gz': collectionArchive('acme.lib', '1.0.0', {}, { 'README.md': 'changed' }) });
  assert.match(
    (await galaxy(home, 'collection install acme.lib', await startGalaxy({ collections, wrongSum: true }))).stderr,
    'the server promised',
  );
  assert.match((await galaxy(home, 'collection install bad.tar.gz')).stderr, "Checksum mismatch for 'README.md'");
  assert.not(existsSync(join(home, INSTALLED, 'acme/lib')));
});

test("each server of server_list gets its own token, and another origin's downloads none", async () => {
  const storage = await startGalaxy({ collections });
  const [empty, hub] = [await startGalaxy(), await startGalaxy({ collections, token: 'letmein', downloads: storage.url })];
  const home = folderWith({
    'ansible.cfg':
      `[galaxy]\nserver_list = empty, hub\n[galaxy_server.empty]\nurl = ${empty.url}\n` +
      `[galaxy_server.hub]\nurl = ${hub.url}/api/\ntoken = letmein\n`,
  });
  assert.is((await galaxy(home, 'collection install acme.lib')).stderr, '');
  assert.is(storage.requests.length, 1);
  assert.equal(
    [...empty.requests, ...storage.requests].filter(({ authorization }) => authorization),
    [],
  );
});

test('a requirements file takes collections from git, addresses and folders', async () => {
  const repository = folderWith();
  await galaxy(repository, 'collection init --init-path . acme.cloned');
  git(repository, 'init -q', 'add .', 'commit -qm one', 'tag v1');
  const server = await startGalaxy({ collections, files: { 'a.tar.gz': collectionArchive('acme.remote', '0.1.0') } });
  const home = folderWith({
    'own/galaxy.yml': 'namespace: acme\nname: own\nversion: 4.0.0\nbuild_ignore: ["*.log"]\ndependencies: {acme.lib: "==1.2.0"}\n',
    'own/notes.log': '',
    'own/README.md': '',
  });
  const entries = [
    { name: `file://${repository}#/acme`, type: 'git', version: 'v1' },
    `${server.url}/files/a.tar.gz`,
    { source: './own', type: 'dir' },
  ];
  writeFileSync(join(home, 'requirements.yml'), JSON.stringify({ collections: entries }));
  assert.is((await galaxy(home, 'install -r requirements.yml', server)).stderr, '');
  assert.equal(await versions(home), ['acme.cloned 1.0.0', 'acme.lib 1.2.0', 'acme.own 4.0.0', 'acme.remote 0.1.0']);
  assert.equal(readdirSync(join(home, INSTALLED, 'acme/own')), ['FILES.json', 'MANIFEST.json', 'README.md']);
});

test('the resolver finds a set of versions whenever there is one', async () => {
  const [names, numbers] = [
    ['a', 'b', 'c', 'd'],
    ['3.0.0', '2.0.0', '1.0.0'],
  ];
  const range = fc.tuple(fc.constantFrom('>=', '<', '==', '!='), fc.constantFrom(...numbers)).map((parts) => parts.join(''));
  const needs = fc.array(fc.record({ name: fc.constantFrom(...names), range }), { maxLength: 2 });
  await fc.assert(
    fc.asyncProperty(fc.array(needs, { minLength: 12, maxLength: 12 }), async (table) => {
      const needsOf = ({ name, version }) =>
        table[names.indexOf(name) * 3 + numbers.indexOf(version)].map((need) => ({ ...need, by: name }));
      const holds = (set) =>
        set.some(({ name }) => name === 'a') &&
        set.flatMap(needsOf).every((need) => set.some(({ name, version }) => name === need.name && satisfies(version, need.range)));
      const everySet = names.reduce(
        (sets, name) => sets.flatMap((set) => [set, ...numbers.map((version) => [...set, { name, version }])]),
        [[]],
      );
      const found = await resolveVersions([{ name: 'a', range: '*' }], {
        candidates: (name, demands) =>
          numbers.filter((version) => demands.every((one) => satisfies(version, one.range))).map((version) => ({ name, version })),
        demandsOf: needsOf,
      }).catch(() => undefined);
      assert.ok(found ? holds(found) : !everySet.some(holds));
    }),
    { seed: 7, numRuns: 150 },
  );
});

test.run();
