import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { folderWith, ROOT } from './playbook.ts';
import { eventually, isGone, isRunning } from './processes.ts';

const SITE = `
- hosts: all
  gather_facts: false
  tasks:
    - shell: sleep 600 >/dev/null 2>&1 & echo $! >{{ notes }}/daemon-{{ inventory_hostname }}
    - shell: echo $$ >{{ notes }}/job-{{ inventory_hostname }}; exec sleep 600
      async: 600
      poll: 0
    - shell: |
        nohup sh -c 'echo $$ >{{ notes }}/nohup-{{ inventory_hostname }}; exec sleep 600' >/dev/null 2>&1 &
        sleep 600 & echo $! >{{ notes }}/command-{{ inventory_hostname }}; wait`;

/**
 * Signals a run while each host is in a long command, which must end, unlike what earlier tasks left behind. The hosts share
 * this process table and write to the folder `notes`, which `locate` finds from here. Gives the run's exit status.
 */
export async function interrupt({ signals, hosts, args, notes = folderWith(), locate = (_, path) => path }) {
  const folder = folderWith({ 'site.yml': SITE });
  const argv = [join(ROOT, 'bin/tsible-playbook'), ...args, '-T', '60', '-f', String(hosts.length), '-e', `notes=${notes}`, 'site.yml'];
  const child = spawn(process.execPath, argv, { cwd: folder, env: { PATH: process.env.PATH, HOME: folder }, stdio: 'ignore' });
  const exit = once(child, 'exit');
  const pids = (kind) =>
    hosts.map((host) => locate(host, `${notes}/${kind}-${host}`)).map((file) => existsSync(file) && Number(readFileSync(file, 'utf8')));
  const all = () => ['daemon', 'job', 'nohup', 'command'].flatMap(pids);
  try {
    await eventually(() => all().every(Boolean), 'The commands did not start.');
    for (const signal of signals) child.kill(signal);
    const [status] = await exit;
    await eventually(() => pids('command').every(isGone), 'A command lives on.');
    assert.ok([...pids('daemon'), ...pids('job')].every(isRunning), 'What a finished task left behind was stopped.');
    if (signals.includes('SIGKILL')) assert.ok(pids('nohup').every(isRunning), 'nohup gave no protection.');
    return status;
  } finally {
    child.kill('SIGKILL');
    for (const pid of all()) if (pid && !isGone(pid)) process.kill(pid, 'SIGKILL');
  }
}
