import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { folderWith, ROOT, runPlaybook } from '../../../support/playbook.ts';

const cases = parse(readFileSync(join(ROOT, 'fixtures/system/scripted.yml'), 'utf8'));

for (const { name, tools = {}, files = {}, task, result, calls, inAnyOrder, after = {} } of cases) {
  test(name, () => {
    const standIns = Object.entries(tools).map(([tool, text]) => [`bin/${tool}`, `#!/bin/sh\necho "${tool} $*" >>calls\n${text}\n`]);
    const tasks = [
      { ...task, register: 'outcome', ignore_errors: true },
      { copy: { dest: 'outcome', content: '{{ outcome | to_json }}' } },
    ];
    const site = JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]);
    const folder = folderWith({ hosts: 'a\n', calls: '', 'site.yml': site, ...files, ...Object.fromEntries(standIns) });
    const run = runPlaybook({}, { folder, env: { PATH: `${folder}/bin:${process.env.PATH}` } });
    assert.is(run.status, 0, run.output);
    const outcome = JSON.parse(run.read('outcome'));
    assert.equal(Object.fromEntries(Object.keys(result).map((key) => [key, outcome[key]])), result, run.output);
    const made = run.read('calls').split('\n').filter(Boolean);
    assert.equal(inAnyOrder ? made.toSorted() : made, calls);
    for (const [path, text] of Object.entries(after)) assert.is(run.read(path), text);
  });
}

test.run();
