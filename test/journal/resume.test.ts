import { appendFileSync, cpSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { encrypt } from '../../src/vault/vault.ts';
import { folderWith, ROOT, runPlaybook } from '../support/playbook.ts';

const play = (tasks, head = '') => `- hosts: all\n  gather_facts: false\n${head}  tasks:\n${tasks.replace(/^(?=.)/gm, '    ')}\n`;
const note = (word) => `shell: echo {{ inventory_hostname }}:${word} >> log`;
const GATE = 'shell: test -e open-{{ inventory_hostname }}';

function project(files) {
  const folder = folderWith({ hosts: 'a\nb\n', log: '', ...files });
  const run = (...args) => {
    writeFileSync(join(folder, 'log'), '');
    const result = runPlaybook({}, { folder, args: ['-f1', ...args], env: { XDG_STATE_HOME: join(folder, 'state') } });
    return { ...result, log: result.read('log').trim().replaceAll('\n', ' ') };
  };
  const write = (name, text = '') => writeFileSync(join(folder, name), text);
  const edit = (name, from, to) => write(name, readFileSync(join(folder, name), 'utf8').replace(from, to));
  return { folder, write, edit, record: (...args) => run('--journal', 'j', ...args), resume: (...args) => run('--resume', 'j', ...args) };
}

test('a host goes on with its variables, groups, added hosts and handlers, and nothing is repeated', () => {
  const { record, resume, write } = project({
    'open-b': '',
    'more.yml': 'greeting: "old {{ n }}"',
    'site.yml':
      play(
        `
- shell: echo {{ inventory_hostname }}:first >> log; echo $$
  register: first
  notify: restart
- set_fact: {n: "{{ 1000000 | random }}", half: 0.5, day: 2020-02-03}
- copy: {content: "{{ first.stdout }} {{ n }}", dest: "kept-{{ inventory_hostname }}"}
- include_vars: more.yml
- group_by: key=picked
- add_host: {name: c, groups: picked, n: 0, ansible_connection: local}
- block: [{fail: {}}]
  rescue: [{${note('rescue').replace(': ', ': "')}"}]
- block:
    - ${GATE}
  always:
    - ${note('always')}
- ${note('once')}
  run_once: true
- assert:
    that:
      - lookup('file', 'kept-' ~ inventory_hostname) == first.stdout ~ ' ' ~ n
      - half is float and day.year == 2020 and greeting == expected ~ ' ' ~ n
      - ansible_failed_result.failed`,
        `  handlers:\n    - name: restart\n      ${note('handler')}\n`,
      ) + `- hosts: picked\n  gather_facts: false\n  tasks:\n    - ${note('last')}\n`,
  });
  const first = record('-e', 'expected=old');
  assert.is(first.log, 'a:first b:first a:rescue b:rescue a:always b:always b:once b:handler b:last c:last', first.output);
  assert.is(resume().log, 'a:always');
  write('open-a');
  write('more.yml', 'greeting: "new {{ n }}"');
  const last = resume('-e', 'expected=new');
  assert.is(last.log, 'a:always a:handler a:last', last.output);
  assert.is(last.status, 0);
  assert.not.match(last.stdout, /TASK \[set_fact\]|: \[b\]/);
});

test('after kill -9 in a loop in an include under serial, with a torn last line', () => {
  const { record, resume, folder } = project({
    hosts: 'a\nb\nc\n',
    'inner.yml': `
- shell: |
    if [ {{ inventory_hostname }}{{ outer }}{{ item }} = by2 ] && mkdir killed; then kill -9 "$(cat pid)"; exit 1; fi
    echo {{ inventory_hostname }}{{ outer }}{{ item }} >> log
  loop: [1, 2]`,
    'site.yml': play(
      `
- include_tasks: inner.yml
  loop: [x, y]
  loop_control: {loop_var: outer}`,
      `  serial: 1\n`,
    ),
    'inventory.sh': '#!/bin/sh\necho $PPID > pid; echo {}',
  });
  const killed = record('-i', 'inventory.sh');
  assert.is(killed.status, null, killed.output);
  assert.is(killed.log, 'ax1 ax2 ay1 ay2 bx1 bx2 by1');
  appendFileSync(join(folder, 'j'), 'AAAAhalf');
  const resumed = resume('-i', 'inventory.sh');
  assert.is(resumed.log, 'by2 cx1 cx2 cy1 cy2', resumed.output);
  const again = resume('-i', 'inventory.sh');
  assert.equal([again.status, again.log], [0, '']);
});

test('the failed task may be edited, and earlier ones may not', () => {
  const { record, resume, edit } = project({
    'site.yml': play(`
- ${note('one')}
- name: Mend me
  shell: test {{ inventory_hostname }}{{ item }} != a2 && echo {{ inventory_hostname }}:{{ item }} >> log
  loop: [1, 2, 3]
- ${note('three')}`),
  });
  assert.is(record().log, 'a:one b:one a:1 a:3 b:1 b:2 b:3 b:three');
  edit('site.yml', '!= a2', '!= a4');
  // Only b has finished this one, and a must not be touched before that is noticed.
  edit('site.yml', ':three', ':changed');
  const refused = resume();
  assert.equal([refused.status, refused.log], [1, '']);
  assert.match(refused.stderr, /earlier tasks have changed: b had finished 'shell' \(site.yml:9\)/);
  edit('site.yml', ':changed', ':three');
  assert.match(resume('--limit', 'a').stderr, "--limit was not given in the recorded run, and is 'a' now");
  const resumed = resume();
  assert.is(resumed.log, 'a:2 a:three', resumed.output);
  assert.match(resumed.stderr, "'Mend me' has been edited");
  edit('site.yml', /.*:three.*/, '');
  assert.match(resume().stderr, 'which it no longer comes to');
});

test('a missing include, a failed handler and a forgiven failure, under free and with cached facts', () => {
  const { record, resume, write, edit } = project({
    'ansible.cfg': '[defaults]\ngathering = smart\nfact_caching = jsonfile\nfact_caching_connection = cache\n',
    'inner.yml': `- ${note('inner')}\n  notify: [one, two]`,
    'open-b': '',
    'site.yml':
      play(`
- shell: echo forgiven >> log; false
  when: inventory_hostname == 'a'
- meta: clear_host_errors`).replace('gather_facts: false', "gather_subset: ['!all', '!min']") +
      play(
        '- include_tasks: iner.yml',
        `  strategy: free\n  handlers:\n    - name: one\n      ${note('one')}\n    - name: two\n      ${GATE}\n`,
      ).replace('tasks:\n', `tasks:\n    - ${note('before')}\n`),
  });
  assert.is(record().log, 'forgiven a:before b:before');
  edit('site.yml', 'iner', 'inner');
  const second = resume();
  assert.equal([second.status, second.log], [2, 'a:inner b:inner a:one b:one'], second.output);
  write('open-a');
  const third = resume();
  assert.equal([third.status, third.log], [0, ''], third.output);
  assert.match(third.stdout, /RUNNING HANDLER \[two\] \*+\nchanged: \[a\]/);
});

test('secrets survive, are not in the clear, and stay masked', () => {
  const { record, resume, write, folder } = project({
    hosts: 'a\n',
    pass: 'pw',
    'group_vars/all.yml': encrypt('token: vaulted-token', { id: 'default', password: Buffer.from('pw') }),
    'site.yml': play(`
- command: echo {{ token }} unlogged-text {{ lookup('password', '/dev/null chars=ascii_lowercase length=30') }}
  register: r
  no_log: true
- ${GATE}
- shell: echo {{ r.stdout }} | tee log; false`),
  });
  record('--vault-password-file', 'pass');
  const journal = readFileSync(join(folder, 'j'), 'utf8');
  assert.not.match(journal + Buffer.from(journal.split('\n').slice(1).join(''), 'base64').toString(), /vaulted-token|unlogged-text/);
  for (const file of ['j', 'state/tsible/journal.key']) assert.is(statSync(join(folder, file)).mode & 0o777, 0o600);
  write('open-a');
  const resumed = resume('--vault-password-file', 'pass');
  assert.match(resumed.log, /^vaulted-token unlogged-text [a-z]{30}$/);
  assert.match(resumed.stdout, '"stdout": "******** unlogged-text ********"');
});

test('a journal of format 1 is still resumed, and a damaged one or another file is refused', () => {
  const folder = folderWith();
  cpSync(join(ROOT, 'fixtures/journal/version-1'), folder, { recursive: true });
  const run = (...args) => runPlaybook({}, { folder, args, env: { TSIBLE_JOURNAL_KEY_FILE: 'key' } });
  const lines = readFileSync(join(folder, 'run.journal'), 'utf8').split('\n');
  writeFileSync(join(folder, 'damaged'), lines.toSpliced(2, 1).join('\n'));
  assert.match(run('--resume', 'damaged').stderr, /is damaged[^]*damaged:3/);
  assert.match(run('--journal', 'site.yml').stderr, 'is not a journal, so it is not replaced');
  const resumed = run('--resume', 'run.journal', '-e', 'mended=1');
  assert.is(resumed.status, 0, resumed.output);
  assert.equal(
    ['repeated', 'handled'].map((name) => existsSync(join(folder, name))),
    [false, true],
  );
});

test.run();
