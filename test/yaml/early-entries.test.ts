import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { isMap, isSeq } from 'yaml';
import { composeDocuments } from '../../src/yaml/compose-documents.ts';
import { Source } from '../../src/yaml/source.ts';

function outline(node) {
  if (!node) return node;
  const own = [node.range[0], node.tag, node.anchor];
  if (isMap(node)) return [...own, node.items.map(({ key, value }) => [outline(key), outline(value)])];
  return [...own, isSeq(node) ? node.items.map(outline) : [node.type, node.source]];
}

const read = (text, stride) =>
  composeDocuments(new Source(text, 'a.yml'), stride).map(({ contents, errors }) => [
    outline(contents),
    errors.map(({ message }) => message),
  ]);

const ENTRIES = [
  'a: 1',
  'b:',
  'c: &x {d: 1}',
  '<<: *x',
  '# note',
  '',
  '  # note',
  'e: |\n  text\n',
  'f: !unsafe "y" # note',
  '? g\n: h',
  'i: [1,\n 2]',
  '&k j: one\n  two',
  'l:\n- 1\n- m: 2\n  n: 3\n  o: 4',
  '? p',
];
const indented = (lines, first) => lines.join('\n').replace(/^/gm, '  ').replace('  ', first);
const { mapping } = fc.letrec((tie) => ({
  mapping: fc.array(tie('entry'), { minLength: 1, maxLength: 7 }),
  entry: fc.oneof(
    { maxDepth: 3 },
    { arbitrary: fc.constantFrom(...ENTRIES), weight: 40 },
    { arbitrary: fc.constantFrom('---', ' q: 1', 'stray', '"open'), weight: 1 },
    { arbitrary: tie('mapping').map((lines) => indented(lines, 'r: &y\n  ')), weight: 6 },
    { arbitrary: tie('mapping').map((lines) => indented(lines, 's:\n- ')), weight: 3 },
  ),
}));

test('composing entries early gives the same trees, places and faults', () => {
  const property = fc.property(mapping, fc.integer({ min: 1, max: 40 }), (lines, stride) => {
    const text = `${lines.join('\n')}\n`;
    assert.equal(read(text, stride), read(text, Infinity));
  });
  fc.assert(property, { seed: 9, numRuns: 500 });
});

test.run();
