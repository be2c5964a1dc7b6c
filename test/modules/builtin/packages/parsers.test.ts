import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { DpkgState, parsePolicy } from '../../../../modules/builtin/packages/apt/database.ts';
import { editSources, filenameFor } from '../../../../modules/builtin/packages/apt/source-lists.ts';
import { compareVersions } from '../../../../modules/builtin/packages/apt/versions.ts';
import { dearmor, publicKeysIn } from '../../../../modules/builtin/packages/family/openpgp.ts';
import { meets, parseRequirement, rejoin } from '../../../../modules/builtin/packages/pip/requirements.ts';
import { parseTransaction } from '../../../../modules/builtin/packages/rpm/dnf-command.ts';
import { compareEvr, isOlderThan, matchesSpec } from '../../../../modules/builtin/packages/rpm/packages.ts';
import { formatRepoFile, parseRepoFile } from '../../../../modules/builtin/packages/rpm/repo-file.ts';
import { ROOT } from '../../../support/playbook.ts';

const fixture = (name) => readFileSync(join(ROOT, 'fixtures/packages', name));
const versions = JSON.parse(fixture('versions.json'));
const SEEDED = { seed: 5, numRuns: 200 };

const comparePython = (left, right) => ['<', '==', '>'].findIndex((relation) => meets(left, parseRequirement(`a${relation}${right}`))) - 1;
for (const [kind, compare] of Object.entries({ debian: compareVersions, rpm: compareEvr, python: comparePython })) {
  test(`${kind} versions are in order`, () => {
    const list = versions[`${kind}, oldest first`];
    list.forEach((left, i) => list.forEach((right, j) => assert.is(compare(left, right), Math.sign(i - j), `${left} against ${right}`)));
  });
}

test('a foreign architecture does not stand in for the native one', () => {
  const dpkg = new DpkgState(
    'dpkg\tamd64\tinstall ok installed\t1\nlib\ti386\thold ok installed\t2\nold\tall\tdeinstall ok config-files\t3\n',
  );
  assert.equal(
    ['lib', 'lib:i386', 'dpkg:amd64', 'old'].map((name) => dpkg.installedVersion(name)),
    [undefined, '2', '1', undefined],
  );
  assert.is(dpkg.entry('old').status, 'config-files');
});

test('a policy listing gives candidates and versions', () => {
  const table = '     2.0 500 (phased 10%)\n        500 http://a b/main amd64 Packages\n *** 1:1.0 -1\n        100 /var/lib/dpkg/status\n';
  const text = `a:i386:\n  Installed: 1:1.0\n  Candidate: 2.0\n  Version table:\n${table}b:\n  Candidate: (none)\n  Version table:\n`;
  assert.equal(
    [...parsePolicy(text)],
    [
      ['a:i386', { candidate: '2.0', versions: ['2.0', '1:1.0'] }],
      ['b', { candidate: undefined, versions: [] }],
    ],
  );
});

test('editing sources leaves other lines as they are', () => {
  const files = new Map([
    ['a', '#note\r\n# deb  http://x y z # why\r\n'],
    ['b', 'deb http://w y z'],
  ]);
  assert.equal([...editSources(files, 'deb http://x y z', true, 'c')], [['a', '#note\r\ndeb  http://x y z # why\r\n']]);
  assert.equal([...editSources(files, 'deb http://x y z', false, 'c')], []);
  assert.equal([...editSources(files, 'deb http://v y z', true, 'b')], [['b', 'deb http://w y z\ndeb http://v y z\n']]);
  assert.equal([...editSources(files, 'deb http://w y z', false, 'c')], [['b', '']]);
});

test("a source's file is named without its credentials", () => {
  assert.is(filenameFor('deb [arch=amd64 signed-by=/k] https://ann:word@example.com/apt/ stable main'), 'example_com_apt');
});

test('keys have the fingerprints that gpg shows, armored or not', () => {
  const armored = fixture('sample-key.asc');
  const expected = [
    ['3525B512295A282D575ACB48D5EFD8B754C7AD61', true],
    ['9FE07448887ABF217242853EE95F1A9AEAC37444', false],
  ];
  for (const file of [armored, dearmor(armored), Buffer.from(`text\n${armored}`.replaceAll('\n', '\r\n'))]) {
    assert.equal(
      publicKeysIn(file).map(({ fingerprint, primary }) => [fingerprint, primary]),
      expected,
    );
  }
});

test('any bytes can be searched for keys', () => {
  fc.assert(
    fc.property(fc.uint8Array(), (bytes) => publicKeysIn(Buffer.from(bytes)).every(({ id }) => id.length === 16)),
    SEEDED,
  );
});

test('rpm specs', () => {
  const held = { name: 'app', evr: '2:1.5-3.el9', arch: 'noarch' };
  const matching = ['app', 'a*', 'app.noarch', 'app-1.5', 'app-2:1.5-3.el9.noarch', 'app >= 1.5', 'app<1.10'];
  assert.equal(
    [...matching, 'ap', 'app-1', 'app > 1.5'].filter((spec) => matchesSpec(held, spec)),
    matching,
  );
  assert.equal(
    ['app-1.4', 'app < 1.5', 'app-1.6', 'app-devel', 'app-1.5'].filter((spec) => isOlderThan(spec, held)),
    ['app-1.4', 'app < 1.5'],
  );
});

test("a transaction table, with yum's wrapped rows and dnf5's replacements", () => {
  const table = [
    'Updating:',
    ' a-very-long-name',
    '        x86_64   1:2.0-1.el7   updates   1.2 M',
    'Installing for dependencies:',
    ' lib  noarch  0:1-1  base  10.0 KiB',
    '   replacing lib  noarch  0.9-1  base  9.0 KiB',
    '',
    'Transaction Summary',
    'Removing:',
    ' other  noarch  1-1  base  1 k',
  ];
  assert.equal(parseTransaction(table.join('\n')), [
    { name: 'a-very-long-name', arch: 'x86_64', evr: '1:2.0-1.el7', heading: 'Updating' },
    { name: 'lib', arch: 'noarch', evr: '1-1', heading: 'Installing' },
  ]);
});

test('a repo file reads back as it was written, also with a BOM and CRLF', () => {
  const word = fc.stringMatching(/^[a-z][a-z\d_]{0,6}$/);
  const value = fc.array(fc.stringMatching(/^[a-z$][\w:/=.$-]{0,12}$/), { minLength: 1, maxLength: 3 }).map((lines) => lines.join('\n'));
  const mapOf = (item) => fc.array(fc.tuple(word, item), { maxLength: 4 }).map((entries) => new Map(entries));
  fc.assert(
    fc.property(mapOf(mapOf(value)), (file) => {
      const text = formatRepoFile(file);
      assert.equal(parseRepoFile(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'a.repo'), file);
    }),
    SEEDED,
  );
  assert.throws(() => parseRepoFile('\nstray', 'a.repo'), /a\.repo:2/);
});

test('pip requirements', () => {
  assert.equal(rejoin(['a>=1', '<2', 'b[x', 'y]', 'c, d']), ['a>=1,<2', 'b[x,y]', 'c', 'd']);
  const met = ['A_b', 'a==1.4.*', 'a~=1.2', 'a==1.4.2.0', 'a (>=1, !=1.3)'];
  assert.equal(
    [...met, 'a~=1.3.0', 'a!=1.*', 'a>1.4.2'].filter((text) => meets('1.4.2', parseRequirement(text))),
    met,
  );
  assert.is(parseRequirement('git+https://example.com/a.git'), undefined);
});

test.run();
