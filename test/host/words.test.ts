import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { joinWords, quote, splitWords } from '../../src/host/words.ts';
import { SHELLS } from './shells.ts';

const word = fc.string({ unit: fc.constantFrom(...' \t\n\r\'"\\$`!*?[]{}()<>|&;#~=%-aé€😀\x01\x7f'), maxLength: 12 });

test('splitting undoes joining', () => {
  fc.assert(
    fc.property(fc.array(word), (words) => assert.equal(splitWords(joinWords(words)), words)),
    { seed: 1, numRuns: 500 },
  );
});

for (const [name, shell] of SHELLS) {
  test(`${name} reads a quoted word as it was`, () => {
    const words = fc.sample(word, { seed: 2, numRuns: 1000 });
    const printed = execFileSync(shell, ['-c', `printf '%s\\0' ${joinWords(words)}`], { encoding: 'utf8' });
    assert.equal(printed.split('\0').slice(0, -1), words);
  });
}

test('words are split as by Python', () => {
  const cases = [
    ['a  b\n c', ['a', 'b', 'c']],
    [`a'b c'"d e" ''`, ['ab cd e', '']],
    ['"a\\$b\\"c\\\\"', ['a\\$b"c\\']],
    ["$'a\\n' #x", ['$a\\n', '#x']],
    ['a\\ b \\\n', ['a b', '\n']],
  ];
  for (const [text, words] of cases) assert.equal(splitWords(text), words);
  assert.throws(() => splitWords('a "b'), /No closing quotation/);
  assert.throws(() => splitWords("it's"), /No closing quotation/);
  assert.throws(() => splitWords('a\\'), /No escaped character/);
});

test('words are quoted as by Python', () => {
  assert.equal(['', 'a/b=c', "it's", 'é'].map(quote), ["''", 'a/b=c', `'it'"'"'s'`, "'é'"]);
});

test.run();
