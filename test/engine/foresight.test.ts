import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, ROOT, runPlaybook, runTasks } from '../support/playbook.ts';

/** Enough quiet tasks that those after them are looked at together. */
const QUIET = '- stat: path=none\n'.repeat(6);
const statuses = ({ stdout }) => Array.from(stdout.matchAll(/^(ok|changed|skipping|failed|fatal): /gm), ([, status]) => status).slice(6);

/** Runs tasks with a `stat` program that notes its arguments. */
function withLooks(tasks) {
  const bin = folderWith({ stat: '#!/bin/sh\n(shift 2; echo "$*" >>looks)\nPATH=/usr/bin:/bin exec stat "$@"\n' });
  const run = runTasks(QUIET + tasks, { files: { looks: '', a: '', b: '', c: '' }, env: { PATH: `${bin}:${process.env.PATH}` } });
  const lines = run.read('looks').split('\n').filter(Boolean);
  return { ...run, looks: lines.map((line) => [...new Set(line.split(' '))].join(' ')) };
}

test('tasks that change nothing share one look', () => {
  const run = withLooks('- command: "true"\n- file: path=a\n- debug:\n- fail:\n  when: false\n- file: path={{ item }}\n  loop: [b, c]');
  assert.equal(statuses(run), ['changed', 'ok', 'ok', 'skipping', 'ok', 'ok']);
  assert.equal(run.looks, ['./a ./b ./c']);
});

test('nothing behind a guard is touched', () => {
  for (const guard of ['fail:', 'assert: {that: false}', 'command: "false"', 'meta: end_play']) {
    assert.equal(withLooks(`- file: path=a\n- ${guard}\n- file: path=b`).looks, ['./a'], guard);
  }
});

test('a task sees what the task before it changed', () => {
  const run = runTasks(`${QUIET}- file: path=f state=absent\n  changed_when: false\n- copy: dest=f content=x`, { files: { f: 'x' } });
  assert.equal(statuses(run), ['ok', 'changed']);
  assert.is(run.read('f'), 'x');
});

test('a task sees what a lookup has changed, and the lookup runs once', () => {
  const run = runTasks(`${QUIET}- template: src=t.j2 dest=same\n- copy: dest=f content=x`, {
    files: { f: 'x', same: 'same', 't.j2': "same{{ lookup('pipe', 'printf y >>f; printf . >>calls') }}" },
  });
  assert.equal([statuses(run), run.read('calls')], [['ok', 'changed'], '.']);
});

test('a result is not read before it is registered', () => {
  for (const name of ['r', 'vars.r', 'hostvars.a.r', 'through', "lookup('vars', 'r')"]) {
    const tasks = `- stat: path=none\n  register: r\n- command: "true"\n- stat: path=hosts\n  register: r
- ping:\n  when: ${name}.stat.exists\n  vars: {through: "{{ r }}"}`;
    assert.equal(statuses(runTasks(QUIET + tasks)), ['ok', 'changed', 'ok', 'ok'], name);
  }
  const templates = { 't.j2': '{% include "inner.j2" %}', 'inner.j2': '{{ fresh is defined }}', out: 'False' };
  for (const task of ['template: src=t.j2 dest=out', `copy: {dest: out, content: "{{ lookup('template', 't.j2') | string }}"}`]) {
    assert.is(runTasks(`${QUIET}- command: "true"\n- ping:\n  register: fresh\n- ${task}`, { files: templates }).read('out'), 'True', task);
  }
  const listed = `- ping:\n  register: fresh\n- ping:\n  when: query('varnames', '^fresh$') | length > 0`;
  assert.equal(statuses(runTasks(QUIET + listed)), ['ok', 'ok']);
});

test('a look that is thrown away gives no warning', () => {
  const tasks = `- copy: dest=later content=x\n- debug: msg="{{ lookup('file', 'later', errors='warn') }}"`;
  const { output } = runTasks(QUIET + tasks);
  assert.match(output, '"msg": "x"');
  assert.not.match(output, 'WARNING');
});

test('a look that hangs on what an earlier task mends is given up', () => {
  const bin = folderWith({ stat: '#!/bin/sh\ncase $* in *./b*) [ -e mended ] || sleep 600; esac\nPATH=/usr/bin:/bin exec stat "$@"\n' });
  const tasks = '- copy: dest=mended content=x\n- file: path=b';
  const run = runTasks(QUIET + tasks, { files: { b: '' }, env: { PATH: `${bin}:${process.env.PATH}` } });
  assert.equal(statuses(run), ['changed', 'ok'], run.output);
});

test('another user is not tried before its turn', () => {
  const bin = folderWith({ sudo: '#!/bin/sh\necho tried >>tries; exit 1\n' });
  const tasks = '- file: path=none state=file\n- ping:\n  become: true\n  become_user: app';
  const run = runTasks(QUIET + tasks, { files: { tries: '' }, env: { PATH: `${bin}:${process.env.PATH}` } });
  assert.equal([statuses(run), run.read('tries')], [['fatal'], '']);
});

test('the items of a loop are reported under the name that the task has in its turn', () => {
  const tasks = '- command: "true"\n- ping:\n- name: Sum {{ 1 + 1 }}\n  ping:\n  changed_when: true\n  loop: [a]';
  const { stdout } = runTasks(QUIET + tasks, { env: { ANSIBLE_DISPLAY_OK_HOSTS: 'no' } });
  assert.match(stdout, /TASK \[Sum 2\] \*+\nchanged: \[a\] => \(item=a\)\n\nPLAY RECAP/);
});

const STOPPED = '- command: "true"\n- ping:\n- file: path=none state=file\n';

test('the keywords of a task that is never reached run no lookup', () => {
  for (const keyword of ['no_log', 'check_mode']) {
    const tasks = `- ping:\n  ${keyword}: "{{ lookup('pipe', 'printf . >>calls; echo no') }}"`;
    assert.is(runTasks(QUIET + STOPPED + tasks, { files: { calls: '' } }).read('calls'), '', keyword);
  }
});

test('a pipe is not read before its turn', () => {
  const run = runTasks(`${QUIET}- command: mkfifo p\n- file: path=p state=absent\n- lineinfile: path=p line=x create=yes`);
  assert.is(run.read('p'), 'x\n');
  assert.equal(statuses(runTasks(`${QUIET}- command: "true"\n- ping:\n- slurp: src=/dev/null`)), ['changed', 'ok', 'ok']);
});

test('nothing is downloaded or refreshed for a task that is never reached', async () => {
  const requests = [];
  const server = createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const noting = '#!/bin/sh\necho "$0" >>calls\n';
  const tasks = [
    `authorized_key: {user: root, path: keys, key: "${url}/key"}`,
    `apt: {deb: "${url}/a.deb"}`,
    `deb822_repository: {name: a, uris: a, suites: a, signed_by: "${url}/a.gpg"}`,
    'dnf: {update_cache: true}',
    'package: {name: a, state: latest, use: zypper}',
  ];
  const site = `- hosts: all\n  gather_facts: false\n  tasks: [import_tasks: tasks.yml]`;
  const all = QUIET + STOPPED + tasks.map((one) => `- ${one}\n`).join('');
  const cwd = folderWith({ 'site.yml': site, 'tasks.yml': all, calls: '', 'bin/dnf': noting, 'bin/zypper': noting });
  const args = [join(ROOT, 'bin/tsible-playbook'), '--check', '-c', 'local', '-i', 'a,', 'site.yml'];
  const [status] = await once(
    spawn(process.execPath, args, { cwd, env: { HOME: cwd, PATH: `${cwd}/bin:/usr/bin:/bin` }, stdio: 'ignore' }),
    'exit',
  );
  server.close();
  assert.equal([status, requests, readFileSync(join(cwd, 'calls'), 'utf8')], [2, [], '']);
});

test('a slow look is not repeated for each task before it', () => {
  const bin = folderWith({ md5sum: '#!/bin/sh\nprintf . >>calls; sleep 2.2\n' });
  const tasks = `- command: "true"\n${'- ping:\n'.repeat(4)}- stat: path=hosts checksum_algorithm=md5`;
  const run = runTasks(QUIET + tasks, { files: { calls: '' }, env: { PATH: `${bin}:${process.env.PATH}` } });
  assert.match(run.read('calls'), /^\.\.?$/);
});

const path = fc.constantFrom('a', 'b', '{{ item | default("a") }}').map((name) => `{{ inventory_hostname }}-${name}`);
const action = fc.oneof(
  { weight: 5, arbitrary: path.map((dest) => ({ copy: { dest, content: 'k=1\n' } })) },
  { weight: 3, arbitrary: path.map((one) => ({ slurp: { src: one }, ignore_errors: true })) },
  path.map((one) => ({ lineinfile: { path: one, regexp: '^k=', line: 'k={{ 2 if r.changed | default(false) else 1 }}', create: true } })),
  path.map((one) => ({ file: { path: one, state: 'absent' } })),
  path.map((one) => ({ shell: `echo k=3 >${one}` })),
  fc.constantFrom({ debug: { var: 'r.changed' } }, { set_fact: { r: { changed: true } } }, { meta: 'flush_handlers' }),
);
const keywords = fc.record(
  {
    register: fc.constant('r'),
    when: fc.constantFrom('r is defined', 'not r.changed | default(false)', 'inventory_hostname == "x"'),
    loop: fc.constant(['a', 'b']),
    notify: fc.constant('Handler'),
    check_mode: fc.constant(true),
  },
  { requiredKeys: [] },
);
const task = fc.tuple(action, fc.oneof(fc.constant({}), keywords)).map(([one, more]) => (one.meta ? one : { ...one, ...more }));

test('any playbook gives what it gives task by task', () => {
  const files = { hosts: 'x\ny\n', ...Object.fromEntries(['x-a', 'x-b', 'y-a', 'y-b'].map((name) => [name, 'k=1\n'])) };
  for (const tasks of fc.sample(fc.array(task, { minLength: 60, maxLength: 60 }), { numRuns: 4, seed: 9 })) {
    const [together, apart] = [{}, { throttle: 50 }].map((more) => {
      const handlers = [{ name: 'Handler', shell: 'echo k=4 >{{ inventory_hostname }}-b' }];
      const site = JSON.stringify([{ hosts: 'all', gather_facts: false, handlers, tasks, ...more }]);
      const { stdout } = runPlaybook({ ...files, 'site.yml': site });
      assert.match(stdout, 'PLAY RECAP');
      // Hosts may end a task in either order.
      return stdout.split(/^(?=TASK|RUNNING|PLAY)/m).map((part) => part.match(/^(\w+: \[\w+\]|[xy] +:.*|.*"r\.changed".*)/gm)?.toSorted());
    });
    assert.equal(together, apart);
  }
});

test.run();
