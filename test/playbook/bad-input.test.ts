import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runPlaybook } from '../support/playbook.ts';

const play = (tasks) => `- hosts: all\n  gather_facts: false\n  tasks:\n    - file: path=touched state=touch\n${tasks}`;

// What is wrong, the files, the exit code, the message, the place, and whether the run gets to a host.
const CASES = [
  [
    'a list for tasks_from',
    { 'site.yml': play('    - include_role: {name: r, tasks_from: [a]}\n') },
    4,
    /Expected a string for tasks_from/,
    'site.yml:5',
    false,
  ],
  ['broken YAML', { 'site.yml': play('    - debug: msg: x\n') }, 4, /YAML/, 'site.yml:5', false],
  [
    'an unknown play keyword',
    { 'site.yml': '- hosts: all\n  tsaks: []\n' },
    4,
    /'tsaks' is not a valid attribute for a Play\. Did you mean 'tasks'\?/,
    'site.yml:2:3',
    false,
  ],
  [
    'an unknown task keyword',
    { 'site.yml': play('    - debug:\n      regster: x\n') },
    4,
    /Did you mean 'register'\?/,
    'site.yml:6:7',
    false,
  ],
  [
    'an unknown module',
    { 'site.yml': play('    - tempalte: src=a dest=b\n') },
    4,
    /couldn't resolve module\/action 'tempalte'.*Did you mean 'template'\?/,
    'site.yml:5:7',
    false,
  ],
  [
    'a missing role',
    { 'site.yml': `${play('')}- hosts: all\n  roles: [wbe]\n`, 'roles/web/tasks/main.yml': '' },
    1,
    /role 'wbe' was not found.*Did you mean 'web'/,
    'site.yml:6',
    false,
  ],
  ['a missing import', { 'site.yml': play('    - import_tasks: none.yml\n') }, 1, /none\.yml/, 'site.yml:5', false],
  [
    'imports in a cycle',
    { 'site.yml': play('    - import_tasks: a.yml\n'), 'a.yml': '- import_tasks: b.yml', 'b.yml': '- import_tasks: a.yml' },
    4,
    /a\.yml -> .*b\.yml -> .*a\.yml/,
    'b.yml:1',
    false,
  ],
  [
    'includes without end',
    { 'site.yml': play('    - include_tasks: a.yml\n'), 'a.yml': '- include_tasks: a.yml' },
    4,
    /nested more than 500 deep.*a\.yml -> .*a\.yml/,
    'a.yml:1',
    true,
  ],
  [
    'an unknown option',
    { 'site.yml': play('    - file:\n        path: x\n        moed: 1\n') },
    2,
    /Unsupported parameters for \(file\) module: moed\. Did you mean 'mode'\?/,
    'site.yml:7:9',
    true,
  ],
  [
    'an unknown choice',
    { 'site.yml': play('    - file:\n        path: x\n        state: dirctory\n') },
    2,
    /must be one of.*Did you mean 'directory'\?/,
    'site.yml:7',
    true,
  ],
  [
    'an unknown filter',
    { 'site.yml': play('    - debug:\n        msg: "{{ 1 | defualt }}"\n') },
    2,
    /defualt.*Did you mean 'default'\?/,
    'site.yml:6',
    true,
  ],
  [
    'an undefined variable',
    { 'site.yml': play('    - debug:\n        msg: "{{ inventory_hostnme }}"\n') },
    2,
    /'inventory_hostnme' is undefined/,
    'site.yml:6',
    true,
  ],
  ['a missing include', { 'site.yml': play('    - include_tasks: none.yml\n') }, 2, /none\.yml/, 'site.yml:5', true],
];

for (const [name, files, status, message, place, reachesHost] of CASES) {
  test(name, () => {
    const run = runPlaybook(files);
    assert.is(run.status, status, run.output);
    assert.match(run.output, message);
    assert.match(run.output, `Origin: ${run.folder}/${place}`);
    assert.not.match(run.output, /\n\s+at /);
    assert.is(existsSync(join(run.folder, 'touched')), reachesHost);
  });
}

test.run();
