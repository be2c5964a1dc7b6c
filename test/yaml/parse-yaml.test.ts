import { readFileSync } from 'node:fs';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { ParseError } from '../../src/errors/errors.ts';
import { originOf } from '../../src/values/origins.ts';
import { repr } from '../../src/values/text.ts';
import { TemplateText } from '../../src/values/value.ts';
import { parseYaml } from '../../src/yaml/parse-yaml.ts';

const test = suite('reading YAML');
const load = (text, options = {}) => parseYaml(text, { file: 'f.yml', authored: true, ...options });
const refused = (text, pattern, line?, column?) =>
  assert.throws(
    () => load(text),
    (error) =>
      error instanceof ParseError &&
      pattern.test(error.message) &&
      (!line || (error.origin.line === line && error.origin.column === column)),
  );

// `expect` is the repr of what ansible-core 2.20.3 loads.
for (const line of readFileSync(new URL('../../fixtures/yaml/read.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')) {
  const { text, expect, fails } = JSON.parse(line);
  test(JSON.stringify(text), () => (fails ? refused(text, /YAML/) : assert.is(repr(parseYaml(text)), expect)));
}

test('only authored values outside !unsafe are templates', () => {
  const text = '"{{ k }}": &t "{{ a }}"\nb: !unsafe ["{{ b }}"]\n*t : 1';
  assert.instance(load(text).get('{{ k }}'), TemplateText);
  assert.equal([load(text).get('b'), load(text).get('{{ a }}')], [['{{ b }}'], 1n]);
  assert.is(load(text, { authored: false }).get('{{ k }}'), '{{ a }}');
});

test('entries know where they were written, also when merged', () => {
  const data = load('\uFEFFbase: &b\r\n  k: [x, "{{ y }}"]\r\nother:\r\n  <<: *b\r\n');
  const list = data.get('base').get('k');
  assert.equal(originOf(data, 'other', 'key'), { file: 'f.yml', line: 3, column: 1 });
  assert.equal(originOf(data.get('other'), 'k'), { file: 'f.yml', line: 2, column: 6 });
  assert.equal([originOf(list, 1), list[1].origin], Array(2).fill({ file: 'f.yml', line: 2, column: 10 }));
});

test('a duplicate key is a warning, an error or nothing', () => {
  const warnings = [];
  for (const duplicateKeys of ['warn', 'ignore']) {
    assert.is(load('a: 1\na: 2', { duplicateKeys, warn: (w) => warnings.push(w.origin.line) }).get('a'), 2n);
  }
  assert.equal(warnings, [2]);
  assert.throws(() => load('a: 1\na: 2', { duplicateKeys: 'error' }), /duplicate mapping key 'a'/);
});

test('the usual mistakes are named', () => {
  refused('a:\n  - b: {{ x }}', /missing quotes/, 2, 8);
  refused('b: {{ x }}/y', /missing quotes/, 1, 4);
  refused('a:\n\t- b', /Tabs/, 2, 1);
  refused('when: "ok" in x', /same quote/, 1, 7);
  refused('msg: note: done', /Colons/, 1, 10);
  refused('a: 1\n---\nb: 2', /single document/, 2, 1);
});

test('alias bombs and absurd nesting are refused', () => {
  const levels = Array.from({ length: 30 }, (_, i) => `k${i + 1}: &a${i + 1} [*a${i}, *a${i}, *a${i}]`);
  refused(['k0: &a0 [x]', ...levels].join('\n'), /aliases expand/);
  refused('['.repeat(20_000) + ']'.repeat(20_000), /nested/);
  refused('- '.repeat(20_000), /nested/);
});

test.run();
