import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { formatMode, resolveMode } from '../../../src/sdk/files/modes.ts';

const CASES = [
  ['0644', 0, '0644'],
  [420, 0, '0644'],
  ['0o4755', 0, '04755'],
  ['u=rw,g=r,o=', 0o7777, '0640'],
  ['+w', 0o444, '0644'],
  ['a+w', 0o444, '0666'],
  ['g=u', 0o740, '0770'],
  ['u+r-w', 0o200, '0400'],
  ['a+X', 0o644, '0644'],
  ['a+X', 0o744, '0755'],
  ['ug+s,+t', 0o755, '07755'],
  ['o+s', 0o755, '0755'],
];

test('modes are read as Ansible reads them', () => {
  const results = CASES.map(([wanted, mode]) => [wanted, mode, formatMode(resolveMode(wanted, { mode, isDirectory: false, umask: 0o22 }))]);
  assert.equal(results, CASES);
});

test('anything else is refused', () => {
  for (const wanted of ['u=foo', 'ao=r', '0648', 1.5, true]) {
    assert.throws(() => resolveMode(wanted, { mode: 0, isDirectory: false, umask: 0 }), /octal or symbolic/);
  }
});

test.run();
