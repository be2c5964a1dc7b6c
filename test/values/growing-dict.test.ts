import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { isGrowing, withEntries } from '../../src/values/growing-dict.ts';
import { runTasks } from '../support/playbook.ts';

const large = () => new Map(Array.from({ length: 300 }, (_, index) => [`k${index}`, BigInt(index)]));

test('dicts that share their entries behave as separate copies, whichever is added to or changed', () => {
  const key = fc.integer({ min: 298, max: 315 }).map((index) => `k${index}`);
  const step = fc.tuple(fc.constantFrom('add', 'add', 'add', 'set', 'delete', 'get'), fc.nat(2), key);
  const property = fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
    const pairs = [[large(), large()]];
    steps.forEach(([action, age, name], turn) => {
      const [dict, model] = pairs.at(-1 - (age % pairs.length));
      if (action === 'add') pairs.push([withEntries(dict, [[name, turn]]), new Map(model).set(name, turn)]);
      else if (action === 'set') for (const one of [dict, model]) one.set(name, turn);
      else assert.is(dict[action](name), model[action](name));
    });
    for (const [dict, model] of pairs) assert.is(`${dict.size} ${[...dict].join()}`, `${model.size} ${[...model].join()}`);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test('a dict that is added to while it is read gives only its own keys', () => {
  const dict = withEntries(large(), [['a', 1n]]);
  assert.ok(isGrowing(dict));
  assert.is(Array.from(dict.keys(), (key) => withEntries(dict, [[`new ${key}`, 1n]]).size).join(), Array(301).fill(302).join());
});

test('a fact that a loop builds up leaves its earlier values as they were', () => {
  const { status, output } = runTasks(`
    - set_fact: { all: "{{ all | default({}) | combine({'k' ~ item: item}) }}" }
      loop: "{{ range(400) | list }}"
      register: turns
    - set_fact: { more: "{{ all | combine({'x': 1}) }}", other: "{{ all | combine({'y': 2}) }}" }
    - assert:
        that:
          - turns.results | map(attribute='ansible_facts.all') | map('length') | list == range(1, 401) | list
          - all | to_json | from_json | dict2items | map(attribute='value') | list == range(400) | list
          - all.x is undefined and more.x == 1 and more.y is undefined and other.x is undefined
  `);
  assert.is(status, 0, output.slice(-2000));
});

test.run();
