import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { encrypt } from '../../src/vault/vault.ts';
import { ROOT, runCommand, runTasks } from '../support/playbook.ts';

const FAULTY = join(ROOT, 'fixtures/preflight');

/** A line of the fixture says what is to be found there, as `!! error: some words`. */
function expectedFindings() {
  return readdirSync(FAULTY, { recursive: true })
    .filter((file) => /\.(yml|j2)$/.test(file))
    .flatMap((file) =>
      readFileSync(join(FAULTY, file), 'utf8')
        .split('\n')
        .flatMap((text, index) => {
          const [, severity, words] = /!! (\w+): (.*?)( #})?$/.exec(text) ?? [];
          return severity ? [{ file, line: index + 1, severity, words }] : [];
        }),
    );
}

test('one pass finds every fault at its line, and nothing else', () => {
  const run = runCommand('tsible-playbook', ['--preflight', '--json', '-i', 'a,', 'site.yml'], { cwd: FAULTY });
  const { findings } = JSON.parse(run.stdout);
  const expected = expectedFindings();
  const fits = (found, { file, line, severity, words }) =>
    found.file === file && found.line === line && found.severity === severity && found.message.includes(words);
  const missed = expected.filter((one) => !findings.some((found) => fits(found, one)));
  const extra = findings.filter((found) => !expected.some((one) => fits(found, one)));
  assert.is(JSON.stringify({ missed, extra }), '{"missed":[],"extra":[]}');
  assert.ok(expected.length > 20);
  assert.is(run.status, 4);
});

test('warnings alone pass, nothing runs, and secrets are masked', () => {
  const run = runTasks('- command: touch ran {{ missing }} {{ token }}', {
    files: {
      pass: 'pw',
      'group_vars/all.yml': encrypt('token: "{{ QQQQQQQQ }}"\nother: QQQQQQQQ', { id: 'default', password: Buffer.from('pw') }),
    },
    args: ['--preflight', '--vault-password-file', 'pass'],
  });
  assert.is(run.status, 0, run.output);
  assert.match(
    run.stdout,
    "tasks.yml:1:12: warning: Nothing defines the variable 'missing'.\n1 task checked: 0 errors, 2 warnings, 0 notes.\n",
  );
  assert.not.match(run.output, 'QQ');
  assert.not(existsSync(join(run.folder, 'ran')));
});

test("the project's own playbook is clean", () => {
  const run = runCommand('tsible-playbook', ['--preflight', '-i', 'inventory', 'scaleup.yml'], { cwd: join(ROOT, 'playbooks') });
  assert.match(run.stdout, ' 0 errors, 0 warnings');
});

test.run();
