import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runTasks } from '../support/playbook.ts';

function report(tasks, { args = [], files } = {}) {
  const run = runTasks(tasks, { args: ['--report', 'run.html', ...args], files });
  const page = run.read('run.html');
  const data = JSON.parse(/<script id="run"[^>]*>(.*?)<\/script>/s.exec(page)[1]);
  const states = data.rows.map(({ cells }) =>
    cells
      .filter((_, at) => at % 3 === 1)
      .map((state) => data.states[state])
      .sort()
      .join(),
  );
  return { ...run, page, data, states };
}

test('a failed run has its results, diffs and grouped failures in a private file', () => {
  const { data, states, page, status, stdout, folder } = report(
    `
- { copy: { content: "</script>$&\\n", dest: "{{ playbook_dir }}/motd" }, check_mode: true }
- debug: { var: secret }
- { fail: { msg: "{{ secret }}" }, ignore_errors: true }
- { command: echo private, no_log: true, failed_when: inventory_hostname == 'c' }
- shell: echo "no room on {{ inventory_hostname }}" >&2; exit 3
`,
    { args: ['--diff', '-e', 'secret=correct-horse', '--conn-pass-file', 'pw'], files: { pw: 'correct-horse', hosts: 'a\nb\nc\n' } },
  );
  assert.equal([status, data.ending], [2, 'failed']);
  assert.is(statSync(join(folder, 'run.html')).mode & 0o777, 0o600);
  assert.equal(states, ['changed,changed,changed', 'ok,ok,ok', 'ignored,ignored,ignored', 'changed,changed,failed', 'failed,failed']);
  assert.equal(
    data.failures.map(({ cause, hosts }) => [cause, hosts.length]),
    [
      ['non-zero return code (rc 3): no room on <host>', 2],
      ['The cause is not shown, because of no_log.', 1],
    ],
  );
  assert.is(data.texts.filter((text) => text.includes('+</script>$&')).length, 1);
  assert.not.match(page, /correct-horse|echo private/);
  assert.not.match(stdout, 'FAILURES BY CAUSE', 'piped output has no summary');
});

test('a run that cannot start says why', () => {
  const { data, status } = report('- debug: [');
  assert.equal([status, data.ending, data.rows], [4, 'stopped', []]);
  assert.ok(data.fault);
});

test('a name that will not do is refused before any task', () => {
  const refusals = { 'tasks.yml': 'must end in .html', 'missing/run.html': 'cannot be written', 'hosts/run.html': 'cannot be written' };
  for (const [name, message] of Object.entries(refusals)) {
    const { status, stderr, folder } = runTasks('- command: touch ran', { args: ['--report', name] });
    assert.is(status, 5);
    assert.match(stderr, message);
    assert.not.ok(existsSync(join(folder, 'ran')));
  }
});

test.run();
