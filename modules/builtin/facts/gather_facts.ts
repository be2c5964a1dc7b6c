import { setTimeout } from 'node:timers/promises';
import {
  defineModule,
  type Dict,
  dict,
  equals,
  fail,
  fromPlain,
  isDict,
  type Plan,
  str,
  type TaskContext,
  toPlain,
  unchanged,
  type Value,
} from 'tsible/sdk';
import { setupOptions } from './setup.ts';

const SETUP = /^(ansible\.(builtin|legacy)\.)?setup$/;

/** `smart` stands for `setup`, or on a network device for the facts module of its system. */
function factModules(task: TaskContext): string[] {
  const listed = task.variable('ansible_facts_modules') ?? toPlain(task.setting('FACTS_MODULES') ?? 'smart');
  const names = [listed].flat().flatMap((item) => (typeof item === 'string' ? item.split(/\s*,\s*/) : []));
  if (!names.includes('smart')) return names;
  const others = names.filter((name) => name !== 'smart');
  const device = task.variable('ansible_network_os');
  if (typeof device === 'string' && device !== '') return [...others, `${device}_facts`];
  return others.some((name) => SETUP.test(name)) ? others : [...others, 'ansible.legacy.setup'];
}

/** Dicts are merged and lists joined; an item that both lists have takes its later place. */
function merge(earlier: Value | undefined, later: Value): Value {
  if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier.filter((a) => !later.some((b) => equals(a, b))), ...later];
  if (!isDict(earlier) || !isDict(later)) return later;
  const merged: Dict = new Map(earlier);
  for (const [key, value] of later) merged.set(key, merge(earlier.get(key), value));
  return merged;
}

/** Keeps `-v` from printing every fact at the start of each play. */
function quietly(plan: Plan): Plan {
  return { ...plan, result: { ...plan.result, _ansible_verbose_override: true } };
}

async function within<T>(seconds: number, work: Promise<T>): Promise<T> {
  const timer = new AbortController();
  const late = setTimeout(seconds * 1000, undefined, { signal: timer.signal }).then(() => fail('Timeout exceeded'));
  return Promise.race([work, late]).finally(() => timer.abort());
}

export default defineModule({
  name: 'gather_facts',
  summary: 'Gather facts with `setup`, or with the modules that the setting `FACTS_MODULES` lists.',
  options: {
    ...setupOptions,
    parallel: { type: 'boolean', description: 'Whether several fact modules run at once. They do unless this is false.' },
  },
  examples: `- gather_facts:
    gather_subset: min`,
  acts: true,

  async plan({ args, task }) {
    const modules = factModules(task);
    // Only what the task says is passed on, which leaves room for each module's own defaults.
    const given = [...task.given].map(([key, value]) => [str(key), toPlain(value)] as const);
    const argsFor = (module: string) =>
      Object.fromEntries(given.filter(([key, value]) => value !== null && key !== 'parallel' && SETUP.test(module)));
    const [only] = modules;
    if (only && modules.length === 1 && SETUP.test(only)) return quietly(await task.plan(only, argsFor(only)));

    const together = args.parallel ?? task.variable('ansible_facts_parallel') ?? modules.length > 1;
    const gather = async (module: string) => fromPlain((await task.call(module, argsFor(module))).ansible_facts ?? {});
    const timed = (module: string) => (task.given.get('gather_timeout') ? within(args.gather_timeout, gather(module)) : gather(module));
    const found: Value[] = together ? await Promise.all(modules.map(timed)) : [];
    if (!together) for (const module of modules) found.push(await gather(module));
    return quietly(unchanged({ ansible_facts: found.reduce(merge, dict()) }));
  },
});
