import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { survey } from '../../../../modules/builtin/facts/survey.ts';
import { createHost } from '../../../../src/host/files/create-host.ts';
import { openLocalShell } from '../../../../src/host/local-shell.ts';
import { folderWith } from '../../../support/playbook.ts';

const local = openLocalShell();
const host = createHost(local.shell);
test.after(() => local.close());

test('files, their absence and commands are read together', async () => {
  const folder = folderWith({ 'a/one': 'x: 1\n\ny', 'b/one': '' });
  const probe = { files: [`${folder}/*/one`], exists: [`${folder}/[bc]/one`], script: 'ask echo sh -c \'echo "$1"; exit 3\' sh "$1"' };
  const seen = await survey(host, [probe], ['$(no) "code"']);
  assert.equal([seen.text(`${folder}/a/one`), seen.text(`${folder}/b/one`)], ['x: 1\n\ny', undefined]);
  assert.equal(seen.names(folder), ['a', 'b']);
  assert.equal([seen.output('echo'), seen.status('echo')], ['$(no) "code"', 3]);
});

test('more paths than one command can take are still read', async () => {
  const folder = folderWith({ last: 'found' });
  const prelude = `set -- ${'/nowhere'.repeat(100)}; for n in 1 2 3 4 5 6 7 8 9 10 11 12 13; do set -- "$@" "$@"; done`;
  const seen = await survey(host, [{ prelude, files: ['"$@"', `${folder}/last`] }]);
  assert.is(seen.text(`${folder}/last`), 'found');
});

test('a missing program, or a script that stops early, is an error', async () => {
  const complaint = (script) =>
    survey(host, [{ script }]).then(
      () => 'none',
      ({ message }) => message,
    );
  assert.match(await complaint('need no-such-tool'), 'Failed to find required executable "no-such-tool"');
  assert.match(await complaint('echo broke >&2; exit 1'), 'Could not examine the host: broke');
});

test.run();
