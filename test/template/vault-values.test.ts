import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Templar, TemplateEnvironment } from '../../src/template/templar.ts';
import { authored, VaultText } from '../../src/values/value.ts';
import { runTasks } from '../support/playbook.ts';
import { answer, failureOf, templarFor } from './harness.ts';

process.env.TZ = 'UTC';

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

test('the conformance cases give the same answers with every text in a vault', () => {
  const sealed = (value) => {
    if (value instanceof Map) return new Map(Array.from(value, ([key, item]) => [key, sealed(item)]));
    return Array.isArray(value) ? value.map(sealed) : typeof value === 'string' ? new VaultText('sealed', () => value) : value;
  };
  const cases = readFileSync(new URL('../../fixtures/template/conformance.jsonl', import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ template, fails, topic }) => !fails && topic !== 'dates' && !/to_(?:nice_)?yaml|vault/.test(template));
  for (const { template: written, mode, vars: yaml, expect } of cases) {
    const vars = templarFor(yaml).variables;
    const named = (literal) => {
      if (literal.includes('\\')) return literal;
      vars.set(`literal${vars.size}`, literal.slice(1, -1));
      return ` literal${vars.size - 1} `;
    };
    const movesLiterals = !/raw|' +'|' +"|'[^']*(?:\{\{|\}\})[^']*'|\\'/.test(written);
    const template = movesLiterals ? written.replace(/\{\{.*?\}\}/g, (tag) => tag.replace(/"[^"]*"|'[^']*'/g, named)) : written;
    assert.is(answer({ template, mode, vars: sealed(vars) }), expect, written);
  }
});

test("classic's __setitem__ and __delitem__ keep vault values encrypted, and shared variables as they are", () => {
  const templar = templarFor(variables, { dialect: 'classic' });
  for (const change of ["{% set x = {} %}{{ x.__setitem__('k', s) }}", '{% set x = [1, s] %}{{ x.__delitem__(0) }}']) {
    assert.match(templar.resolve(authored(`${change}{{ x | to_nice_yaml }}`)), '!vault |');
  }
  assert.match(failureOf(() => templar.evaluate("namespace(f=pd.__setitem__).f('z', 1)")).message, 'by its own name');
  assert.is(templar.evaluate('pd | length'), 1n);
});

test.run();
