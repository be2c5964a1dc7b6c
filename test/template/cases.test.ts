import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { TsibleError } from '../../src/errors/errors.ts';
import { answer } from './harness.ts';

process.env.TZ = 'UTC';

const read = (name) => readFileSync(new URL(`../../fixtures/template/${name}`, import.meta.url), 'utf8');
const lines = (name) =>
  read(name)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

function differences(cases, dialect) {
  return cases.flatMap((one) => {
    const expected = one.fails ? null : dialect === 'classic' ? (one.classic ?? one.expect) : one.expect;
    let actual = null;
    try {
      actual = answer(one, dialect);
    } catch (error) {
      if (!(error instanceof TsibleError)) throw error;
    }
    return actual === expected ? [] : [{ template: one.template, expected, actual }];
  });
}

test("the conformance cases give ansible-core 2.20's answers", () => {
  assert.equal(differences(lines('conformance.jsonl'), 'current'), []);
});

test("in the classic dialect they give 2.14's", () => {
  assert.equal(
    differences(
      lines('conformance.jsonl').filter((one) => !one.modern),
      'classic',
    ),
    [],
  );
});

for (const name of ['language', 'types', 'regex']) {
  test(`the ${name} cases give the answers recorded from 2.20`, () => {
    const vars = read('variables.yml');
    assert.equal(
      differences(
        lines(`${name}.jsonl`).map((one) => ({ mode: 'value', vars, ...one })),
        'current',
      ),
      [],
    );
  });
}

test.run();
