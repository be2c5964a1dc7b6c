import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ROOT, runTasks } from '../../../support/playbook.ts';

/** Tasks, with the results that ansible-core 2.20.3 gave on a local host. */
const recorded = JSON.parse(readFileSync(`${ROOT}/fixtures/commands/results.json`, 'utf8'));

const asks = (script, responses, others = {}) => ({ expect: { command: `sh -c '${script}'`, responses, ...others } });
const dialogues = [
  {
    name: 'expect gives answers in turn',
    task: asks('for n in 1 2; do printf Q:; read a; echo got $a; done', { 'Q:': ['x', 2] }),
    result: { stdout: 'Q:got x\r\nQ:got 2', rc: 0 },
  },
  {
    name: 'expect can echo',
    task: asks('printf Q:; read a; exit 3', { '(?i)q:': 'x' }, { echo: true }),
    result: { stdout: 'Q:x', rc: 3, failed: true },
  },
  {
    name: 'expect runs out of answers',
    task: asks('printf Q:; read a', { 'Q:': [] }),
    result: { msg: "No remaining responses for 'Q:', output was 'Q:'" },
  },
  {
    name: 'expect runs out of time',
    task: asks('read a', { 'Q:': 'x' }, { timeout: 1 }),
    result: { msg: 'command exceeded timeout', rc: null },
  },
  { name: 'expect heeds creates', task: asks('exit 1', {}, { creates: 'passwd', chdir: '/etc' }), result: { changed: false, rc: 0 } },
];

const cases = [...recorded, ...dialogues];
const tasks = cases.map(({ task }, index) => ({ ...task, register: `r${index}`, ignore_errors: true }));
const save = { copy: { dest: 'results.json', content: `{{ [${tasks.map(({ register }) => register)}] | to_json }}` } };
const run = runTasks(JSON.stringify([...tasks, save]), { files: { 'greet.sh': '#!/bin/sh\necho "$#: $*"; pwd\n' } });
assert.is(run.status, 0, run.output);
const results = JSON.parse(run.read('results.json'));

for (const [index, { name, result }] of cases.entries()) {
  test(name, () => assert.equal(Object.fromEntries(Object.keys(result).map((key) => [key, results[index][key]])), result));
}

test.run();
