import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runPlaybook, runTasks } from '../support/playbook.ts';

const statuses = ({ stdout }) => [...stdout.matchAll(/^(ok|changed|skipping|failed): \[a\]/gm)].map(([, status]) => status);

test('an item sees what the item before it changed', () => {
  const run = runTasks('- lineinfile: path=f regexp=^k= line=k={{ item }}\n  loop: [1, 2, 1, 1]\n  changed_when: false', {
    files: { f: 'k=1\n' },
  });
  assert.is(run.status, 0);
  assert.is(run.read('f'), 'k=1\n');
  assert.equal(statuses(runTasks('- lineinfile: path=f regexp=^k= line=k={{ item }}\n  loop: [1, 2, 1, 1]', { files: { f: 'k=1\n' } })), [
    'ok',
    'changed',
    'changed',
    'ok',
  ]);
});

test('an item sees the result of the item before it', () => {
  const run = runTasks(
    '- stat: path={{ item }}\n  loop: [none, hosts, tasks.yml]\n  register: r\n  when: not (r.stat.exists | default(false))',
  );
  assert.equal(statuses(run), ['ok', 'ok', 'skipping']);
});

test('a lookup with effects runs once for each item', () => {
  const run = runTasks(`- copy: dest=f{{ item }} content="{{ lookup('pipe', 'echo ' ~ item ~ ' | tee -a calls') }}"\n  loop: [1, 2, 3]`);
  assert.is(run.read('calls'), '1\n2\n3\n');
});

test('a loop that adds to a list does not hold every stage of it', () => {
  const tasks = `- set_fact: {all: "{{ all | default([]) + [item] }}"}\n  loop: "{{ range(8000) }}"\n- debug: msg="sum {{ all | sum }}"`;
  assert.match(runTasks(tasks, { env: { NODE_OPTIONS: '--max-old-space-size=128' } }).output, 'sum 31996000');
});

test('hosts that delegate edits to one file lose no line', () => {
  const site =
    '- hosts: all\n  gather_facts: false\n  tasks:\n  - lineinfile: path=shared line={{ inventory_hostname }} create=yes\n    delegate_to: localhost';
  const run = runPlaybook({ 'site.yml': site, hosts: 'h[1:100]\n' });
  assert.is(new Set(run.read('shared').trim().split('\n')).size, 100);
});

test.run();
