import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadConfig } from '../../src/config/config.ts';
import { catalog } from '../../src/plugins/catalog.generated.js';
import { Registry } from '../../src/plugins/registry.ts';
import { folderWith, runTasks } from '../support/playbook.ts';

/** The system's programs, but that each Python only leaves a mark and fails. */
function pathWithoutPython() {
  const trap = '#!/bin/sh\n: > "${0%/*}/sprung"\nexit 1\n';
  const folder = folderWith({ python: trap, python3: trap });
  const names = new Set(readdirSync('/usr/bin').filter((name) => !/python|pypy|ansible/.test(name)));
  for (const name of names) symlinkSync(join('/usr/bin', name), join(folder, name));
  return folder;
}

const PATH = pathWithoutPython();
const PYTHON_FILES = {
  'filter_plugins/own.py': "class FilterModule:\n    def filters(self):\n        return {'own': str}\n",
  'library/own.py': '#!/usr/bin/python\nfrom ansible.module_utils.basic import AnsibleModule\n',
};
const play = (tasks) => runTasks(tasks, { files: PYTHON_FILES, env: { PATH } });

test('every bundled plugin is found, under each of its names, without looking for ansible-core', () => {
  const cwd = folderWith(PYTHON_FILES);
  const registry = new Registry({ config: loadConfig({ cwd, env: { PATH, HOME: cwd } }), warn() {}, message() {} });
  registry.addDirectory(cwd, 'playbook');
  for (const { kind, names, collection } of catalog) {
    for (const name of [...names, `${collection}.${names[0]}`]) assert.ok(registry[kind](name, ['community.general']), name);
  }
  assert.not(existsSync(join(PATH, 'sprung')));
});

test('a run of bundled plugins starts no Python, even beside Python plugins', () => {
  const { status, output, read } = play(`
- copy: {dest: list, content: "{{ [2, 1] | sort | to_json }} {{ absent | default('yes') | bool }}\\n"}
- lineinfile: {path: list, line: "{{ lookup('env', 'HOME') is directory }}"}
- community.general.ini_file: {path: a.ini, section: a, option: b, value: "{{ '10.0.0.1/8' | ansible.utils.ipaddr('network') }}"}
- {shell: cat a.ini >> list, register: done, failed_when: done is not success}
- {stat: {path: "{{ item }}"}, with_items: [list]}
`);
  assert.is(status, 0, output);
  assert.match(read('list'), /^\[1, 2\] True\nTrue\n.*b = 10.0.0.0/s);
  assert.not(existsSync(join(PATH, 'sprung')));
});

for (const [what, task] of [
  ["module 'own'", 'own:'],
  ["filter plugin 'own'", 'debug: {msg: "{{ 1 | own }}"}'],
]) {
  test(`without ansible-core, the ${what} is named before any task runs`, () => {
    const { status, stdout, stderr } = play(`- ping:\n- ${task}`);
    assert.equal([status, stdout], [1, '']);
    assert.match(stderr, new RegExp(`${what}.*own.py.*needs ansible-core.*tasks.yml:2.*pipx install`, 's'));
  });
}

test('a module from before collections whose collection is missing stops the run at once, unless it may be skipped', () => {
  const { status, stdout, stderr } = play('- ping:\n- seboolean:');
  assert.equal([status, stdout], [4, '']);
  assert.match(stderr, 'collection install ansible.posix');
  assert.is(play('- {seboolean: , when: false}').status, 0);
});

test('a Python task that may be skipped is only warned of', () => {
  const { status, stderr } = play('- {own: , when: false}');
  assert.is(status, 0);
  assert.match(stderr, /WARNING.*module 'own'/);
});

test.run();
