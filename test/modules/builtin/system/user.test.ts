import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { changesFor, looksHashed } from '../../../../modules/builtin/system/user/changes.ts';
import { busyboxTools, shadowTools } from '../../../../modules/builtin/system/user/tools.ts';

const GROUPS = { app: { name: 'app', gid: 2000 }, adm: { name: 'adm', gid: 4 }, sudo: { name: 'sudo', gid: 27 } };
const aging = { min: 0, max: 99_999, warn: 7, inactive: -1, expires: -1 };

/** The steps that change a user who is listed in `app`, the primary group, and in `adm`. */
function steps(given, { busybox = false, ...held } = {}) {
  const account = { uid: 1000, gid: 2000, hash: '$1$old', aging, memberships: [GROUPS.app, GROUPS.adm], ...held };
  const seen = { account, busybox, group: (name) => GROUPS[name] };
  const args = { name: 'ann', update_password: 'always', append: true, ...given };
  return (busybox ? busyboxTools : shadowTools).modify({ args, seen, changes: changesFor(args, seen) });
}

test('groups are joined and left with the fewest commands', () => {
  assert.equal(steps({ groups: ['adm'] }), []);
  assert.equal(steps({ groups: ['adm, sudo'] }), [['usermod', '-a', '-G', 'sudo', 'ann']]);
  assert.equal(steps({ groups: ['sudo', 'adm'], append: false }), [['usermod', '-G', 'adm,sudo', 'ann']]);
  assert.equal(steps({ groups: [], append: false }), [['usermod', '-G', '', 'ann']]);
});

test("BusyBox's listing of the primary group is left alone", () => {
  assert.equal(steps({ groups: ['adm'], append: false }, { busybox: true }), []);
  assert.equal(steps({ groups: ['sudo'], append: false }, { busybox: true }), [
    ['addgroup', 'ann', 'sudo'],
    ['delgroup', 'ann', 'adm'],
  ]);
});

test('a password hash is never an argument', () => {
  assert.equal(steps({ password: '$1$new', password_lock: true }), [{ argv: ['chpasswd', '-e'], stdin: 'ann:!$1$new\n' }]);
  assert.equal(steps({ password: '$1$old', password_lock: true }), [['usermod', '-L', 'ann']]);
  assert.equal(steps({ password: '$1$new', update_password: 'on_create' }), []);
});

test('an expiry counts in whole days', () => {
  assert.equal(steps({ expires: 86_400 * 2 + 5 }), [['usermod', '-e', '1970-01-03', 'ann']]);
  assert.equal(steps({ expires: 86_400 * 2 + 5 }, { aging: { ...aging, expires: 2 } }), []);
  assert.equal(steps({ expires: -2_000_000 }), []);
});

test('plain text is told from a hash', () => {
  assert.equal(['hunter2', '$6$salt$short', '$1$salt$qJH7.N4xYta3aEG/dfqo/0', '*'].map(looksHashed), [false, false, true, true]);
});

test.run();
