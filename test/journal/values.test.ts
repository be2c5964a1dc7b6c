import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Decoder, Encoder } from '../../src/journal/values.ts';
import { Answers } from '../../src/journal/answers.ts';
import { Progress } from '../../src/journal/progress.ts';
import { DateTime } from '../../src/values/dates.ts';
import { markedItems, openedVault, packed } from '../../src/values/marks.ts';
import { repr } from '../../src/values/text.ts';
import { TimeDelta } from '../../src/values/time-delta.ts';
import { OMIT, TemplateText, tuple } from '../../src/values/value.ts';

const roundTrip = (value) => new Decoder((text) => text).decode(JSON.parse(JSON.stringify(new Encoder().encode(value))));

test('any value comes back as it was', () => {
  const objects = fc.constantFrom(
    OMIT,
    new TemplateText('{{ a }}'),
    new TimeDelta(-5n),
    DateTime.of([2020, 2, 3]),
    DateTime.of([2020, 2, 3, 4, 5, 6, 7], 3600),
  );
  const leaf = fc.oneof(fc.constant(null), fc.boolean(), fc.bigInt(), fc.double(), fc.string({ unit: 'binary' }), fc.uint8Array(), objects);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie('value'), { maxLength: 3 }),
      fc.array(tie('value'), { maxLength: 3 }).map(tuple),
      fc.array(fc.tuple(fc.oneof(fc.string(), fc.bigInt()), tie('value')), { maxLength: 3 }).map((pairs) => new Map(pairs)),
    ),
  }));
  fc.assert(
    fc.property(value, (one) => repr(roundTrip([one, [one]])) === repr([one, [one]])),
    { seed: 1, numRuns: 200 },
  );
});

test('text from a vault comes back as text, and is still known to be from one', () => {
  const list = roundTrip(packed([openedVault('sealed', 'secret'), 'secret']));
  assert.equal(list, ['secret', 'secret']);
  assert.equal(
    markedItems(list).map((item) => item.source?.ciphertext),
    ['sealed', undefined],
  );
});

test('a list that every item of a loop holds is written once', () => {
  const all = Array.from({ length: 500 }, (_, index) => `item ${index}`);
  assert.ok(JSON.stringify(new Encoder().encode(all.map(() => [all]))).length < 20_000);
});

test('vars_prompt gets its earlier answers, and other questions are asked anew', async () => {
  const progress = new Progress();
  progress.add({ type: 'answer', name: 'release', text: '1.2' });
  const kept = [];
  const answers = new Answers(
    progress,
    async () => 'typed',
    (...pair) => kept.push(pair),
  );
  const given = [];
  for (const event of [{ type: 'vars-prompt', name: 'release' }, { type: 'vars-prompt', name: 'other' }, { type: 'play-start' }]) {
    answers.watch(event);
    given.push(await answers.prompt({ message: '?' }));
  }
  assert.equal([given, kept], [['1.2', 'typed', 'typed'], [['other', 'typed']]]);
});

test.run();
