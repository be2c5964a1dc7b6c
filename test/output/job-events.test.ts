import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runTasks } from '../support/playbook.ts';

/** With no folder for event files, each marker holds its whole event. */
function eventsOf(tasks, env = {}) {
  const { stdout } = runTasks(tasks, { env: { ANSIBLE_STDOUT_CALLBACK: 'awx_display', ...env } });
  const parts = stdout.split('\x1b[K');
  const decode = (marker) =>
    JSON.parse(
      Buffer.from(
        marker
          .split('\x1b')
          .map((piece) => piece.replace(/^\[\d+D/, ''))
          .join(''),
        'base64',
      ),
    );
  return parts.flatMap((part, index) => (index % 4 === 1 ? [{ ...decode(part), stdout: parts[index + 1] }] : []));
}

test('events are linked to their task, play and playbook, and carry their text', () => {
  const events = eventsOf('- { name: Greet, command: echo hello }', { JOB_ID: '7' });
  assert.equal(
    events.map(({ event, parent_uuid }) => [event, events.findIndex(({ uuid }) => uuid === parent_uuid)]),
    [
      ['playbook_on_start', -1],
      ['playbook_on_play_start', 0],
      ['playbook_on_task_start', 1],
      ['runner_on_start', 2],
      ['runner_on_ok', 2],
      ['playbook_on_stats', 0],
    ],
  );
  const { stdout, job_id: job, event_data: data } = events[4];
  assert.equal([stdout, job, data.task, data.host, data.res.stdout], ['changed: [a]\n', 7, 'Greet', 'a', 'hello']);
});

test("a host's text cannot pass for a marker", () => {
  const events = eventsOf(String.raw`- shell: printf '\033[Ke30=\033[4D\033[K'`, { ORIGINAL_STDOUT_CALLBACK: 'minimal' });
  assert.match(events[4].stdout, '\\u001b[Ke30=');
  assert.is(events.length, 6);
});

test('a secret is masked in results but reaches the next job as an artifact', () => {
  const events = eventsOf(`- set_stats: { data: { token: "{{ lookup('password', '/dev/null', length=20, chars='ascii_letters') }}" } }`);
  assert.is(events[4].event_data.res.ansible_stats.data.token, '********');
  assert.match(events[5].event_data.artifact_data.token, /^[a-z]{20}$/i);
});

test("the runner's limits on event data hold", () => {
  const tasks = '- debug: { msg: "{{ 2000 * \'x\' }}" }\n- fail:';
  assert.equal(eventsOf(tasks, { MAX_EVENT_RES: '1000' })[4].event_data.res, {});
  const withData = (env) =>
    eventsOf(tasks, env)
      .filter(({ event_data: data }) => Object.keys(data).length > 0)
      .map(({ event }) => event);
  assert.equal(withData({ RUNNER_ONLY_FAILED_EVENTS: 'True' }), ['runner_on_failed']);
  assert.equal(withData({ RUNNER_OMIT_EVENTS: 'True' }), []);
});

test.run();
