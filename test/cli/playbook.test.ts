import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { BIN, folderWith, runIn } from './project.ts';

function project(tasks, files = {}) {
  return folderWith({ ...files, 'site.yml': JSON.stringify([{ hosts: 'all', connection: 'local', gather_facts: false, tasks }]) });
}

const MIXED = [
  { name: 'Speak', debug: { msg: 'hi' } },
  { name: 'Break', fail: { msg: '<b> & \u0007' }, when: 'inventory_hostname == "b"' },
];
const RUN = 'playbook -i a,b site.yml';

function start(folder) {
  return spawn(`${BIN}-playbook`, ['-i', 'a,', 'site.yml'], { cwd: folder, env: { PATH: process.env.PATH, HOME: folder } });
}

test('the json output is one document', () => {
  const { plays, stats } = JSON.parse(runIn(project(MIXED), `ANSIBLE_STDOUT_CALLBACK=ansible.posix.json ${RUN}`).stdout);
  assert.equal(
    plays[0].tasks.map(({ task }) => task.name),
    ['Speak', 'Break'],
  );
  assert.is(plays[0].tasks[1].hosts.b.failed, true);
  assert.equal(stats.b, { ok: 1, changed: 0, failures: 1, ignored: 0, rescued: 0, skipped: 0, unreachable: 0 });
});

test('extra outputs and the retry file are written, and an unknown callback is named', () => {
  const folder = project(MIXED);
  const settings = 'ANSIBLE_CALLBACKS_ENABLED=junit,profile_tasks,timer,slack JUNIT_OUTPUT_DIR=out ANSIBLE_RETRY_FILES_ENABLED=1';
  const { status, stdout, stderr } = runIn(folder, `${settings} ${RUN}`);
  assert.is(status, 2);
  assert.match(stderr, "'slack' is not supported");
  assert.match(stdout, /^Speak -+ \d+\.\d\ds$/m);
  assert.match(stdout, 'Playbook run took 0 days');
  assert.is(readFileSync(join(folder, 'site.retry'), 'utf8'), 'b\n');
  const xml = readFileSync(join(folder, 'out', readdirSync(join(folder, 'out'))[0]), 'utf8');
  assert.match(xml, 'failures="1" tests="4"');
  assert.match(xml, '<failure message="&lt;b&gt; &amp; \\u0007"');
});

test('an unknown stdout callback stops the run before it starts', () => {
  const { status, stdout, stderr } = runIn(project(MIXED), `ANSIBLE_STDOUT_CALLBACK=dense ${RUN}`);
  assert.equal([status, stdout], [1, '']);
  assert.match(stderr, "'dense' is not supported");
});

test('Python plugins that Ansible would start by itself are named', () => {
  const files = {
    'callback_plugins/chat.py': 'class CallbackModule: pass',
    'vars_plugins/idle.py': 'class VarsModule: REQUIRES_ENABLED = True',
  };
  const { stdout, stderr } = runIn(project(MIXED, files), RUN);
  assert.match(stderr, /WARNING.*chat.py/);
  assert.not.match(stderr, 'idle.py');
  assert.match(stdout, 'ok: ');
});

test('an inventory can come through a pipe', () => {
  const line = `printf '[web]\\nh1\\n' | "$0" -i /dev/stdin web --list-hosts`;
  assert.is(execFileSync('sh', ['-c', line, BIN], { cwd: folderWith(), encoding: 'utf8' }), '  hosts (1):\n    h1\n');
});

test('a run finishes quietly after its reader has gone', async () => {
  const folder = project([{ command: 'touch done' }]);
  const child = start(folder);
  child.stdout.destroy();
  const [errors, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
  assert.equal([status, errors.join('')], [0, '']);
  assert.ok(existsSync(join(folder, 'done')));
});

test('Ctrl-C stops the run with status 99', async () => {
  const folder = project([{ shell: 'touch started; sleep 30' }, { command: 'touch done' }]);
  const child = start(folder);
  while (!existsSync(join(folder, 'started')) && child.exitCode === null) await setTimeout(20);
  child.kill('SIGINT');
  const [errors, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
  assert.equal([status, errors.join('')], [99, '[ERROR]: User interrupted execution\n']);
  assert.not(existsSync(join(folder, 'done')));
});

test.run();
