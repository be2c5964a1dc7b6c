import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith } from '../../support/playbook.ts';
import { until } from '../display/until.ts';
import { artifactsOf, run, runRemotely, sampleJob, start } from './runner.ts';

const TIMES = ['created', 'start', 'end', 'delta', 'duration', 'pid'];
/** What only Ansible's way of running modules gives, and the ranges, which are checked against the text itself. */
const LEFT_OUT = ['invocation', 'exception', '_ansible_delegated_vars', '_ansible_verbose_override', 'counter', 'start_line', 'end_line'];

const withoutMarks = (item) => Object.fromEntries(Object.entries(item).filter(([name]) => !name.startsWith('_ansible_')));

/** Hosts work side by side, so their events are put in order within each task. */
function byHost(events) {
  let stretch = 0;
  const hostOf = (event) => (event.event.startsWith('runner_') ? event.event_data.host : '');
  const keyed = events.map((event) => ({ event, host: hostOf(event), stretch: hostOf(event) ? stretch : (stretch += 2) - 1 }));
  return keyed.sort((a, b) => a.stretch - b.stretch || a.host.localeCompare(b.host)).map(({ event }) => event);
}

/** A stream without ids, times and folders. tsible words the explanation above a failure in its own way. */
function comparable({ events, folder }) {
  const ids = new Map();
  const plain = (key, value) => {
    if (LEFT_OUT.includes(key)) return undefined;
    if (TIMES.includes(key)) return typeof value;
    if (key === 'results') return value.map(withoutMarks);
    if (value?.constructor === Object) return Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)));
    if (typeof value !== 'string') return value;
    return stripVTControlCharacters(value)
      .replace(/^\[ERROR\].*?\n(?=fatal: |failed: )/s, '')
      .replace(new RegExp(`${folder}(-worker)?`, 'g'), '')
      .replace(/j\d+\.\d+/g, 'JOB')
      .replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, (id) => ids.get(id) ?? ids.set(id, `#${ids.size}`).get(id));
  };
  // How often a job is polled depends on the machine's speed.
  return byHost(events)
    .filter(({ event }) => event !== 'runner_on_async_poll')
    .map((event) => JSON.stringify(event, plain))
    .join('\n');
}

function checkRanges({ events, read }) {
  const lines = read('stdout').split(/\r?\n/);
  events.forEach((event, index) => {
    assert.is(event.start_line, events[index - 1]?.end_line ?? 0);
    assert.is(event.counter, index + 1);
    assert.ok(event.end_line - event.start_line >= (event.stdout ? event.stdout.split('\n').length : 0));
    assert.ok(!event.stdout || event.stdout.split(/\r?\n/).every((line) => lines.includes(line)), event.stdout);
  });
}

async function compare(how, args) {
  const [expected, actual] = await Promise.all(['ansible', 'tsible'].map((engine) => how(engine, sampleJob(), args)));
  assert.fixture(comparable(actual), comparable(expected));
  assert.equal([actual.status, actual.rc], [expected.status, expected.rc]);
  return actual;
}

for (const [name, how] of [
  ['run', run],
  ['transmit | worker | process', runRemotely],
]) {
  test(`a playbook gives Ansible's events through ${name}`, async () => {
    const job = await compare(how, '-p site.yml');
    assert.equal([job.status, job.rc], ['failed', 4]);
    assert.equal(job.events.at(-1).event_data.artifact_data, { release: '1.4' });
    assert.not.match(JSON.stringify(job.events), /hunter2|open sesame|ansible_env/);
    assert.is(JSON.parse(job.read('fact_cache/a')).colour, 'blue');
    if (how === run) checkRanges(job);
  });
}

test("an ad hoc command gives Ansible's events", async () => {
  assert.is((await compare(run, "--hosts web -m command -a 'echo hello'")).status, 'successful');
});

const localJob = (tasks, files = {}) =>
  folderWith({
    'inventory/hosts': 'a ansible_connection=local\n',
    'project/site.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, tasks, vars_prompt: files.prompts ?? [] }]),
    ...files.more,
  });

test("AWX's prompts are answered, and the facts that it leaves in the cache are read", async () => {
  const answers = { 'SSH password:\\s*?$': 'one', 'BECOME password.*:\\s*?$': 'two', 'Colour:\\s*?$': 'teal' };
  const folder = localJob([{ debug: { msg: '{{ colour }} {{ ansible_facts.rack }}' } }], {
    prompts: [{ name: 'colour', prompt: 'Colour', private: false }],
    more: { 'env/passwords': JSON.stringify(answers), 'env/cmdline': '-k -K', 'artifacts/job/fact_cache/a': '{"rack": "r7"}' },
  });
  const { events, status } = await run('tsible', folder, '-p site.yml');
  assert.is(status, 'successful');
  assert.is(events.find(({ event }) => event === 'runner_on_ok').event_data.res.msg, 'teal r7');
});

test('a cancelled job keeps its events so far, and starts no further task', async () => {
  const wait = 'touch started; for i in $(seq 600); do [ -e go ] && break; sleep 0.1; done';
  const folder = localJob([{ shell: wait }, { command: 'touch next' }], { more: { 'env/settings': 'pexpect_timeout: 1' } });
  const inProject = (name) => join(folder, 'project', name);
  const runner = start('tsible', folder, 'exec ansible-runner run . -i job -p site.yml');
  await until(() => existsSync(inProject('started')), 'the command starts');
  runner.kill('SIGTERM');
  await once(runner, 'close');
  writeFileSync(inProject('go'), '');
  await sleep(500);
  const { status, rc, events } = artifactsOf(folder);
  assert.equal([status, rc, events.at(-1).event], ['canceled', 254, 'runner_on_start']);
  assert.not.ok(existsSync(inProject('next')));
});

test.run();
