import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { createHost } from '../../../src/host/files/create-host.ts';

test("a look travels with those of its own owner, and no other's", async () => {
  const memo = new Map();
  const sent = [];
  const hostOf = (owner) =>
    createHost({
      owner,
      memo,
      async script(_, [marker, , , ...paths]) {
        sent.push([owner, ...paths]);
        return { rc: 0, stdoutBytes: Buffer.from(`${marker}.`) };
      },
    });
  await Promise.all([hostOf('a').stat('/1'), hostOf('b').stat('/2'), hostOf('a').stat('/3')]);
  assert.equal(sent, [
    ['a', '/1', '/3'],
    ['b', '/2'],
  ]);
});

test.run();
