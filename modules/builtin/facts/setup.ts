import { defineModule, fnmatch, unchanged } from 'tsible/sdk';
import { warned } from '../system/warnings.ts';
import type { Facts } from './collector.ts';
import { gather, selectCollectors } from './gather.ts';
import { words } from './survey.ts';

export const setupOptions = {
  gather_subset: {
    type: 'array',
    items: { type: 'string' },
    default: ['all'],
    description: 'Which groups of facts to gather, such as `min`, `network`, `hardware` or `virtual`. `!` before a name leaves it out.',
  },
  gather_timeout: { type: 'integer', default: 10, description: 'Seconds to wait for the size of each network file system.' },
  filter: { type: 'array', items: { type: 'string' }, default: [], description: 'Return only facts whose names match one of these globs.' },
  fact_path: {
    type: 'string',
    format: 'path',
    default: '/etc/ansible/facts.d',
    description: 'The folder whose `*.fact` files (JSON, INI, or programs that print either) make up `ansible_local`.',
  },
} as const;

export default defineModule({
  name: 'setup',
  summary: 'Gather facts about a host.',
  options: setupOptions,
  returns: { ansible_facts: 'The facts, each named with `ansible_` in front.' },
  examples: `- setup:
    gather_subset: ['!all', network]
    filter: ansible_default_ipv4`,
  acts: true,

  async plan({ args, host, task }) {
    const interpreter = host.name === task.inventoryHostname ? task.variable('ansible_python_interpreter') : undefined;
    const command = typeof interpreter === 'string' && !interpreter.startsWith('auto') ? words(interpreter) : [];
    const python = command.find((word) => !/(^|\/)env$|^-|=/.test(word));
    const settings = { factPath: args.fact_path, timeout: args.gather_timeout > 0 ? args.gather_timeout : 10, python };
    const { facts, warnings } = await gather(host, selectCollectors(args.gather_subset), settings);
    const discovered = python === undefined ? (facts.ansible_python as Facts | undefined)?.executable : undefined;
    const all = { ...facts, discovered_interpreter_python: discovered, gather_subset: args.gather_subset, module_setup: true };
    const matches = (name: string) => args.filter.some((glob) => glob === '' || fnmatch(name, glob) || fnmatch(name, `ansible_${glob}`));
    const kept = args.filter.length === 0 ? all : Object.fromEntries(Object.entries(all).filter(([name]) => matches(name)));
    return unchanged({ ansible_facts: kept, ...warned(warnings) });
  },
});
