import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runPlaybook, runTasks } from '../support/playbook.ts';

const messages = ({ stdout }) => [...stdout.matchAll(/^ {4}"msg": (.*)$/gm)].map(([, json]) => JSON.parse(json));

test('include, with variables after the name, a loop and a template', () => {
  const run = runTasks(
    `
- include: say.yml word=inline
- include: say.yml
  word: key
- include: say.yml word={{ item }}
  with_items: [one, two]
- include: "{{ 'say' }}.yml"
  vars: {word: late}
  static: no`,
    { files: { 'say.yml': '- debug: msg={{ word }}' } },
  );
  assert.equal(messages(run), ['inline', 'key', 'one', 'two', 'late']);
});

test('include of a playbook, sudo and always_run', () => {
  const other =
    '- hosts: all\n  gather_facts: no\n  sudo: no\n  tasks:\n  - command: echo {{ x }}\n    always_run: yes\n    register: r\n  - debug: msg={{ r.stdout }}';
  assert.equal(messages(runPlaybook({ 'site.yml': '- include: other.yml x=ran', 'other.yml': other }, { args: ['--check'] })), ['ran']);
});

test('conditions that are merely true, and loops over text', () => {
  const run = runTasks(`
- debug: msg=text
  when: inventory_hostname
- debug: msg=never
  when: "[]"
- debug: msg=rendered
  when: "{{ 1 + 1 }} == 2"
- debug: msg={{ item }}
  loop: "[{% for n in [1, 2] %}'n{{ n }}',{% endfor %}]"`);
  assert.equal(messages(run), ['text', 'rendered', 'n1', 'n2']);
});

test('a condition on text that set_fact used to make false', () => {
  assert.equal(messages(runTasks('- set_fact: wanted=no\n- debug: msg=wrong\n  when: wanted\n- debug: msg=end')), ['end']);
});

test('tests used as filters', () => {
  assert.equal(messages(runTasks(`- debug: msg="{{ '1.10' | version_compare('1.9', '>') }}"\n  when: inventory_hostname | search('a')`)), [
    true,
  ]);
});

test('allow_broken_conditionals decides where it is set', () => {
  const tasks = '- debug: msg=ran\n  when: inventory_hostname\n';
  assert.is(runTasks(tasks, { env: { ANSIBLE_ALLOW_BROKEN_CONDITIONALS: 'false' } }).status, 2);
  assert.equal(messages(runTasks(`${tasks}  ignore_errors: true`, { env: { ANSIBLE_ALLOW_BROKEN_CONDITIONALS: 'true' } })), ['ran']);
});

test('a failure that the classic dialect would avoid names the setting', () => {
  const tasks = '- assert:\n    that: ports | length == 2\n  vars:\n    ports: "[{{ 1 }}, {{ 2 }}]"';
  assert.match(runTasks(tasks).output, '--dialect classic');
  assert.is(runTasks(tasks, { args: ['--dialect', 'classic'] }).status, 0);
});

test.run();
