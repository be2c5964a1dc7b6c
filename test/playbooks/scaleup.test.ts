import { cpSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, ROOT, runCommand } from '../support/playbook.ts';

function example() {
  const cwd = join(folderWith(), 'a folder');
  cpSync(join(ROOT, 'playbooks'), cwd, { recursive: true, filter: (path) => !path.endsWith('scratch') });
  return (...args) => runCommand('tsible-playbook', ['scaleup.yml', '-i', 'inventory', ...args], { cwd });
}

const recap = ({ stdout }) => [...stdout.matchAll(/^(\w+) +: ok=(\d+) +changed=(\d+)/gm)].map((match) => match.slice(1).join(' '));

test('the example gives the recap and files that Ansible gives, and a second run changes nothing', () => {
  const run = example();
  const first = run('-vvv');
  assert.is(first.status, 0, first.output);
  assert.equal(recap(first), ['infra1 13 8', 'master1 7 3', 'node3 13 8', 'node4 13 8']);
  for (const file of ['node.env', 'cni.json', 'runtime.conf', 'node-config.yaml']) {
    const written = first.read(`scratch/infra1/etc/cluster/${file}`).replace(/^architecture: \w+$/m, 'architecture: any');
    assert.is(written, readFileSync(join(ROOT, 'fixtures/scaleup', file), 'utf8'));
  }
  const token = 'scratch/node3/etc/cluster/join-token';
  assert.is(statSync(join(first.folder, token)).mode & 0o777, 0o600);
  assert.not.match(first.output, first.read(token));
  assert.equal(recap(run()), ['infra1 12 0', 'master1 7 0', 'node3 12 0', 'node4 12 0']);
});

test('check mode works before any node exists, and makes none', () => {
  const { status, output, folder } = example()('--check');
  assert.is(status, 0, output);
  assert.not(existsSync(join(folder, 'scratch/node3')));
});

test.run();
