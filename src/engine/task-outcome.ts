import { isDict, type Value } from '../values/value.ts';
import type { TaskInfo } from './events.ts';
import { censor, type Execution, shown, statusOf } from './execution.ts';
import type { RunState } from './run-state.ts';

export interface Pass extends Execution {
  readonly label: Value;
}

/** A task's end on one host. A loop has its `passes`, and a summary of them as the whole. */
export interface TaskOutcome {
  readonly whole: Execution;
  readonly passes?: readonly Pass[];
}

/** What a look ahead found a task to be, to be called in its turn. */
export type Foreseen = (info: TaskInfo) => TaskOutcome;

export function reportDiffs(run: RunState, task: TaskInfo, host: string, { result, diffMode, noLog }: Execution): void {
  const diff = diffMode && !noLog && statusOf(result) === 'changed' ? result.get('diff') : undefined;
  const diffs = (Array.isArray(diff) ? diff : [diff]).filter(isDict);
  if (diffs.length > 0) run.project.reporter.emit({ type: 'diff', task, host, diffs });
}

/** The loop's result as events may show it. */
export function shownResult({ whole, passes }: TaskOutcome): ReturnType<typeof shown> {
  const visible = shown(whole);
  if (whole.noLog && passes)
    visible.result.set(
      'results',
      passes.map((pass) => (pass.noLog ? censor(pass.result) : pass.result)),
    );
  return visible;
}
