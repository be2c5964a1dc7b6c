/** The commands that are compared. A peer that is not installed has no title. */
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/playbook.ts';

const MITOGEN_STRATEGIES = '/usr/lib/python3/dist-packages/ansible_mitogen/plugins/strategy';
const DEBIAN_ANSIBLE = '/usr/bin/ansible-playbook';
const DEBIAN_COLLECTIONS = '/usr/lib/python3/dist-packages';

const answer = (program, ...args) => spawnSync(program, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }).stdout ?? '';
const coreOf = (program) => /\[core ([\d.]+)\]/.exec(answer(program, '--version'))?.[1];

export const ENGINES = {
  tsible: {
    argv: [process.execPath, join(ROOT, 'bin/tsible-playbook')],
    command: (suffix) => [process.execPath, join(ROOT, `bin/tsible${suffix}`)],
    env: {},
    title: () => 'tsible',
  },
  ansible: {
    argv: ['ansible-playbook', '-f', '10'],
    command: (suffix) => [`ansible${suffix}`],
    env: { ANSIBLE_PIPELINING: '1' },
    /** For the cases that use `ansible.posix` and `community.general`. */
    collections: process.env.ANSIBLE_COLLECTIONS_PATH ?? DEBIAN_COLLECTIONS,
    title() {
      const core = coreOf('ansible-playbook');
      return core && `Ansible ${core}`;
    },
  },
  mitogen: {
    argv: [DEBIAN_ANSIBLE, '-f', '10'],
    env: { ANSIBLE_STRATEGY: 'mitogen_linear', ANSIBLE_STRATEGY_PLUGINS: MITOGEN_STRATEGIES },
    title() {
      if (!existsSync(MITOGEN_STRATEGIES)) return undefined;
      const version = answer('dpkg-query', '--show', '--showformat=${source:Upstream-Version}', 'ansible-mitogen');
      return `Mitogen ${version} on Ansible ${coreOf(DEBIAN_ANSIBLE)}`;
    },
  },
};
