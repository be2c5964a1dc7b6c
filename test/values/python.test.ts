import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { equals } from '../../src/values/compare.ts';
import { parseLiteral } from '../../src/values/literal.ts';
import { compileRegex, escapeRegex, fnmatch } from '../../src/values/regex.ts';
import { repr } from '../../src/values/text.ts';
import { tuple } from '../../src/values/value.ts';

const text = fc.string({ unit: 'binary' });
const SEEDED = { seed: 1, numRuns: 300 };

test('repr and parseLiteral undo each other', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.bigInt(),
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      fc.boolean(),
      fc.constant(null),
      tie('container'),
    ),
    container: fc.oneof(
      fc.array(tie('value'), { maxLength: 3 }),
      fc.array(tie('value'), { maxLength: 3 }).map(tuple),
      fc.array(fc.tuple(text, tie('value')), { maxLength: 3 }).map((pairs) => new Map(pairs)),
    ),
  }));
  fc.assert(
    fc.property(value, (one) => equals(parseLiteral(repr(one)), one)),
    SEEDED,
  );
});

test('parseLiteral runs no code', () => {
  for (const source of ['', '[a]', '1 + 1', '[1', "__import__('os')", '01', '['.repeat(5000)]) assert.is(parseLiteral(source), undefined);
});

test('escaped text matches itself', () => {
  fc.assert(
    fc.property(fc.oneof(text, fc.string()), (one) => compileRegex(escapeRegex(one)).fullmatch(one) !== undefined),
    SEEDED,
  );
});

test('an empty match never splits a character', () => {
  assert.equal(compileRegex('\\B').subn('-', '😀'), ['-😀-', 2]);
});

test('fnmatch follows Python', () => {
  const cases = [
    ['a/.b', '*b', true],
    ['web1', 'web[0-9]', true],
    ['web1', 'web[!1]', false],
    ['a[', 'a[', true],
    ['a.b', 'a?b', true],
    ['ab', 'a', false],
  ];
  for (const [name, pattern, expected] of cases) assert.is(fnmatch(name, pattern), expected, pattern);
  assert.is(fnmatch('a'.repeat(200), `${'*a'.repeat(30)}b`), false);
});

test.run();
