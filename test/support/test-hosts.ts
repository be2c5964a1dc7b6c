import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { folderWith, ROOT, runCommand } from './playbook.ts';

function findTool() {
  if (process.env.TESTHOSTS) return process.env.TESTHOSTS;
  for (let folder = ROOT; folder !== '/'; folder = dirname(folder)) {
    const tool = join(folder, '../shared/tools/testhosts');
    if (existsSync(tool)) return tool;
  }
  throw new Error('Test hosts need ../shared/tools/testhosts, or its path in TESTHOSTS.');
}

function toolArguments(argv, { count = 1, systemd = false, python = true, debs = [], rtt = 0 }) {
  const flags = [
    '-n',
    count,
    '--rtt',
    rtt,
    '--debs',
    debs.join(' '),
    ...(systemd ? ['--systemd'] : []),
    ...(python ? [] : ['--no-python']),
  ];
  return [...flags.map(String), '--', ...argv];
}

/** Runs a command inside the private network of some throwaway hosts, with `TEST_INVENTORY` and `TEST_ROOTS` set. */
export async function runBesideHosts(argv, options = {}) {
  const [status] = await once(spawn(findTool(), toolArguments(argv, options), { stdio: ['ignore', 'inherit', 'inherit'] }), 'close');
  if (status !== 0) throw new Error(`${argv.join(' ')} ended with status ${status}.`);
}

/**
 * Gives this test file throwaway Debian hosts with real sshd: node1 to nodeN in the group `fleet`, with the user `deploy`.
 * Call it first. It runs the file again inside the hosts' private network, and exits with that run's status.
 */
export function useTestHosts(options = {}) {
  const { TEST_INVENTORY: inventory, TEST_ROOTS: roots } = process.env;
  if (!inventory || !roots) {
    const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
    process.exit(spawnSync(findTool(), toolArguments(self, options), { stdio: 'inherit' }).status ?? 1);
  }
  const text = readFileSync(inventory, 'utf8');
  const key = /^ansible_ssh_private_key_file=(.*)$/m.exec(text)[1];
  const knownHosts = /UserKnownHostsFile=(.*)$/m.exec(text)[1];
  const address = (name = 'node1') => new RegExp(`^${name} ansible_host=(.*)$`, 'm').exec(text)[1];
  return {
    inventory,
    key,
    knownHosts,
    address,
    /** Where a host's file is, seen from the controller. */
    path: (name, file) => join(roots, name, file),
    /** Runs shell text on a host as root, through the system's ssh, and gives its output. A failure is thrown. */
    sh(name, script) {
      const args = ['-i', key, '-o', `UserKnownHostsFile=${knownHosts}`, '-o', 'BatchMode=yes', `root@${address(name)}`, 'sh -e'];
      const { status, stdout, stderr } = spawnSync('ssh', args, {
        input: `{\n${script}\n} </dev/null`,
        encoding: 'utf8',
        timeout: 120_000,
      });
      if (status !== 0) throw new Error(`${name}: status ${status}: ${stdout}${stderr}`);
      return stdout;
    },
    /** Runs `site.yml` of these files on the hosts. */
    play: (files, { args = [], env = {}, folder = folderWith(files) } = {}) =>
      runCommand('tsible-playbook', ['-i', inventory, ...args, 'site.yml'], { cwd: folder, env }),
  };
}
