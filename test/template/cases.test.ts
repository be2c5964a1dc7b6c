import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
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

/** The cases show only the last line of each vault, which is enough to tell them apart. */
const shortened = (text) => text.replace(/\$ANSIBLE_VAULT;[^\\]*(?:\\+n *([\da-f]{4,}))+/g, 'VAULT $1');

function differences(cases, dialect, options) {
  return cases.flatMap((one) => {
    const expected = one.fails ? null : dialect === 'classic' ? (one.classic ?? one.expect) : one.expect;
    let actual = null;
    try {
      actual = shortened(answer(one, dialect, options));
    } catch (error) {
      if (!(error instanceof TsibleError)) throw error;
    }
    return actual === (expected && shortened(expected)) ? [] : [{ template: one.template, expected, actual }];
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

for (const name of ['marks', 'roles']) {
  for (const dialect of ['current', 'classic']) {
    test(`the ${name} cases give the answers recorded from Ansible, in the ${dialect} dialect`, () => {
      const vars = read(`${name}.yml`);
      const cases = lines(`${name}.jsonl`).filter((one) => dialect === 'current' || !one.modern);
      const options = {
        baseDirectory: fileURLToPath(new URL('../../fixtures/template/parts', import.meta.url)),
        settings: { DEFAULT_JINJA2_EXTENSIONS: 'jinja2.ext.do,jinja2.ext.loopcontrols' },
        ignoresErrors: false,
      };
      assert.equal(
        differences(
          cases.map((one) => ({ vars, ...one })),
          dialect,
          options,
        ),
        [],
      );
    });
  }
}

test.run();
