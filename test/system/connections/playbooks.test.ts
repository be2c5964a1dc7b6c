import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { useFleet } from './fleet.ts';

const fleet = useFleet({ count: 2 });

function play(tasks, { files = {}, hosts = 'node1', status = 0, ...options } = {}) {
  const site = `- hosts: ${hosts}\n  gather_facts: false\n  tasks:\n    - import_tasks: tasks.yml\n`;
  const run = fleet.play({ 'site.yml': site, 'tasks.yml': tasks, ...files }, options);
  assert.is(run.status, status, run.output);
  return run;
}

test('raw and script answer as on a terminal, also where temporary files cannot be run', () => {
  fleet.sh('node1', 'mkdir /noexec; mount -t tmpfs -o noexec tmpfs /noexec');
  play(
    `
- {raw: 'echo $0; echo err >&2', register: raw}
- {script: hello.sh "a b", register: script, vars: {ansible_remote_tmp: /noexec}}
- assert:
    that: ["raw.stdout_lines == ['/bin/bash', 'err']", "script.stdout_lines == ['bash a b']", raw.stdout.endswith(crlf)]
  vars: {crlf: "\\r\\n"}`,
    { files: { 'hello.sh': '#!/bin/bash\necho ${BASH_VERSION:+bash} "$1"\n' } },
  );
  assert.is(fleet.sh('node1', 'ls /noexec'), '');
});

test('wait_for sees ports from the host, by perl or by bash', () => {
  play(`
- wait_for: {port: 22, search_regex: OpenSSH}
- wait_for: {port: 22}
- wait_for: {port: 23, state: stopped}
- wait_for: {port: 22, host: 0.0.0.0, state: drained, exclude_hosts: [10.77.0.1], active_connection_states: [ESTABLISHED]}
- {wait_for: {port: 22, host: node1, state: drained, timeout: 1}, register: busy, ignore_errors: true}
- assert: {that: "busy.msg == 'Timeout when waiting for node1:22 to drain'"}
- {command: mv /usr/bin/perl /usr/bin/perl.away, become: true}
- wait_for: {port: 22, search_regex: OpenSSH}
- wait_for: {port: 23, state: stopped}
- {command: mv /usr/bin/perl.away /usr/bin/perl, become: true}`);
});

test('expect answers a real password prompt', () => {
  play(`
- expect: {command: passwd deploy, responses: {'(?i)new password': [n3w-Passw0rd, n3w-Passw0rd]}}
  become: true
  register: changed
- assert: {that: ["'updated successfully' in changed.stdout", "'n3w' not in changed.stdout"]}`);
  assert.match(fleet.sh('node1', 'passwd -S deploy'), 'deploy P');
});

test('reboot waits for a new boot, and the play goes on', () => {
  fleet.serve(2200);
  // These hosts share the kernel, so their restart is that of one sshd and its connections.
  fleet.sh(
    'node1',
    `echo first >/run/boot; mkdir /fake; cat >/fake/shutdown <<'END'; chmod +x /fake/shutdown
#!/bin/sh
echo "$@" >/run/told
setsid sh -c 'kill $(cat /run/sshd-2200.pid); kill $(ss -Htnp "( sport = :2200 )" | grep -o "pid=[0-9]*" | cut -c5-)
  sleep 1; echo second >/run/boot; /usr/sbin/sshd -p 2200' </dev/null >/dev/null 2>&1 &
sleep 5
END`,
  );
  play(
    `
- {reboot: {search_paths: /fake, boot_time_command: cat /run/boot, reboot_timeout: 60}, become: true, register: restart}
- wait_for_connection:
- {command: cat /run/boot /run/told, register: after}
- assert: {that: [restart is changed, restart.rebooted, "after.stdout_lines == ['second', '-r 0 Reboot initiated by Ansible']"]}`,
    { args: ['-e', 'ansible_port=2200'] },
  );
});

test('an async command outlives its run', () => {
  const started = play(`
- {shell: 'until [ -e /tmp/go ]; do sleep 0.1; done; echo done', async: 120, poll: 0, register: job, become: true}
- meta: reset_connection
- debug: {msg: 'id={{ job.ansible_job_id }}'}`);
  play(`
- command: touch /tmp/go
- {async_status: {jid: ${/id=([\w.]+)/.exec(started.stdout)[1]}}, register: job, until: job is finished, retries: 60, delay: 0.2, become: true}
- assert: {that: job.stdout == 'done'}`);
});

test('100 hosts that delegate an edit to one file lose no line', () => {
  const crowd = `[crowd]\nguest[1:100]\n`;
  play(
    `
- lineinfile: {path: /etc/guests, line: '{{ inventory_hostname }}', create: true}
  delegate_to: node1
  become: true`,
    { hosts: 'crowd', files: { crowd }, args: ['-i', 'crowd', '-f', '100'] },
  );
  assert.is(new Set(readFileSync(fleet.path('node1', 'etc/guests'), 'utf8').trim().split('\n')).size, 100);
});

test('what a host says cannot redirect a connection, become a template, reach the terminal or leave a fetch folder', () => {
  fleet.sh('node1', `mkdir -p /etc/ansible/facts.d; echo '{"t": "{{ 6 * 7 }}"}' >/etc/ansible/facts.d/own.fact`);
  const status = JSON.stringify({ ansible_facts: { ansible_host: fleet.address('node2'), ansible_connection: 'local' } });
  fleet.sh('node1', `mkdir /jobs; echo '${status}' >/jobs/forged`);
  const run = play(
    `
- setup: {gather_subset: ['!all']}
- {async_status: {jid: forged}, vars: {ansible_async_dir: /jobs}}
- {command: hostname, register: name}
- assert: {that: ["name.stdout == 'node1'", "'42' not in ansible_local.own.t"]}
- {shell: "printf '\\\\033]0;title\\\\007'; printf '\\\\033[2J' >&2; false", ignore_errors: true}
- {shell: echo /etc/../../../../etc/hostname, register: path}
- {fetch: {src: '{{ path.stdout }}', dest: deep/er/fetched}, ignore_errors: true}`,
    { args: ['-vvv'] },
  );
  assert.not.match(run.output, '\x1b');
  assert.not.ok(existsSync(`${run.folder}/etc`));
  assert.ok(
    readdirSync(run.folder, { recursive: true }).every((path) => !path.endsWith('hostname') || path.startsWith('deep/er/fetched/')),
  );
});

test('no verbosity shows a password or a no_log value', () => {
  fleet.sh('node2', `useradd -m careful; echo careful:login-s3cret | chpasswd; echo 'careful ALL=(ALL) ALL' >>/etc/sudoers`);
  const files = {
    'secrets.yml': 'ansible_user: careful\nansible_password: login-s3cret\nansible_become_password: login-s3cret\nword: hidden-s3cret',
  };
  const run = play(
    `
- {command: whoami, become: true}
- {shell: 'cat; false', args: {stdin: '{{ word }}'}, no_log: true, ignore_errors: true}`,
    { hosts: 'node2', files, args: ['-vvvvvv', '-e', '@secrets.yml'] },
  );
  assert.match(run.output, '"stdout": "root"');
  assert.not.match(run.output, 's3cret');
});

test.run();
