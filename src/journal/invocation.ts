import { dirname, relative, resolve } from 'node:path';
import type { Config } from '../config/config.ts';
import type { RunOptions } from '../engine/run-options.ts';
import { OptionsError } from '../errors/errors.ts';
import type { Invocation } from './records.ts';

/** Paths are taken from the first playbook's folder, so that it does not matter where the command is typed. */
export function invocationOf(options: RunOptions, { cwd }: Config): Invocation {
  const playbooks = options.playbooks.map((source) => resolve(cwd, typeof source === 'string' ? source : source.file));
  const local = (path: string): string => (path.includes(',') ? path : relative(dirname(playbooks[0] ?? cwd), resolve(cwd, path)));
  return {
    playbooks: playbooks.map(local).join(' '),
    '--inventory': options.inventory?.map(local).join(' ') ?? '',
    '--limit': options.limit ?? '',
    '--tags': options.tags?.toSorted().join() ?? '',
    '--skip-tags': options.skipTags?.toSorted().join() ?? '',
    '--start-at-task': options.startAtTask ?? '',
    '--check': options.check ? 'on' : '',
  };
}

/** A forgotten `--limit` or `--check` must not turn the rest of a run into something else. */
export function expectSameInvocation(before: Invocation, now: Invocation): void {
  const shown = (value: string | undefined): string => (value ? `'${value}'` : 'not given');
  for (const [name, value] of Object.entries(before)) {
    if (now[name] === value) continue;
    const help = 'Repeat the command of the recorded run, with --resume in place of --journal.';
    throw new OptionsError(`Cannot resume: ${name} was ${shown(value)} in the recorded run, and is ${shown(now[name])} now.`, { help });
  }
}
