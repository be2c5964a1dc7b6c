import { spawnSync } from 'node:child_process';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, runCommand } from '../support/playbook.ts';
import { filesIn, projectWith } from '../support/tutorial.ts';

const node = (cwd, ...args) => spawnSync(process.execPath, args, { cwd, env: { PATH: process.env.PATH, HOME: cwd }, encoding: 'utf8' });

test('the plugins of the tutorial work together, with no node_modules', () => {
  const cwd = folderWith(filesIn('plugins.md'));
  const first = runCommand('tsible-playbook', ['site.yml', '-i', 'rack.yml'], { cwd });
  assert.match(first.output, /Files written: 2\n$/, first.output);
  assert.match(first.read('motd-1'), /^rack-one [\da-f]{4}$/);
  assert.match(runCommand('tsible-playbook', ['site.yml', '-i', 'rack.yml'], { cwd }).output, /Files written: 0\n$/);
});

test("the tutorial's tests pass", () => {
  const { stdout } = node(projectWith(filesIn('plugins.md')), '--test', '--test-reporter=tap', 'library/plugins.test.mjs');
  assert.match(stdout, /# pass 2\n# fail 0/, stdout);
});

test("the library's example prints only what it logs", () => {
  const hosts = '[web]\nweb1 port=80\nweb2\n[web:vars]\nansible_connection=local\n';
  const site = '- hosts: web1\n  gather_facts: false\n  tasks:\n    - name: Deploy\n      fail: msg="no {{ version }}"\n';
  const { status, stdout, stderr } = node(projectWith({ ...filesIn('library.md'), hosts, 'site.yml': site }), 'deploy.mjs');
  assert.is(stderr, 'web1 no 1.4\n');
  assert.is(stdout, "[ 'web1' ] { ansible_connection: 'local', port: 80 }\n523\nweb1 Deploy failed\n");
  assert.is(status, 2);
});

test.run();
