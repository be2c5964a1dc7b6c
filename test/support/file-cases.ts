// Runs a fixture of cases for the modules that change files. Each case has a folder of its own, `{{ here }}`, and:
//   before  path -> text      setup   shell text run in the folder      task    the task
//   after   path -> text, or null for a path that must not exist        result  keys that the result must have
//   fails   part of the message, if the task must fail                  changed `false` if there is nothing to do
// The task runs in check mode, for real, and again. The first must change nothing, and the last must find nothing to change.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { folderWith, ROOT, runPlaybook } from './playbook.ts';

const snapshot = (folder) =>
  execFileSync('sh', ['-c', 'ls -lRA . | sort; find . -type f -exec cksum {} + | sort'], { cwd: folder, encoding: 'utf8' });

function playAll(cases, vars, keywords) {
  const tasks = cases.flatMap(({ task, folder }, index) => [
    { ...task, vars: { here: folder }, register: 'outcome', ignore_errors: true, ...keywords },
    { set_fact: { [`case_${index}`]: '{{ outcome }}' } },
  ]);
  const content = `{{ [${cases.map((_, index) => `case_${index}`).join(', ')}] | to_json }}`;
  const site = [{ hosts: 'all', gather_facts: false, vars, tasks: [...tasks, { copy: { content, dest: 'results.json' } }] }];
  const { status, output, read } = runPlaybook({ 'site.yml': JSON.stringify(site) });
  assert.is(status, 0, output);
  return JSON.parse(read('results.json'));
}

function runCases(cases, vars) {
  for (const one of cases) {
    one.folder = folderWith(one.before);
    if (one.setup) execFileSync('sh', ['-ec', one.setup], { cwd: one.folder });
  }
  const initial = cases.map(({ folder }) => snapshot(folder));
  const checked = playAll(cases, vars, { check_mode: true, diff: true });
  const untouched = cases.map(({ folder }, index) => snapshot(folder) === initial[index]);
  const [first, second] = [playAll(cases, vars), playAll(cases, vars)];
  return cases.map((_, index) => ({ checked: checked[index], untouched: untouched[index], first: first[index], second: second[index] }));
}

/** `vars` are the play's. */
export function testFileCases(fixtures, { vars = {}, title = fixtures.join(' ') } = {}) {
  const cases = fixtures.flatMap((name) => parse(readFileSync(join(ROOT, 'fixtures/files/cases', name), 'utf8')));
  const test = suite(title);
  let outcomes;
  for (const [index, one] of cases.entries()) {
    test(one.name, () => {
      const { checked, untouched, first, second } = (outcomes ??= runCases(cases, vars))[index];
      assert.ok(untouched, 'check mode changed something');
      if (one.fails) {
        assert.ok(first.failed, JSON.stringify(first));
        assert.match(first.msg, one.fails);
      } else {
        assert.not.ok(first.failed || second.failed, first.msg ?? second.msg);
        const changed = one.changed ?? true;
        assert.equal([checked.skipped ? changed : checked.changed, first.changed, second.changed], [changed, changed, false]);
      }
      for (const [key, value] of Object.entries(one.result ?? {})) assert.equal(first[key], value);
      for (const [name, text] of Object.entries(one.after ?? {})) {
        const path = join(one.folder, name);
        assert.is(existsSync(path) ? readFileSync(path, one.encoding ?? 'utf8') : null, text);
      }
    });
  }
  test.run();
}
