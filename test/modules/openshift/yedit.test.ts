import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parse } from 'yaml';
import { parseKey } from '../../../modules/openshift/yaml-edits/key-path.ts';
import { ROOT, runTasks } from '../../support/playbook.ts';

const cases = parse(readFileSync(join(ROOT, 'fixtures/openshift/yedit.yml'), 'utf8'));
const files = Object.fromEntries(cases.flatMap(({ before }, i) => (before ? [[`${i}.yml`, before]] : [])));
const tasks = cases.flatMap(({ args, after, that }, i) => [
  { yedit: { src: `${i}.yml`, ...args }, register: 'r', ignore_errors: true },
  {
    copy: {
      dest: `${i}.verdict`,
      content: `{{ 'right' if (${that ?? `r is succeeded and r.changed == ${Boolean(after)}`}) else r | to_json }}`,
    },
  },
]);
const run = runTasks(JSON.stringify(tasks), { files });

cases.forEach(({ name, before, after }, i) =>
  test(name, () => {
    assert.is(run.status, 0, run.output);
    assert.is(run.read(`${i}.verdict`), 'right');
    assert.is(run.read(`${i}.yml`), after ?? before);
  }),
);

test('any path of names and indexes is read back from its key', () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.stringMatching(/^[\w./é -]+$/), fc.integer())), (path) => {
      assert.equal(parseKey(path.map((step) => (typeof step === 'number' ? `[${step}]` : `#${step}`)).join(''), '#'), path);
    }),
    { seed: 1 },
  );
});

test.run();
