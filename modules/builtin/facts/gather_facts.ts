import { defineModule, type PlainObject, unchanged } from 'tsible/sdk';
import { setupOptions } from './setup.ts';

const BUILT_IN = /^(smart|(ansible\.(builtin|legacy)\.)?setup)$/;

export default defineModule({
  name: 'gather_facts',
  summary: 'Gather facts with `setup`, or with the modules that `ansible_facts_modules` lists.',
  options: {
    ...setupOptions,
    parallel: { type: 'boolean', description: 'Whether several fact modules run at once. They do unless this is false.' },
  },
  acts: true,

  async plan({ args: { parallel, ...args }, task }) {
    const listed = task.variable('ansible_facts_modules') ?? 'smart';
    const modules = (Array.isArray(listed) ? listed : [listed]).flatMap((item) => (typeof item === 'string' ? item.split(/\s*,\s*/) : []));
    if (modules.every((name) => BUILT_IN.test(name))) return task.plan('setup', args);
    const run = (name: string) => (BUILT_IN.test(name) ? task.call('setup', args) : task.call(name, {}));
    const results: PlainObject[] = [];
    if (parallel === false) for (const name of modules) results.push(await run(name));
    else results.push(...(await Promise.all(modules.map(run))));
    return unchanged({ ansible_facts: Object.fromEntries(results.flatMap((result) => Object.entries(result.ansible_facts ?? {}))) });
  },
});
