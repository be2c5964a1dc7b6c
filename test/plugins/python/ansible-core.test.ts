import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadConfig } from '../../../src/config/config.ts';
import { findAnsibleCore } from '../../../src/plugins/python/ansible-core.ts';
import { folderWith, ROOT } from '../../support/playbook.ts';

/** A folder with a launcher, and a stand-in for its Python that notes each start. */
function installation() {
  const answer = '{"python": "%s", "directory": "/lib/ansible", "version": "2.20.0", "sysPath": []}';
  const folder = folderWith({ python3: `#!/bin/sh\necho started >>"$0.log"; printf '${answer}' "$0"\n` });
  writeFileSync(join(folder, 'ansible-playbook'), `#!${folder}/python3\n`);
  return folder;
}

const find = (env) => findAnsibleCore(loadConfig({ cwd: env.HOME, env }));

test('tsible under the name ansible-playbook is passed over, and never run', () => {
  const [linked, real] = [folderWith(), installation()];
  const shim = folderWith({ 'ansible-playbook': '#!/bin/sh\n: >"$0.ran"\nexec tsible-playbook "$@"\n' });
  symlinkSync(join(ROOT, 'bin/tsible-playbook'), join(linked, 'ansible-playbook'));
  assert.is(find({ HOME: shim, PATH: `${linked}:${shim}` }), undefined);
  assert.is(find({ HOME: shim, PATH: `${linked}:${shim}:${real}` }).python, join(real, 'python3'));
  assert.not(existsSync(join(shim, 'ansible-playbook.ran')));
});

test('Python is asked once', () => {
  const real = installation();
  const env = { HOME: folderWith(), TSIBLE_ANSIBLE_CORE: join(real, 'ansible-playbook') };
  assert.equal(find(env), find(env));
  assert.is(readFileSync(join(real, 'python3.log'), 'utf8'), 'started\n');
});

test('a setting that leads nowhere is an error', () => {
  assert.throws(() => find({ HOME: folderWith(), PATH: installation(), TSIBLE_ANSIBLE_CORE: '/nowhere' }), /names \/nowhere/);
});

test.run();
