import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, ROOT } from '../../support/playbook.ts';
import { until } from './until.ts';

const gate = (name) => `for i in $(seq 900); do [ -e ${name} ] && break; sleep 0.1; done`;
const SITE = `
- hosts: all
  gather_facts: false
  tasks:
    - name: Check the disk
      shell: echo "no room on {{ inventory_hostname }}" >&2; exit 3
      when: inventory_hostname in ['web1', 'web2']
    - name: Wait for the slow host with a long name
      shell: "{{ 'echo waiting; ${gate('first')}' if inventory_hostname == 'web4' else 'true' }}"
    - pause: { prompt: Which release }
      register: asked
    - name: Install {{ asked.user_input }}
      shell: ${gate('never')}
`;

const folder = folderWith({ hosts: 'web[1:4]\n', 'site.yml': SITE });
const env = { PATH: process.env.PATH, HOME: folder, LANG: 'C.UTF-8' };
const tmux = (...args) => execFileSync('tmux', ['-S', join(folder, 'socket'), '-f', '/dev/null', ...args], { env, encoding: 'utf8' });
const screen = () => tmux('capture-pane', '-p', '-J', '-S', '-').replace(/ +$/gm, '').trimEnd();
const showing = (pattern) =>
  until(
    () => pattern.test(screen()),
    () => `${pattern} in\n${screen()}`,
  );

test.after(() => tmux('kill-server'));

test('the status line gives way to output, resizing, a question and Ctrl-C, and failures end the run', async () => {
  const command = `${process.execPath} ${ROOT}/bin/tsible-playbook -i hosts -c local --live --report run.html site.yml`;
  tmux('new-session', '-d', '-x', '110', '-y', '50', '-c', folder, 'sh', '-c', `trap : INT; ${command}; echo "status $?"; sleep 300`);
  await showing(/\[web4\] waiting\n(.*\n)*1 done, 1 running, 2 failed \| slowest: web4 \d+s \| Wait for the slow host with a long name$/);

  tmux('resize-window', '-x', '40');
  await showing(/\n1 done, 1 running, 2 failed \| slowest:$/);
  tmux('resize-window', '-x', '110');
  await showing(/with a long name$/);

  writeFileSync(join(folder, 'first'), '');
  await showing(/Which release:$/);
  tmux('send-keys', '1.4', 'Enter');
  await showing(/0 done, 2 running, 2 failed \| slowest: web3 \d+s \| Install 1\.4$/);

  tmux('send-keys', 'C-c');
  await showing(/status 99$/);
  const text = screen();
  assert.not.match(text, /running,|slowest/);
  for (const kept of ['[web4] waiting\n', 'changed: [web3]\n', 'changed: [web4]\n', 'Which release:\n1.4\n']) assert.match(text, kept);
  assert.match(text, `2 hosts failed at [Check the disk] ${folder}/site.yml:5\n  non-zero return code (rc 3): no room on <host>\n`);
  assert.match(text, '<host>\n  web1, web2\n');
  assert.match(readFileSync(join(folder, 'run.html'), 'utf8'), '"ending":"stopped","fault":"User interrupted execution"');
});

test.run();
