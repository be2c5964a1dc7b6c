import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ParseError } from '../../src/errors/errors.ts';
import { parseKeyValues, splitArguments } from '../../src/playbook/key-value.ts';

const parsed = (text, options = {}) => Object.fromEntries(parseKeyValues(text, options));

test('options, quotes and templates', () => {
  assert.equal(parsed(`a=1 b="two words" c={{ x | f('a b') }} d='' rest`), {
    a: '1',
    b: 'two words',
    c: "{{ x | f('a b') }}",
    d: '',
    _raw_params: 'rest',
  });
  assert.equal(parsed(String.raw`line="a\nb\u00e9" x=a=b`), { line: 'a\nbé', x: 'a=b' });
});

test('a command line keeps its spacing and its own assignments', () => {
  assert.equal(parsed('A=1  echo  "x  y" chdir=/tmp', { freeForm: true }), { _raw_params: 'A=1  echo  "x  y"', chdir: '/tmp' });
  assert.equal(parsed('if x; then\n  y\nfi\n', { freeForm: true }), { _raw_params: 'if x; then\n  y\nfi\n' });
  assert.equal(parsed('echo a \\\n  b', { freeForm: true }), { _raw_params: 'echo a   b' });
});

test('unbalanced quotes and brackets are refused', () => {
  for (const text of ['a="b', 'a={{ b', "it's"]) assert.throws(() => splitArguments(text), /unbalanced/);
});

test('quoted values come back as they were', () => {
  const value = fc.string({ unit: fc.constantFrom('a', ' ', '=', "'", 'é', '\n', '#', '$') });
  fc.assert(
    fc.property(fc.dictionary(fc.stringMatching(/^k[a-z]{0,5}$/), value), (options) => {
      assert.equal(
        parsed(
          Object.entries(options)
            .map(([key, text]) => `${key}="${text}"`)
            .join(' '),
        ),
        { ...options },
      );
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('any text is parsed or refused with a parse error', () => {
  const text = fc.string({ unit: fc.constantFrom('a', ' ', '=', '"', "'", '\\', '{', '}', '%', '\n', 'U', 'f', 'ffff') });
  fc.assert(
    fc.property(text, fc.boolean(), (source, freeForm) => {
      try {
        assert.instance(parseKeyValues(source, { freeForm }), Map);
      } catch (error) {
        assert.instance(error, ParseError);
      }
    }),
    { seed: 2, numRuns: 1000 },
  );
});

test.run();
