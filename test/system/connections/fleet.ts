import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { withConnections } from '../../support/connections.ts';
import { folderWith } from '../../support/playbook.ts';
import { useTestHosts } from '../../support/test-hosts.ts';

export const run = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });

/** Test hosts, and an operator whose `~/.ssh` is empty. The mount that moves root's home is private to the hosts' namespace. */
export function useFleet(options) {
  const hosts = useTestHosts({ python: false, ...options });
  const home = folderWith();
  // A busy machine must not pass for a silent host.
  const patient = { ANSIBLE_TIMEOUT: '60' };
  mkdirSync(`${home}/.ssh`, { mode: 0o700 });
  writeFileSync(`${home}/passwd`, readFileSync('/etc/passwd', 'utf8').replace(':/root:', `:${home}:`));
  run('mount', '--bind', `${home}/passwd`, '/etc/passwd');
  const trusting = `-o UserKnownHostsFile=${hosts.knownHosts}`;
  const login = { host: hosts.address(), user: 'deploy', private_key_file: hosts.key, ssh_common_args: trusting };
  return {
    ...hosts,
    home,
    trusting,
    play: (files, settings = {}) => hosts.play(files, { ...settings, env: { ...patient, ...settings.env } }),
    /** `withConnections`, for `deploy` on node1 unless the variables say otherwise. */
    connect: (variables, use, settings) => withConnections({ ...login, ...variables }, use, settings),
    /** Starts another sshd on node1. */
    serve: (port, ...settings) =>
      hosts.sh(
        'node1',
        `/usr/sbin/sshd -p ${port} -o PidFile=/run/sshd-${port}.pid ${settings.map((setting) => `-o '${setting}'`).join(' ')}`,
      ),
    /** Makes a key in the operator's `~/.ssh`. */
    newKey(name, ...flags) {
      run('ssh-keygen', '-q', '-t', 'ed25519', '-N', '', ...flags, '-f', `${home}/.ssh/${name}`);
      return { path: `${home}/.ssh/${name}`, text: readFileSync(`${home}/.ssh/${name}.pub`, 'utf8').trim() };
    },
  };
}

export const usedSystemSsh = (said) => said.messages.some((text) => text.includes("system's ssh"));
