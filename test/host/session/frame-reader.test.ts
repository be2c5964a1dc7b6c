import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { FrameReader } from '../../../src/host/session/frame-reader.ts';

const TOKEN = 'abc';
const mark = (id, rest) => `\x1e${TOKEN}${id}:${rest}\n`;
const lookalike = fc
  .array(fc.constantFrom('\x1e', `\x1e${TOKEN}`, '\x1eab', mark(99, 'e0'), '\n', '\0', 'x', '\xff'))
  .map((parts) => parts.join(''));

function read(stream, cuts) {
  const replies = [''];
  const statuses = [];
  const reader = new FrameReader(TOKEN, {
    data: (id, chunk) => (replies[id] += chunk.toString('latin1')),
    mark: (id, kind, value) => {
      statuses.push([id, kind, value]);
      replies.push('');
    },
  });
  const bytes = Buffer.from(stream, 'latin1');
  for (let at = 0, turn = 0; at < bytes.length;) reader.push(bytes.subarray(at, (at += cuts[turn++ % cuts.length])));
  return { replies, statuses };
}

test('replies come out whole however the stream is cut', () => {
  const cuts = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(lookalike), cuts, (bodies, sizes) => {
      const { replies, statuses } = read(bodies.map((body, id) => body + mark(id, `e${id}`)).join(''), sizes);
      assert.equal(replies, [...bodies, '']);
      assert.equal(
        statuses,
        bodies.map((_, id) => [id, 'e', String(id)]),
      );
    }),
    { seed: 3, numRuns: 1000 },
  );
});

test('a mark that never ends is not hoarded', () => {
  const endless = `\x1e${TOKEN}0:${'x'.repeat(100)}`;
  assert.equal(read(endless, [7]), { replies: [endless], statuses: [] });
});

test.run();
