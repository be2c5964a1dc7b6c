import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { liveOutput } from '../../src/output/live.ts';
import { runTasks } from '../support/playbook.ts';

test('lines stay whole however the text is cut, and hosts do not mix', () => {
  const lines = fc.array(fc.stringMatching(/^[a-z ]{1,6}$/), { minLength: 1 });
  fc.assert(
    fc.property(lines, fc.constantFrom('\n', '\r\n', '\r'), fc.integer({ min: 1, max: 9 }), (wanted, ending, size) => {
      const shown = [];
      const live = liveOutput({ line: (text) => shown.push(...text.split('\n')) }, 'stdout');
      for (const text of wanted.join(ending).match(new RegExp(`.{1,${size}}`, 'gs'))) {
        for (const host of ['a', 'b']) live.handle({ type: 'output', host, stream: 'stdout', text });
      }
      void live.close();
      for (const host of ['a', 'b'])
        assert.equal(
          shown.filter((line) => line[1] === host),
          wanted.map((line) => `[${host}] ${line}`),
        );
    }),
    { seed: 1 },
  );
});

const TASKS = String.raw`
- shell: printf 'one\n\033]0;title\007two'; echo oops >&2
- shell: printf {{ secret[:5] }}; sleep 0.1; echo {{ secret[5:] }}
- { shell: echo private, no_log: true }
`;

test('--live shows harmless, masked lines before the result, and nothing under no_log', () => {
  const args = ['--live', '-e', 'secret=correct-horse', '--conn-pass-file', 'pw'];
  const { stdout } = runTasks(TASKS, { args, files: { pw: 'correct-horse' } });
  assert.match(stdout, '[a] one\n');
  assert.match(stdout, '[a] \\u001b]0;title\\u0007two\n');
  assert.match(stdout, '[a stderr] oops\n');
  assert.match(stdout, '[a] ********\nchanged: [a]\n');
  assert.not.match(stdout, /private|corre|horse/);
});

test('--live keeps out of JSON', () => {
  const { stdout, stderr } = runTasks('- command: echo hello', { args: ['--live'], env: { ANSIBLE_STDOUT_CALLBACK: 'json' } });
  assert.is(JSON.parse(stdout).stats.a.changed, 1);
  assert.is(stderr, '[a] hello\n');
});

test.run();
