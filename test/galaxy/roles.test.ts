import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Session } from '../../src/galaxy/session.ts';
import { place, subtree, unpack } from '../../src/galaxy/tree.ts';
import { folderWith } from '../support/playbook.ts';
import { galaxy, git, startGalaxy, tarball } from './galaxy-server.ts';

const read = (home, path) => readFileSync(join(home, '.ansible/roles', path), 'utf8');
const link = (linkpath) => ({ type: 'SymbolicLink', linkpath });
const roles = {
  'acme.web': { '1.2.0': '', '1.9.0': '', '1.10.0': 'dependencies: [local_role, {role: acme.base, port: 80}, a.b.c]', '2.0.0-rc1': '' },
  'acme.base': { 'v1.0': 'dependencies: [acme.web]' },
};

test('a role from Galaxy comes in its newest version, from any page, with its dependencies', async () => {
  const [home, server] = [folderWith(), await startGalaxy({ roles })];
  assert.is((await galaxy(home, 'install acme.web', server)).status, 0);
  assert.match((await galaxy(home, 'role list')).stdout, `# ${home}/.ansible/roles\n- acme.base, v1.0\n- acme.web, 1.10.0\n`);

  assert.match((await galaxy(home, 'role install acme.web,1.2.0', server)).stderr, 'use --force to change version to 1.2.0');
  assert.is(read(home, 'acme.web/VERSION'), '1.10.0');
  await galaxy(home, 'role install -f acme.web,<1.10', server);
  assert.is(read(home, 'acme.web/VERSION'), '1.9.0');

  const missing = await galaxy(home, 'role install -f acme.web,7', server);
  assert.is(missing.status, 1);
  assert.match(missing.stderr, "The version '7' of acme.web was not found");
  assert.is(read(home, 'acme.web/VERSION'), '1.9.0');
});

test('a requirements file takes roles from git, addresses, archives and folders', async () => {
  const archive = tarball({ 'x/meta/main.yml': '', 'x/tests/other/meta/main.yml': '', 'x/VERSION': 'packed' });
  const server = await startGalaxy({ files: { 'remote.tar.gz': archive } });
  const repository = folderWith({ 'meta/main.yml': '', VERSION: 'tagged' });
  git(repository, 'init -q', 'add .', 'commit -qm one', 'tag v1', 'rm -q VERSION', 'commit -qm two');
  const home = folderWith({
    'local.tgz': archive,
    'src/mine/meta/main.yml': '',
    'more.yml': '- src: ./src/mine\n',
    'requirements.yml':
      `\uFEFFroles:\r\n- {src: "git+file://${repository}", version: v1, name: cloned}\r\n- ${server.url}/files/remote.tar.gz\r\n` +
      '- {src: local.tgz, name: local}\r\n- include: more.yml\r\n',
  });
  assert.is((await galaxy(home, 'install -r requirements.yml')).stderr, '');
  assert.equal(readdirSync(join(home, '.ansible/roles')), ['cloned', 'local', 'mine', 'remote']);
  assert.equal(
    ['cloned', 'local', 'remote'].map((name) => read(home, `${name}/VERSION`)),
    ['tagged', 'packed', 'packed'],
  );
  assert.not(existsSync(join(home, '.ansible/roles/cloned/.git')));
});

test('a wrong requirement is named with its line, and --ignore-errors goes on after a failure', async () => {
  const home = folderWith({ 'r.yml': '- acme.web\n- {src: acme.web, name: ../up}\n' });
  const server = await startGalaxy({ roles });
  const { status, stderr } = await galaxy(home, 'install -r r.yml', server);
  assert.is(status, 1);
  assert.match(stderr, /'\.\.\/up' cannot be the name of a role[^]*r\.yml:2/);
  const lenient = await galaxy(home, 'install -i -n acme.nothing acme.base', server);
  assert.equal([lenient.status, readdirSync(join(home, '.ansible/roles'))], [0, ['acme.base']]);
});

test('init makes a role, and remove takes away only roles', async () => {
  const home = folderWith({ 'r/notes/todo.txt': '' });
  assert.is((await galaxy(home, 'role init --init-path r web')).status, 0);
  assert.match((await galaxy(home, 'role init --init-path r web')).stderr, 'already exists');
  assert.is((await galaxy(home, 'role remove -p r web notes')).stdout, '- successfully removed web\n- notes is not installed, skipping.\n');
  assert.equal(readdirSync(join(home, 'r')), ['notes']);
});

async function installArchive(entries) {
  const home = folderWith({ 'role.tgz': tarball([['r/meta/main.yml', ''], ...entries]), 'roles/web/old': '' });
  const session = new Session(undefined, {});
  const error = await unpack(session, join(home, 'role.tgz'), 'role.tgz', 'role')
    .then((tree) => place(subtree(tree, 'r'), join(home, 'roles/web'), 'role'))
    .catch((thrown) => thrown);
  session.close();
  return { home, error, role: join(home, 'roles/web') };
}

for (const [name, entries] of Object.entries({
  'a path that climbs': [['r/../../escaped', 'x']],
  'an absolute link': [['r/link', link('/')]],
  'a link that climbs': [
    ['r/link', link('../other')],
    ['r/link/escaped', 'x'],
  ],
  'a file in the place of a link': [
    ['r/link', link('meta')],
    ['r/link', 'x'],
  ],
  'a hard link that climbs': [['r/hard', { type: 'Link', linkpath: '../../role.tgz' }]],
  'a device': [['r/null', { type: 'CharacterDevice' }]],
})) {
  test(`an archive with ${name} is refused, and the installed role stays`, async () => {
    const { home, error } = await installArchive(entries);
    assert.instance(error, Error);
    assert.equal(readdirSync(home, { recursive: true, encoding: 'utf8' }).sort(), ['role.tgz', 'roles', 'roles/web', 'roles/web/old']);
  });
}

test('links inside a role are kept, and cannot be chained to leave it', async () => {
  const { role, error } = await installArchive([
    ['r/vars/main.yml', link('../meta/main.yml')],
    ['r/self', link('.')],
    ['r/up', link('self/..')],
    ['r/run', { mode: 0o4777, uid: 7 }],
  ]);
  assert.is(error, undefined);
  assert.equal(
    ['vars/main.yml', 'up'].map((path) => readlinkSync(join(role, path))),
    ['../meta/main.yml', '.'],
  );
  assert.equal([statSync(join(role, 'run')).mode & 0o7777, statSync(join(role, 'run')).uid], [0o755, process.getuid()]);
});

test.run();
