import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runTasks } from '../support/playbook.ts';

const FILES = {
  'library/greet.ts': `import { change, defineModule, unchanged } from 'tsible/sdk';
import { word } from './words.ts';
export default defineModule({
  name: 'greet', summary: 'Greets.', options: { who: { type: 'string' } },
  plan({ args }) {
    if (args.who === 'late') return change({ apply: async () => { throw new Error('too late'); } });
    return unchanged({ said: word + args.who!.toUpperCase() });
  },
});`,
  'library/words.ts': "export const word: string = 'hello ';",
  'library/broken.ts': 'const a = 1;\nconst = 2;',
  'filter_plugins/more.mjs': `import { defineFilter } from 'tsible/sdk';
export const all = [defineFilter({ name: 'braced', summary: 'Braces.', apply: (text) => '{{ ' + text + ' }}' })];`,
  'filter_plugins/more.test.ts': 'throw new Error("a test is no plugin");',
  'test_plugins/tiny.js': `module.exports = require('tsible/sdk').defineTest({ name: 'tiny', summary: 'Small.', apply: (n) => n < 2 });`,
  'node_modules/acme/package.json': '{"name": "acme", "type": "module", "exports": "./index.js"}',
  'node_modules/acme/index.js': `import { defineLookup } from 'tsible/sdk';
export default defineLookup({ name: 'twice', summary: 'Doubles.', run: (terms) => [...terms, ...terms] });`,
  'callback_plugins/count.ts': `import { defineOutput } from 'tsible/sdk';
export default defineOutput({ name: 'count', summary: 'Counts.', start: ({ print }) => ({ handle() {}, close: () => print('counted') }) });`,
  'inventory_plugins/fixed.ts': `import { defineInventory } from 'tsible/sdk';
export default defineInventory({ name: 'fixed', summary: 'One host.', load: () => ({ hosts: { a: { size: 3 } } }) });`,
  'more.yml': 'plugin: fixed',
  'ansible.cfg': '[defaults]\ncallbacks_enabled = count\n[tsible]\nplugin_packages = acme\n',
};

const TASKS = `
- {greet: who=you, register: greeted}
- {set_fact: {text: "{{ '6 * 7' | braced }}"}}
- assert: {that: [greeted.said == 'hello YOU', text | length == 11, 1 is tiny, "lookup('twice', 'a') == 'a,a'", size == 3]}
- {greet: , ignore_errors: true}
- {greet: who=late, ignore_errors: true}
- {broken: , ignore_errors: true}
`;

const { status, output } = runTasks(TASKS, { files: FILES, args: ['-i', 'more.yml'] });

test('plugins of every kind load with no build step and no node_modules/tsible, and their text stays text', () => {
  assert.is(status, 0, output);
  assert.match(output, 'counted');
  assert.not.match(output, 'WARNING');
});

test('a plugin that throws or does not parse fails its task with its own file and line', () => {
  assert.match(output, /TypeError: .*\nOrigin: .*greet\.ts:7\b/);
  assert.match(output, /too late\nOrigin: .*greet\.ts:6\b/);
  assert.match(output, /cannot be loaded: .*\nOrigin: .*broken\.ts:2\b/);
  assert.match(output, 'ignored=3');
});

test.run();
