import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { equals } from '../../src/values/compare.ts';
import { parseJson } from '../../src/values/json.ts';
import { formatYaml } from '../../src/yaml/format-yaml.ts';
import { parseYaml } from '../../src/yaml/parse-yaml.ts';

const test = suite('writing YAML');

test("gives the bytes of Ansible's dumper for random data", () => {
  for (const line of readFileSync(new URL('../../fixtures/yaml/write.jsonl', import.meta.url), 'utf8')
    .trim()
    .split('\n')) {
    const { json, format, expect } = JSON.parse(line);
    assert.is(formatYaml(parseJson(json), format), expect);
  }
});

test('what is written reads back the same', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab1.  \n\t:#-?,[}\'"\\é😀', 'yes', '~') });
  const { data } = fc.letrec((tie) => ({
    data: fc.oneof({ maxDepth: 3 }, text, fc.bigInt(), fc.double({ noNaN: true }), fc.array(tie('data'), { maxLength: 3 }), tie('dict')),
    dict: fc.array(fc.tuple(text, tie('data')), { maxLength: 3 }).map((entries) => new Map(entries)),
  }));
  const format = fc.record({
    indent: fc.integer({ min: 2, max: 5 }),
    width: fc.constantFrom(12, 80),
    defaultFlowStyle: fc.constantFrom(null, true, false),
  });
  fc.assert(
    fc.property(data, format, (value, options) => equals(parseYaml(formatYaml(value, options)), value)),
    { seed: 1, numRuns: 400 },
  );
});

test('text of several lines can be a block, and a repeat an alias', () => {
  const list = [1n];
  assert.is(formatYaml(['a\nb'], { literalBlocks: true }), '- |-\n  a\n  b\n');
  assert.is(
    formatYaml(
      new Map([
        ['a', list],
        ['b', list],
      ]),
      { anchors: true },
    ),
    'a: &id001\n- 1\nb: *id001\n',
  );
});

test.run();
