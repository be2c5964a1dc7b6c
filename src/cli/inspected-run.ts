import type { RunOptions } from '../engine/run-options.ts';
import type { RunResult } from '../engine/run.ts';
import { isVariableName } from '../playbook/keywords.ts';
import { type Flags, type FlagTable, UsageError } from './command-line.ts';
import type { Session } from './session.ts';

export const INSPECTION_FLAGS = {
  explain: ['--explain VAR', 'list', 'after the run, show where each task that read this variable got its value'],
  journal: ['--journal FILE', 'text', 'record the run in this file, so that it can be resumed'],
  resume: ['--resume FILE', 'text', "go on from where each host stopped in this journal's run"],
} as const satisfies FlagTable;

export function explainedNames(given: readonly string[] = []): string[] {
  const names = given.flatMap((list) => list.split(',').map((name) => name.trim()));
  const bad = names.find((name): boolean => !isVariableName(name));
  if (bad !== undefined) throw new UsageError(`--explain takes the name of a variable, without attributes, not '${bad}'.`);
  return names;
}

/** Runs playbooks with a journal and an explanation, as far as the flags ask for them. */
export async function inspectedRun(
  options: RunOptions,
  flags: Flags<typeof INSPECTION_FLAGS>,
  { config, display }: Session,
): Promise<RunResult> {
  const path = flags.resume ?? flags.journal;
  if ((flags.journal ?? path) !== path) throw new UsageError('--resume goes on writing its own journal, so leave out --journal.');
  const run = async (all: RunOptions): Promise<RunResult> => {
    if (path === undefined) return (await import('../engine/run.ts')).runPlaybooks(all);
    const result = await (
      await import('../journal/journal.ts')
    ).runWithJournal({ ...all, config }, { path, resume: flags.resume !== undefined });
    if (result.exitCode !== 0) display.line(`To go on from here, run the same command with --resume ${path}`, undefined, 'stderr');
    return result;
  };
  const names = explainedNames(flags.explain);
  if (names.length === 0) return run(options);

  const trace = new (await import('../explain/variable-trace.ts')).VariableTrace(names);
  try {
    return await run({ ...options, observer: trace });
  } finally {
    const lines = trace.lines();
    // A program reads the JSON output, and would choke on anything after it.
    const stream = config.get('DEFAULT_STDOUT_CALLBACK').includes('json') ? 'stderr' : 'stdout';
    if (lines.length > 0) display.line([`EXPLAIN [${names.join(', ')}]`, ...lines].join('\n'), undefined, stream);
  }
}
