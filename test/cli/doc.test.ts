import { chmodSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { folderWith, runCommand } from '../support/playbook.ts';
import { filesIn } from '../support/tutorial.ts';

const tutorial = folderWith(filesIn('plugins.md'));
const doc = (line, cwd = tutorial) => runCommand('tsible-doc', line.split(' '), { cwd });

test("each kind is listed, with the project's own", () => {
  const expected = {
    module: ['motd', 'ansible.builtin.copy'],
    filter: ['slug'],
    test: ['privileged'],
    lookup: ['digest'],
    inventory: ['rack', 'ansible.builtin.ini'],
    callback: ['tally', 'ansible.builtin.junit'],
  };
  for (const [type, names] of Object.entries(expected)) {
    const listed = JSON.parse(doc(`-l --json -t ${type}`).stdout);
    for (const name of names) assert.ok(listed[name], `${type} ${name}`);
  }
});

test("a schema is shown as text, as Ansible's JSON and as a task", () => {
  assert.match(doc('motd').stdout, '  path (path)\n      Where it is kept. Default: `/etc/motd`. Also named `dest`.\n');
  const { licence } = JSON.parse(doc(`-M ${tutorial}/library --json licence`, folderWith()).stdout);
  assert.equal(licence.doc.options.key, { description: ['The licence key.'], type: 'str', required: true, no_log: true });
  assert.equal(parse(doc('-s motd').stdout), [{ name: 'Set the message of the day', motd: { text: null } }]);
});

test('a name that is not found gets a hint', () => {
  assert.match(doc('cpy').stderr, "Did you mean 'copy'?");
  const { status, stderr } = doc('slug');
  assert.equal([status, stderr], [1, "[ERROR]: The module 'slug' was not found. Try -t filter.\n"]);
});

test('a broken plugin is a warning in a list, and Python modules are named', () => {
  const run = doc(
    '-l',
    folderWith({ 'library/bad.ts': 'export default {', 'library/old.py': 'DOCUMENTATION = """\nshort_description: Old\n"""' }),
  );
  assert.match(run.stderr, 'bad.ts:1');
  assert.match(run.stdout, /^old +Old$/m);
});

test('code in a folder that anyone may write to is not run unasked', () => {
  const cwd = folderWith(filesIn('plugins.md'));
  chmodSync(cwd, 0o777);
  assert.is(doc('motd', cwd).status, 1);
});

test('--new-module overwrites nothing, and takes only names that a task can use', () => {
  const cwd = folderWith({ 'library/kept.test.mjs': 'mine' });
  for (const name of ['kept', '../up', 'copy', 'when']) assert.is(doc(`--new-module ${name}`, cwd).status, 5, name);
  const made = doc('--new-module hello', cwd);
  assert.is(made.read('library/kept.test.mjs'), 'mine');
  const tried = runCommand('tsible', /^Try it: +tsible (.*)/m.exec(made.stdout)[1].split(' '), { cwd });
  assert.match(tried.stdout, /^\+Hello$/m);
});

test.run();
