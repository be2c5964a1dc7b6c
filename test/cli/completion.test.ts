import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ROOT } from '../support/playbook.ts';

const COMPLETE = 'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _tsible "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"';

const CASES = {
  'tsible-playbook site.yml --che': '--check',
  'tsible-playbook --ask-vault': '--ask-vault-password --ask-vault-pass',
  'tsible-playbook -i ': '',
  'tsible all --module-n': '--module-name',
  'tsible-vault enc': 'encrypt encrypt_string',
  'tsible-vault edit enc': '',
  'tsible-galaxy collection i': 'install init',
  '/usr/bin/tsible-galaxy collection install --up': '--upgrade',
};

for (const [line, expected] of Object.entries(CASES)) {
  test(`bash completes: ${line}`, () => {
    const args = ['-c', COMPLETE, join(ROOT, 'completions/tsible.bash'), ...line.split(' ')];
    assert.is(execFileSync('bash', args, { encoding: 'utf8' }).trim(), expected);
  });
}

test.run();
