import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, ROOT, runCommand } from '../../support/playbook.ts';
import { eventually } from '../../support/processes.ts';

const cwd = folderWith({
  'slow.yml': '- hosts: a\n  gather_facts: false\n  tasks:\n    - {nap: , timeout: 1}',
  'counted.yml': '- hosts: a\n  gather_facts: false\n  tasks: [{counted: }, {counted: }]',
  'noted.yml': `- hosts: a
  gather_facts: false
  tasks: [ping: , ping: , shell: 'printf 1 >t', ping: , file: path=t state=absent, debug: {msg: "{{ 'a' | noted }}"}]`,
  'filter_plugins/noted.py': `class FilterModule:
    def filters(self):
        return {'noted': lambda text: open('notes', 'a').write(text)}`,
  'action_plugins/counted.py': `from ansible.plugins.action import ActionBase
with open('loads', 'a') as log:
    log.write('loaded;')
calls = []
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        calls.append(1)
        return {'calls': len(calls)}`,
  'action_plugins/nap.py': `import time
from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        time.sleep(600)`,
});
const temporary = folderWith();
cpSync(join(ROOT, 'fixtures/plugins/python'), cwd, { recursive: true });
const play = (...args) => runCommand('tsible-playbook', ['-i', 'hosts.yml', ...args], { cwd, env: { TMPDIR: temporary } });

test('Python plugins of every kind give what they give under Ansible', async () => {
  const { status, output } = play('site.yml', '-v', '-e', `out=${cwd}`);
  assert.is(status, 0, output);
  assert.is(output.match(/ok=11 +changed=3 .*ignored=3/g).length, 2, output);
  assert.match(output, /'crash' failed: .*\nOrigin: .*shapes\.py:12/);
  assert.match(output, "Running the action plugin 'stamp' through Python.");
  await eventually(() => !readdirSync(temporary).some((name) => name.startsWith('tsible-')), 'a temporary folder is left');
});

test('an action plugin is loaded once, and each call starts from a fresh copy', () => {
  const { output, read } = play('counted.yml', '-v');
  assert.equal(output.match(/"calls": \d+/g), ['"calls": 1', '"calls": 1'], output);
  assert.is(read('loads'), 'loaded;');
});

test('a filter is called once, in the turn of its task', () => {
  const { output, read } = play('noted.yml');
  assert.is(read('notes'), 'a', output);
});

test('an action plugin is stopped by a timeout', () => {
  const { status, output } = play('slow.yml');
  assert.is(status, 2, output);
  assert.match(output, 'timedout');
});

test.run();
