import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Templar, TemplateEnvironment } from '../../src/template/templar.ts';
import { authored } from '../../src/values/value.ts';
import { runTasks } from '../support/playbook.ts';
import { templarFor } from './harness.ts';

const variables = readFileSync(new URL('../../fixtures/template/marks.yml', import.meta.url), 'utf8');

test('a vault value stays one through facts, loops, results and other hosts, and equal plain text does not become one', () => {
  const tasks = `
    - set_fact: { kept: "{{ s }}", plain: "{{ same }}", cacheable: true }
    - set_fact: { list: "{{ list | default([]) + [item] }}", map: "{{ map | default({}) | combine({at: item}) }}" }
      loop: ["{{ same }}", "{{ s }}", "{{ same }}"]
      loop_control: { index_var: at }
      register: passes
    - assert: { that: item is vault_encrypted }
      with_items: ["{{ s }}", ["{{ s2 }}"]]
    - add_host: { name: added, password: "{{ s }}" }
    - assert:
        that:
          - kept is vault_encrypted and plain is not vault_encrypted and kept == plain
          - ansible_facts.kept is vault_encrypted and hostvars.added.password is vault_encrypted
          - list | to_yaml == [same, s, same] | to_yaml
          - passes.results | map(attribute='item') | to_yaml == list | to_yaml
          - map.values() | to_yaml == list | to_yaml
          - (list | to_yaml).count('!vault |') == 1
  `;
  const files = { 'group_vars/all.yml': variables, password: 'pw' };
  const { status, output } = runTasks(tasks, { files, args: ['--vault-password-file', 'password'] });
  assert.is(status, 0, output);
});

test('a plugin gets plain strings, and what it hands back is a vault value again', () => {
  const { environment, scope, surroundings } = templarFor(variables);
  const seen = [];
  const spy = {
    call(input, positional, keywords, context) {
      seen.push(input[0], input[1].get('a'), positional[0], keywords.get('k'), context.variable('b'), context.item(input, 0n));
      seen.push(context.filter('first', input), context.query('vars', ['s'])[0]);
      return [input[0]];
    },
  };
  const plugins = {
    filter: (name) => (name === 'spy' ? spy : environment.plugins.filter(name)),
    lookup: (name) => environment.plugins.lookup(name),
  };
  const templar = new Templar(new TemplateEnvironment({ dialect: 'current', plugins }), scope, surroundings);
  assert.match(templar.resolve(authored('{{ [s, d] | spy(s, k=s) | to_yaml }}')), /^- !vault \|\n/);
  assert.equal(seen, Array(8).fill('hunter2'));
  assert.equal(templar.resolve(authored('{{ [s, (s, s | e)] }}')), ['hunter2', ['hunter2', 'hunter2']]);
});

test('vault(wrap_object=true) is written as a vault value', () => {
  assert.match(templarFor().evaluate("{'a': 'x' | vault('pw', wrap_object=true)} | to_yaml"), /^a: !vault \|\n {2}\$ANSIBLE_VAULT;/);
});

test.run();
