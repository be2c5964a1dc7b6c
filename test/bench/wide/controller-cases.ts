/**
 * Cases that need no host. A case has:
 * - `size` and `unit`: the small input. The large one is ten times that.
 * - `files`, made for a size, and `tasks`, which see `size` and `numbers`, a list of that length.
 * - `command`, the ending of the command's name, with `args` and `env`; or `program`, a script that is given the size.
 * - `expected`: what the output must hold, if not a recap.
 * - `peerSizes`: how many of the two sizes Ansible runs, since some would take it minutes and some it has no match for.
 */
import { join } from 'node:path';
import { encrypt } from '../../../src/vault/vault.ts';
import { address, filesOf, lines, play } from '../inputs.ts';

const PASSWORD = 'a password for the benchmark';
const WITH_PASSWORD = ['--vault-password-file', 'password'];
const vaulted = (text) => encrypt(text, { id: 'default', password: Buffer.from(PASSWORD) });
const list = (count, item) => Array.from({ length: count }, (_, index) => item(index));
const settings = (count) => lines(count, (index) => `setting${index}: {port: ${index}, names: [one, two]}`);

/** Hosts come in racks of 50. */
const racks = (count, rack, host) =>
  lines(count, (index) => (index % 50 === 0 ? rack(`rack${index / 50}`) : '') + host(`node${index}`, address(index), index));
const ini = (count) =>
  racks(
    count,
    (name) => `[${name}]\n`,
    (name, at, slot) => `${name} ansible_host=${at} slot=${slot}`,
  );
const members = (rack) => list(50, (index) => rack * 50 + index);
const hostVariables = (index) => [`node${index}`, { ansible_host: address(index), slot: index }];

const listed = (files, sources, more) => ({
  size: 500,
  unit: 'hosts',
  files,
  command: '-inventory',
  args: [...sources.flatMap((source) => ['-i', source]), '--list'],
  expected: /"slot": 499\b/,
  ...more,
});

const INVENTORIES = {
  'inventory-ini': listed((count) => ({ hosts: ini(count) }), ['hosts']),
  'inventory-yaml': listed(
    (count) => ({
      'hosts.yml': racks(
        count,
        (name) => `${name}:\n  hosts:\n`,
        (name, at, slot) => `    ${name}:\n      ansible_host: ${at}\n      slot: ${slot}`,
      ),
    }),
    ['hosts.yml'],
  ),
  'inventory-json': listed(
    (count) => ({
      'hosts.json': JSON.stringify(
        filesOf(count / 50, (rack) => [`rack${rack}`, { hosts: Object.fromEntries(members(rack).map(hostVariables)) }]),
      ),
    }),
    ['hosts.json'],
  ),
  'inventory-script': listed(
    (count) => ({
      script: '#!/bin/sh\ncat answer\n',
      answer: JSON.stringify({
        ...filesOf(count / 50, (rack) => [`rack${rack}`, members(rack).map((index) => `node${index}`)]),
        _meta: { hostvars: filesOf(count, hostVariables) },
      }),
    }),
    ['script'],
  ),
  'inventory-constructed': listed(
    (count) => ({
      hosts: ini(count),
      'more.yml': `plugin: constructed
compose: {port: slot + 8000}
groups: {even: slot is even}
keyed_groups: [{key: (slot // 10) | string, prefix: row}]`,
    }),
    ['hosts', 'more.yml'],
    { peerSizes: 1 },
  ),
  'inventory-folders': listed(
    (count) => ({
      hosts: ini(count),
      'group_vars/all/main.yml': settings(10),
      ...filesOf(count / 50, (rack) => [`group_vars/rack${rack}.yml`, `rack: ${rack}\n`]),
      ...filesOf(count, (index) => [`host_vars/node${index}/main.yml`, `serial_number: S${index}\nroles: [web, cache]\n`]),
    }),
    ['hosts'],
    { peerSizes: 1 },
  ),
};

const vaultCommand = (action, files, more) => ({
  command: '-vault',
  files: (size) => ({ password: PASSWORD, ...files(size) }),
  args: (size) => [action, ...WITH_PASSWORD, ...Object.keys(files(size))],
  expected: /^/,
  ...more,
});
const withSecrets = (unit, files) => ({
  size: 20,
  unit,
  files: (count) => ({ password: PASSWORD, ...files(count) }),
  args: WITH_PASSWORD,
  tasks: [`assert: {that: "query('vars', *query('varnames', '^secret')) | map('string') | unique | length == size"}`],
});
const secret = (index) => `the secret number ${index}`;

const VAULT = {
  'vault-encrypt': vaultCommand('encrypt', (size) => ({ data: 'sixteen letters\n'.repeat(size << 16) }), { size: 1, unit: 'MB' }),
  'vault-decrypt': vaultCommand('decrypt', (size) => ({ data: vaulted('sixteen letters\n'.repeat(size << 16)) }), { size: 1, unit: 'MB' }),
  'vault-files': withSecrets('files', (count) =>
    filesOf(count, (index) => [`group_vars/all/${index}.yml`, vaulted(`secret${index}: ${secret(index)}\n`)]),
  ),
  'vault-inline': withSecrets('values', (count) => ({
    'group_vars/all.yml': lines(count, (index) => `secret${index}: !vault |\n${vaulted(secret(index)).replace(/^/gm, '  ')}`),
  })),
};

/** Roles of 20 tasks each. */
const roles = (count) => ({
  'site.yml': `- hosts: all\n  roles: [${list(count / 20, (role) => `role${role}`).join(', ')}]\n`,
  ...filesOf(count / 20, (role) => [
    `roles/role${role}/tasks/main.yml`,
    lines(
      20,
      (task) => `- name: Task ${task}\n  file:\n    path: "/srv/{{ name }}/${task}"\n  when: wanted is defined\n  tags: [t${task}]`,
    ),
  ]),
});
const adHoc = ['all', '-i', 'hosts', '-c', 'local', '-m', 'debug', '-a', 'var=slot'];

const COMMANDS = {
  'list-tasks': { size: 400, unit: 'tasks', files: roles, args: ['--list-tasks'], expected: /role19 : Task 19/ },
  'syntax-check': { size: 400, unit: 'tasks', files: roles, args: ['--syntax-check'], expected: /playbook: site.yml/ },
  'list-hosts': {
    size: 1000,
    unit: 'hosts',
    files: (count) => ({ hosts: ini(count), 'site.yml': '- hosts: "rack*:!rack1"\n'.repeat(10) }),
    args: ['--list-hosts'],
    expected: /node999\n/,
  },
  doc: {
    size: 1,
    unit: 'module',
    command: '-doc',
    args: (count) => list(count, (index) => ['copy', 'file', 'apt', 'user', 'uri', 'git', 'cron', 'find', 'pip', 'stat'][index % 10]),
    expected: /remote_src/,
  },
  'ad-hoc': { size: 50, unit: 'hosts', files: (count) => ({ hosts: ini(count) }), command: '', args: adHoc, expected: /"slot": 49\b/ },
  library: { size: 20, unit: 'runs', files: () => ({ hosts: ini(10) }), program: join(import.meta.dirname, 'library.cjs'), peerSizes: 0 },
};

/** Ten tasks on ten hosts. The first prints a list of the given size. */
const printed = (env, expected) => ({
  size: 200,
  unit: 'records',
  peerSizes: 1,
  files: (count) => ({
    hosts: ini(10),
    'group_vars/all.json': JSON.stringify({ records: list(count, (id) => ({ id, name: `Record ${id}`, tags: ['a', 'b'] })) }),
    'site.yml': play(`    - debug: {var: records}\n${lines(9, (index) => `    - debug: {msg: "{{ slot + ${index} }}"}`)}`),
  }),
  env,
  expected,
});

const OUTPUTS = {
  'output-default': printed({}),
  'output-yaml': printed({ ANSIBLE_CALLBACK_RESULT_FORMAT: 'yaml' }),
  'output-json': printed({ ANSIBLE_STDOUT_CALLBACK: 'ansible.posix.json' }, /"ok": 10\b/),
  'output-junit': printed({ ANSIBLE_CALLBACKS_ENABLED: 'junit', JUNIT_OUTPUT_DIR: 'junit' }),
};

const lookedUp = (call, files, more) => ({
  size: 50,
  unit: 'calls',
  files,
  tasks: [`debug: {msg: "{% for item in numbers %}{{ ${call} }}{% endfor %}"}`],
  ...more,
});
const pieces = (count) => filesOf(count, (index) => [`files/${index}`, `Piece {{ ${index} + 1 }}\n`]);

const FILTER_PLUGIN = `class FilterModule:
    def filters(self):
        return {'doubled': lambda value: value * 2}
`;
const LOOKUP_PLUGIN = `from ansible.plugins.lookup import LookupBase
class LookupModule(LookupBase):
    def run(self, terms, variables, **options):
        return [terms[0] + variables['size']]
`;

const ACTION_PLUGIN = `from ansible.plugins.action import ActionBase
class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        return dict(super().run(tmp, task_vars), slot=task_vars['slot'])
`;

const PLUGINS = {
  'lookup-file': lookedUp("lookup('file', item | string)", pieces),
  'lookup-template': lookedUp("lookup('template', 'files/' ~ item)", pieces),
  'lookup-first_found': lookedUp("lookup('first_found', ['none', 'files/' ~ item])", pieces),
  'lookup-csvfile': lookedUp("lookup('csvfile', 'k' ~ item, file='data')", (count) => ({ data: lines(count, (row) => `k${row}\t${row}`) })),
  'lookup-ini': lookedUp("lookup('ini', 'k' ~ item, file='data')", (count) => ({
    data: `[global]\n${lines(count, (row) => `k${row}=${row}`)}`,
  })),
  'lookup-pipe': lookedUp("lookup('pipe', 'echo ' ~ item)"),
  'lookup-password': lookedUp("lookup('password', 'passwords/' ~ item)"),
  'python-filter': lookedUp('item | doubled', () => ({ 'filter_plugins/doubled.py': FILTER_PLUGIN })),
  'python-lookup': lookedUp("lookup('added', item)", () => ({ 'lookup_plugins/added.py': LOOKUP_PLUGIN })),
  'python-action': {
    size: 10,
    unit: 'hosts',
    files: (count) => ({ hosts: ini(count), 'action_plugins/place.py': ACTION_PLUGIN }),
    tasks: ['place: {}'],
  },
};

export const CONTROLLER_CASES = { ...INVENTORIES, ...VAULT, ...COMMANDS, ...OUTPUTS, ...PLUGINS };
