import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { encrypt } from '../../src/vault/vault.ts';
import { folderWith, runCommand, runPlaybook, runTasks } from '../support/playbook.ts';

const FILES = {
  hosts: '[web]\na\nb\nc port=8443\n',
  'group_vars/web.yml': 'base: 8000\nport: "{{ base + 80 }}"\n',
  'roles/site/defaults/main.yml': 'port: 80\n',
  'roles/site/templates/conf.j2': '{{ url }}',
  'roles/site/tasks/main.yml': `- name: Configure
  template: src=conf.j2 dest={{ inventory_hostname }}.conf
  vars: {url: "x:{{ port }}"}
- debug: msg=unrelated
- set_fact: {port: 1}
- debug: msg={{ hostvars.c.port }}
  run_once: true
`,
  'site.yml': '- hosts: all\n  gather_facts: false\n  roles: [site]\n',
};
const explanationIn = ({ stdout }) => stdout.slice(stdout.indexOf('EXPLAIN'));

test('each task that reads the variable is shown, with equal hosts together', () => {
  assert.is(
    explanationIn(runPlaybook(FILES, { args: ['--explain', 'port,other'] })),
    `EXPLAIN [port, other]
TASK [site : Configure] roles/site/tasks/main.yml:1
  a, b
    port = 8080
      won   playbook group_vars  group_vars/web.yml:2            "{{ base + 80 }}"
      lost  role defaults        roles/site/defaults/main.yml:1  80
  c
    port = 8443
      won   inventory host vars  hosts:4                         8443
      lost  playbook group_vars  group_vars/web.yml:2            "{{ base + 80 }}"
      lost  role defaults        roles/site/defaults/main.yml:1  80

TASK [site : debug] roles/site/tasks/main.yml:6
  hostvars['c']
    port = 1
      won   set_fact and register  roles/site/tasks/main.yml:5  1
      lost  inventory host vars    hosts:4                      8443
      lost  playbook group_vars    group_vars/web.yml:2         "{{ base + 80 }}"

No task read other.
`,
  );
});

test('tsible-inventory explains without a run', () => {
  const run = runCommand('tsible-inventory', ['-i', 'hosts', '--host', 'c', '-e', 'port=9', '--explain', 'port,prot'], {
    cwd: folderWith(FILES),
  });
  assert.match(run.stdout, /^port = "9"\n {2}won {3}extra vars .*\n {2}lost {2}inventory host vars +hosts:4 +8443\n/);
  assert.match(run.stdout, "prot: undefined. Did you mean 'port'?");
});

test('explaining shows no secret, and runs no lookup again', () => {
  const run = runTasks(
    `
- command: echo {{ pin }} {{ url }} {{ counted }} {{ ansible_password | length }}
  vars: {ansible_password: QQ4, url: "u:{{ pin }}", counted: "{{ lookup('pipe', 'echo >> calls') }}"}
- set_fact: {later: QQ1}
  no_log: true
- command: echo {{ later }}
- command: echo {{ own }}
  vars: {own: QQ2}
  no_log: "{{ true }}"`,
    {
      files: { pass: 'pw', 'group_vars/all.yml': encrypt('pin: QQ3', { id: 'default', password: Buffer.from('pw') }) },
      args: ['--vault-password-file', 'pass', '--explain', 'pin,url,counted,later,own,ansible_password'],
    },
  );
  assert.is(run.status, 0, run.output);
  assert.not.match(run.output, 'QQ');
  for (const line of ['pin = "********"', 'later = "********"', 'own: not shown', 'counted: not evaluated']) assert.match(run.stdout, line);
  assert.is(run.read('calls'), '\n');
});

test.run();
