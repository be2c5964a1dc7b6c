// Each line of fixtures/playbooks/*.jsonl is a small project, with what ansible-core 2.20.3 did with it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { observe } from '../support/observe.ts';
import { ROOT } from '../support/playbook.ts';

const folder = join(ROOT, 'fixtures/playbooks');
const lines = readdirSync(folder)
  .filter((name) => name.endsWith('.jsonl'))
  .flatMap((name) => readFileSync(join(folder, name), 'utf8').trim().split('\n'));
const limit = pLimit(2);

for (const recorded of lines.map((line) => JSON.parse(line))) {
  const seen = limit(observe, recorded);
  test(`${recorded.id}: ${recorded.about}`, async () => assert.equal(await seen, recorded.expect));
}

test.run();
