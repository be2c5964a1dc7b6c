import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { escapeField, unescapeField } from '../../../modules/builtin/facts/mounts.ts';
import { withEntry, withoutEntry } from '../../../modules/posix/fstab.ts';

const SEEDED = { seed: 5, numRuns: 200 };
const TABLE = '# root\nUUID=1  /  ext4  errors=remount-ro  0  1 # first\r\n/swap1 none swap sw 0 0\n';
const entry = (fields) => ({ src: '/dev/sdb', fstype: 'xfs', opts: 'defaults', dump: '0', passno: '0', ...fields });
const field = fc.stringMatching(/^[a-z0-7 \t\n\\&#é]{0,10}$/);

test('any field survives escaping, as one word', () => {
  fc.assert(
    fc.property(field, (text) => unescapeField(escapeField(text)) === text && !/\s/.test(escapeField(text))),
    SEEDED,
  );
});

test('an entry is added once, and its removal restores the file', () => {
  fc.assert(
    fc.property(field, (name) => {
      const mount = entry({ name: `/mnt/${name}` });
      const added = withEntry(TABLE, mount);
      assert.is.not(added, TABLE);
      assert.is(withEntry(added, mount), added);
      assert.is(withoutEntry(added, mount), TABLE);
    }),
    SEEDED,
  );
});

test('a line that already says the same keeps its layout', () => {
  assert.is(withEntry(TABLE, entry({ src: 'UUID=1', name: '/', fstype: 'ext4', opts: 'errors=remount-ro', passno: '1' })), TABLE);
});

test('swap areas are told apart by their source', () => {
  const swap = entry({ src: '/swap2', name: 'none', fstype: 'swap', opts: 'sw' });
  assert.is(withEntry(TABLE, swap), `${TABLE}/swap2 none swap sw 0 0\n`);
  assert.is(withoutEntry(TABLE, swap), TABLE);
});

test.run();
