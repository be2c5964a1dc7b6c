import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { withCountedHost } from '../../../support/counted-host.ts';
import { folderWith } from '../../../support/playbook.ts';

const test = suite('round trips');
const tree = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`tree/d${index % 10}/f${index}`, `${index}`]));

/** The module, its arguments in a folder, and the round trips of its first run and of its second. */
const CASES = [
  ['copy', (at) => ({ content: 'new', dest: `${at}/f`, mode: '0600' }), 2, 1],
  ['copy', (at) => ({ src: `${at}/f`, dest: `${at}/tree` }), 2, 1],
  ['copy', (at) => ({ src: `${at}/tree/`, dest: `${at}/copy/`, mode: '0644' }), 3, 1],
  ['template', (at) => ({ src: `${at}/f`, dest: `${at}/g` }), 2, 1],
  ['file', (at) => ({ path: `${at}/a/b`, state: 'directory', mode: '0750' }), 2, 1],
  ['file', (at) => ({ path: `${at}/f`, mode: 'go-r' }), 2, 1],
  ['file', (at) => ({ path: `${at}/l`, src: 'f', state: 'link' }), 2, 1],
  ['file', (at) => ({ path: `${at}/tree`, state: 'absent' }), 2, 1],
  ['lineinfile', (at) => ({ path: `${at}/new/f`, line: 'x', create: true, mode: '0644' }), 2, 1],
  ['blockinfile', (at) => ({ path: `${at}/f`, block: 'x' }), 2, 1],
  ['replace', (at) => ({ path: `${at}/f`, regexp: 'old', replace: 'new' }), 2, 1],
  ['known_hosts', (at) => ({ path: `${at}/f`, name: 'h', key: 'h ssh-rsa AAAA' }), 2, 1],
  ['fetch', (at) => ({ src: `${at}/f`, dest: `${at}/got`, flat: true }), 2, 1],
  ['stat', (at) => ({ path: `${at}/f` }), 1, 1],
  ['slurp', (at) => ({ src: `${at}/f` }), 1, 1],
  ['find', (at) => ({ paths: [at], recurse: true, age: '-1d' }), 1, 1],
];

const task = { searchPath: [], baseDirectory: '/', findFile: (_, name) => name, templates: { renderFile: () => 'text' } };

for (const [name, argumentsIn, ...expected] of CASES) {
  test(`${name} ${JSON.stringify(argumentsIn(''))}`, () =>
    withCountedHost(async (host, count) => {
      const { default: module } = await import(`../../../../modules/builtin/files/${name}.ts`);
      const defaults = Object.fromEntries(Object.entries(module.options).map(([key, option]) => [key, option.default]));
      const given = JSON.stringify(argumentsIn(''));
      const args = { ...defaults, ...argumentsIn(folderWith({ f: 'old\n', ...(given.includes('tree') && tree) })) };
      const run = async () => {
        count.reset();
        const plan = await module.plan({ args, host, task: { ...task, given: new Map(Object.entries(args)) } });
        await plan.apply?.();
        return count.trips;
      };
      assert.equal([await run(), await run()], expected);
    }));
}

test.run();
