import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { ROOT } from '../../support/playbook.ts';
import { useTestHosts } from '../../support/test-hosts.ts';

const hosts = useTestHosts({ python: false, debs: ['locales', 'tzdata'] });
const steps = parse(readFileSync(join(ROOT, 'fixtures/system/collections.yml'), 'utf8'));
const tasks = steps.map((step, index) => ({ ...step, expect: undefined, register: `step_${index}`, ignore_errors: true }));
const content = `{{ [${tasks.map(({ register }) => register).join(', ')}] | to_json }}`;
const save = { copy: { dest: 'results.json', content }, delegate_to: 'localhost', become: false };
const run = hosts.play({ 'site.yml': JSON.stringify([{ hosts: 'fleet', become: true, gather_facts: false, tasks: [...tasks, save] }]) });

for (const [index, { expect, ...task }] of steps.entries()) {
  if (!expect) continue;
  test(JSON.stringify(task), () => {
    assert.is(run.status, 0, run.output);
    const result = JSON.parse(run.read('results.json'))[index];
    assert.equal(Object.fromEntries(Object.keys(expect).map((key) => [key, result[key]])), expect, JSON.stringify(result));
  });
}

test.run();
