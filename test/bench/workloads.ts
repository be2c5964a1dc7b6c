/** What is measured. `files` makes a case's inputs, and `hosts` asks for test hosts with real sshd. */
import { join } from 'node:path';
import { address, filesOf, lines, page, play } from './inputs.ts';
import { publicRoles } from './public-roles.ts';
import { number } from './table.ts';

const playbook = (name) => join(import.meta.dirname, 'playbooks', `${name}.yml`);
const racked = (count) => lines(count, (index) => `node${index} slot=${index} rack=r${index % Math.ceil(count / 30)}`);

const control = (count) => ({ files: () => ({ hosts: racked(count) }), args: ['-c', 'local', '-i', 'hosts', playbook('control')] });
const local = (site) => ({ files: () => ({ hosts: racked(1), 'site.yml': site() }), args: ['-c', 'local', '-i', 'hosts', 'site.yml'] });

/** Run by every engine. */
export const COMPARISONS = {
  startup: { ...control(1), args: ['-c', 'local', '-i', 'hosts', playbook('startup')] },
  control: control(300),
  fleet: { hosts: { count: 10 }, args: [playbook('role')] },
  wan: { hosts: { count: 1, rtt: 50 }, args: [playbook('role')] },
  tree: { hosts: { count: 1 }, files: () => filesOf(200, page), args: [playbook('tree')] },
  ...publicRoles('web'),
};

/** Lists the hosts of two groups of 100, less one host. */
const inventory = (file, group, host) => ({
  label: `An inventory of 100,000 hosts in ${file}, and a pattern`,
  files: () => ({
    [file]: lines(100_000, (index) => (index % 100 === 0 ? group(`rack${index / 100}`) : '') + host(`node${index}`, index)),
    'site.yml': '- hosts: rack7:rack900:!node701\n',
  }),
  args: ['-i', file, '--list-hosts', 'site.yml'],
  expected: /hosts \(199\)/,
});

const tasks = (count) => local(() => play(lines(count, (index) => `    - set_fact: {value${index}: "{{ slot | int + ${index} }}"}`)));
const items = (count) => local(() => play(`    - debug: {msg: "{{ item * 2 }}"}\n      loop: "{{ range(${count}) | list }}"\n`));
const crowd = (label, more) => ({
  label: `250 hosts over SSH${label}`,
  hosts: { count: 250, python: false },
  args: [playbook('crowd')],
  ...more,
});
const sized = (name, counts, label, make) => counts.map((count) => [`${name}-${count}`, { label: label(number(count)), ...make(count) }]);

/** Run by tsible alone, for time and peak memory. */
export const SCALE = {
  ...Object.fromEntries([
    ...sized('hosts', [1000, 10_000], (count) => `\`control\` on ${count} hosts`, control),
    ...sized('tasks', [500, 5000], (count) => `A play of ${count} tasks`, tasks),
    ...sized('items', [5000, 50_000], (count) => `A loop of ${count} items`, items),
  ]),
  'inventory-ini': inventory(
    'hosts.ini',
    (name) => `[${name}]\n`,
    (name, index) => `${name} ansible_host=${address(index)} slot=${index}`,
  ),
  'inventory-yaml': inventory(
    'hosts.yml',
    (name) => `${name}:\n  hosts:\n`,
    (name, index) => `    ${name}:\n      ansible_host: ${address(index)}\n      slot: ${index}`,
  ),
  crowd: crowd(''),
  'crowd-files': crowd(', with `ulimit -n 256`', { openFiles: 256 }),
  'crowd-bastion': crowd(', through one bastion', { bastion: true }),
};
