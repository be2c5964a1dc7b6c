import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { TsibleError } from '../../src/errors/errors.ts';
import { evaluate, FIXTURES } from './harness.ts';

// The answers are those of ansible-core 2.20.3, with ansible.utils, community.general and openshift-ansible 3.11, in UTC.
// Where only 2.20 fails, they are those of 2.14.
for (const file of readdirSync(FIXTURES).filter((name) => name.endsWith('.jsonl'))) {
  const test = suite(`filters: ${file}`);
  const zone = process.env.TZ;
  test.before(() => {
    process.env.TZ = 'UTC';
  });
  test.after(() => {
    if (zone === undefined) delete process.env.TZ;
    else process.env.TZ = zone;
  });
  for (const { expression, expect, fails } of readFileSync(join(FIXTURES, file), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))) {
    test(expression, () => {
      if (fails) {
        assert.throws(
          () => evaluate(expression),
          (error) => error instanceof TsibleError,
        );
      } else assert.is(evaluate(expression), expect);
    });
  }
  test.run();
}
