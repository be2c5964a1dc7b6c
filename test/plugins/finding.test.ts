import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadConfig } from '../../src/config/config.ts';
import { catalog } from '../../src/plugins/catalog.generated.js';
import { Registry } from '../../src/plugins/registry.ts';
import { folderWith } from '../support/playbook.ts';

const PROGRAM = '#!/bin/sh\necho {}\n';
const TOOLS = 'collections/ansible_collections/acme/tools';
const RUNTIME = `
plugin_routing:
  modules:
    old: {redirect: acme.tools.new}
    tired: {redirect: acme.tools.new, deprecation: {warning_text: Use new.}}
    gone: {tombstone: {warning_text: Do without.}}
    round: {redirect: acme.tools.about}
    about: {redirect: acme.tools.round}
    elsewhere: {redirect: other.place.thing}
    facts: {action_plugin: acme.tools.device}
action_groups:
  some: [tired, gone, ansible.builtin.ping, {metadata: {extend_group: [more, absent.collection.group]}}]
  more: [facts, {metadata: {extend_group: some}}]
  odd: [{metadata: {colour: red}}]
`;
const COLLECTION = {
  [`${TOOLS}/meta/runtime.yml`]: RUNTIME,
  ...Object.fromEntries(['new', 'user', 'facts', 'deep/down'].map((name) => [`${TOOLS}/plugins/modules/${name}.sh`, PROGRAM])),
  [`${TOOLS}/plugins/action/device.py`]: '',
  [`${TOOLS}/roles/web/tasks/main.yml`]: '',
  [`${TOOLS}/playbooks/sub/site.yml`]: '',
};

function open(files, env = {}) {
  const cwd = folderWith(files);
  const warnings = [];
  const config = loadConfig({ cwd, env: { HOME: cwd, ...env } });
  const registry = new Registry({ config, warn: ({ message }) => warnings.push(message), message() {} });
  registry.addDirectory(cwd, 'playbook');
  const where = (kind, name, collections?) => {
    const found = registry.locate(kind, name, collections);
    return found && (found.file?.slice(cwd.length + 1) ?? found.fullName);
  };
  return { registry, cwd, warnings, where };
}

test("a project's module wins over a bundled one, except under the builtin name", () => {
  const { where } = open({ 'library/ping': PROGRAM, 'library/_older.py': '', 'library/notes.md': '', 'library/ping.test.ts': '' });
  const names = ['ping', 'ansible.legacy.ping', 'ansible.builtin.ping', 'older', 'notes', 'ping.test'];
  const expected = ['library/ping', 'library/ping', 'ansible.builtin.ping', 'library/_older.py', undefined, undefined];
  assert.equal(
    names.map((name) => where('task', name)),
    expected,
  );
});

test('the playbook comes before its roles, and those before configured folders', () => {
  const files = ['library/a', 'role/library/a', 'role/library/b', 'extra/b', 'extra/one/two/c', 'role/library/ping'];
  const { registry, cwd, where } = open(Object.fromEntries(files.map((file) => [file, PROGRAM])), { ANSIBLE_LIBRARY: 'extra' });
  assert.equal([where('task', 'b'), where('task', 'ping')], ['extra/b', 'ansible.builtin.ping']);
  registry.addDirectory(join(cwd, 'role'), 'role');
  assert.equal(
    ['a', 'b', 'c', 'ping'].map((name) => where('task', name)),
    [files[0], files[2], files[4], files[5]],
  );
});

test('a port runs in place of its original, and of no other file', () => {
  const { ports } = catalog.find(({ names }) => names[0] === 'yedit');
  ports.push(createHash('sha256').update('original').digest('hex'));
  assert.is(open({ 'library/yedit.py': 'original' }).where('task', 'yedit'), 'tsible.openshift.yedit');
  assert.is(open({ 'library/yedit.py': 'changed' }).where('task', 'yedit'), 'library/yedit.py');
  ports.pop();
});

test('collections are searched by full name and by the collections keyword', () => {
  const { where } = open({ ...COLLECTION, 'collections/ansible_collections/ansible/posix/plugins/modules/sysctl.py': '' });
  assert.is(where('task', 'acme.tools.deep.down'), `${TOOLS}/plugins/modules/deep/down.sh`);
  assert.is(where('task', 'user', ['acme.tools']), `${TOOLS}/plugins/modules/user.sh`);
  assert.is(where('task', 'user', ['ansible.builtin', 'acme.tools']), 'ansible.builtin.user');
  assert.is(where('task', 'copy', ['acme.tools']), 'ansible.builtin.copy');
  assert.is(where('task', 'ansible.posix.sysctl'), 'ansible.posix.sysctl');
  assert.is(where('task', 'new'), undefined);
});

test('redirects are followed, and what is deprecated or removed says so', () => {
  const { registry, warnings } = open(COLLECTION);
  assert.is(registry.locate('task', 'acme.tools.old').fullName, 'acme.tools.new');
  assert.is(registry.locate('task', 'acme.tools.facts').runBy, 'acme.tools.device');
  assert.equal(warnings, []);
  registry.locate('task', 'acme.tools.tired');
  assert.match(warnings.join(), /tired.*deprecated. Use new/);
  assert.throws(() => registry.hasModule('acme.tools.gone', []), /removed. Do without/);
  assert.throws(() => registry.hasModule('acme.tools.round', []), /loop/);
  assert.match(registry.explainMissingModule('acme.tools.elsewhere', []), 'collection install other.place');
});

test('action groups hold their members and those of the groups that they extend', () => {
  const { registry, warnings } = open(COLLECTION);
  const modules = ['acme.tools.new', 'acme.tools.facts', 'ansible.builtin.ping', 'acme.tools.user'];
  assert.equal(
    modules.map((name) => registry.defaultsApply('group/acme.tools.some', name)),
    [true, true, true, false],
  );
  assert.equal(warnings, []);
  registry.checkDefaultsKey('group/acme.tools.odd');
  assert.match(warnings.join(), 'unexpected keys: colour');
  assert.throws(() => registry.checkDefaultsKey('group/acme.tools.none'), /could not resolve the module_defaults group/);
  assert.throws(() => registry.checkDefaultsKey('pong'), /Could not resolve action ansible.legacy.pong/);
});

test('roles and playbooks are found in collections', () => {
  const { registry, cwd } = open(COLLECTION);
  const role = { name: 'web', path: join(cwd, TOOLS, 'roles/web'), collection: 'acme.tools' };
  assert.equal([registry.findCollectionRole('acme.tools.web', []), registry.findCollectionRole('web', ['acme.tools'])], [role, role]);
  assert.is(registry.findCollectionRole('web', []), undefined);
  assert.is(registry.findCollectionPlaybook('acme.tools.sub.site'), join(cwd, TOOLS, 'playbooks/sub/site.yml'));
  assert.is(registry.collectionOf(join(cwd, TOOLS, 'playbooks')), 'acme.tools');
});

test("a Python file's filters are known without Python, and take no other name with them", () => {
  const table = (body) => `def f(x):\n    return {'default': x}\n\nclass FilterModule:\n    def filters(self):\n        ${body}\n`;
  const { registry } = open({
    'filter_plugins/plain.py': table("'''Say 'bool': f.'''\n        return {\n 'mine': f,  # 'list': f\n \"upper\": self.g}"),
    'filter_plugins/made.py': table('return dict(built=self.built)'),
  });
  const needs = (name) => registry.needsPython('filter', name);
  assert.equal(['mine', 'upper', 'built'].map(needs), [true, true, true]);
  assert.equal(['default', 'bool', 'list', 'ansible.builtin.upper', 'unheard_of'].map(needs), [false, false, false, false, false]);
});

test.run();
