import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { isRestrictedFact } from '../../src/variables/facts.ts';
import { runTasks } from '../support/playbook.ts';

const FROM_HOST = '- command: cat payload\n  register: r\n';
const files = { payload: "lookup('pipe', 'touch owned') == ''", 'use.yml': '- debug: var={{ item }}' };
const USES = {
  when: '- debug:\n  when: "{{ r.stdout }}"',
  'a rendered condition': '- debug:\n  when: "1 == 1 and {{ r.stdout }}"',
  'debug var': '- debug: var={{ r.stdout }}',
  'assert over a list': '- assert:\n    that: "{{ r.stdout_lines }}"',
  'a loop item': '- debug: var={{ item }}\n  with_items: "{{ r.stdout_lines }}"',
  "an include's item": '- include_tasks: use.yml\n  loop: "{{ r.stdout_lines }}"',
  set_fact: '- set_fact: c={{ r.stdout }}\n- debug:\n  when: "{{ c }}"',
  hostvars: '- debug:\n  when: "{{ hostvars.a.r.stdout }}"',
  'a lookup': `- debug:\n  when: "{{ lookup('file', 'payload') }}"`,
  'templated args': `- debug:\n  args: "{{ {'var': r.stdout} }}"`,
};

for (const [name, use] of Object.entries(USES)) {
  test(`text from a host is not evaluated through ${name}`, () => {
    const run = runTasks(FROM_HOST + use, { files });
    assert.match(run.output, 'untrusted');
    assert.not(existsSync(join(run.folder, 'owned')));
  });
}

test("the author's own text is evaluated through the same routes", () => {
  const run = runTasks(
    `
- set_fact: {conditions: ["1 < 2"]}
- assert: {that: "{{ conditions }}"}
- include_tasks: use.yml
  loop: [inventory_hostname]`,
    { files },
  );
  assert.is(run.status, 0, run.output);
  assert.match(run.stdout, '"inventory_hostname": "a"');
});

test('facts cannot say how a host is reached', () => {
  for (const name of [
    'ansible_host',
    'ansible_connection',
    'ansible_ssh_common_args',
    'ansible_become_exe',
    'ansible_python_interpreter',
    'ansible_ssh_host_key_checking',
  ]) {
    assert.ok(isRestrictedFact(name), name);
  }
  for (const name of ['ansible_hostname', 'ansible_user_id', 'ansible_local', 'ansible_ssh_host_key_rsa_public', 'ansible_docker_gwbridge'])
    assert.not(isRestrictedFact(name), name);
});

test('no_log hides arguments, items, retries and errors at any verbosity', () => {
  const run = runTasks(
    `
- shell: echo {{ item }}; false
  loop: "{{ [secret] }}"
  retries: 1
  delay: 0
  no_log: true
  ignore_errors: true
- debug: msg={{ secret | int(base=secret) | nofilter }}
  no_log: true`,
    { args: ['-vvvvv', '-e', 'secret=hush-1234'] },
  );
  assert.is(run.status, 2);
  assert.not.match(run.output, 'hush-1234');
});

test.run();
