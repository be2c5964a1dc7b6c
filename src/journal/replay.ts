import type { TaskOutcome } from '../engine/task-outcome.ts';
import { type Execution, newExecution, statusOf } from '../engine/execution.ts';
import type { Batch, Runner } from '../engine/batch.ts';
import type { LoopObserver, Turn } from '../engine/observer.ts';
import { type Origin, TsibleError } from '../errors/errors.ts';
import type { Task } from '../playbook/model.ts';
import { dict, type Value } from '../values/value.ts';
import { restoreExecution, restoreOutcome } from './executions.ts';
import { describeMark, digestOf, isAlike, markOf } from './marks.ts';
import type { Progress } from './progress.ts';
import type { KeptExecution, TaskMark, TaskRecord } from './records.ts';

export function refusal(reason: string, origin?: Origin): TsibleError {
  const help = 'Only a task that failed, and those after it, may be edited. Undo the change, or run again without --resume.';
  return new TsibleError(`Cannot resume, because earlier tasks have changed: ${reason}.`, { origin, help });
}

export const nothingDone = (): TaskOutcome => ({ whole: newExecution(dict({ changed: false, skipped: true })) });

const readsVariables = ({ passes, whole }: TaskRecord): boolean =>
  (passes ?? [whole]).some(({ effects }) => effects?.some(({ kind }) => kind === 'include_vars'));

/** Each host's place in its finished tasks, as the playbook is walked again. */
export class Replay {
  /** How many finished tasks the hosts have yet to pass. */
  left = 0;
  readonly #progress: Progress;
  readonly #positions = new Map<string, number>();
  readonly #started = new Set<string>();
  readonly #loopsResumed = new Set<string>();

  constructor(progress: Progress) {
    this.#progress = progress;
    for (const { finished } of progress.hosts.values()) this.left += finished.length;
  }

  next(host: string, ahead = 0): TaskRecord | undefined {
    return this.#progress.hosts.get(host)?.finished[(this.#positions.get(host) ?? 0) + ahead];
  }

  /** A task that ran once stays with the host that ran it, even if an earlier host is now back in the play. */
  readonly lead = ({ variables }: Batch, task: Task, runners: readonly Runner[]): Runner | undefined =>
    runners.find(({ name }) =>
      this.#fits(this.next(name, Number(this.next(name)?.task.role === 'gathering'))?.task, markOf(task, variables.play)),
    );

  /** The outcome that the host had of this task. There is none once the host has passed all that it had finished. */
  async outcome(turn: Turn, execute: () => Promise<TaskOutcome>): Promise<TaskOutcome | undefined> {
    const {
      runner: { name },
      view: { task, play, project },
    } = turn;
    const mark = markOf(task, play.play);
    // Under smart gathering, the fact cache decides whether this task is met.
    while (this.next(name)?.task.role === 'gathering' && mark.role !== 'gathering') this.#advance(name);
    const record = this.next(name);
    if (!record) return undefined;
    if (!this.#fits(record.task, mark)) {
      const reason = isAlike(record.task, mark) ? 'which has been edited since' : `where the playbook now has ${describeMark(mark)}`;
      throw refusal(`${name} had finished ${describeMark(record.task)}, ${reason}`, task.origin);
    }
    if (record.task.digest !== mark.digest) {
      project.reporter.warn({
        message: `'${mark.title}' has been edited. What hosts had finished of it is not done again.`,
        origin: task.origin,
      });
    }
    this.#advance(name);
    if (!readsVariables(record)) return restoreOutcome(turn, record);
    // Like every other variables file, it may have been mended, and it is read on the controller.
    const fresh = await execute();
    if (statusOf(fresh.whole.result) !== 'failed' || record.whole.ignoreErrors) return fresh;
    throw new TsibleError(`Cannot resume, because ${describeMark(mark)} now fails for ${name}.`, {
      origin: task.origin,
      cause: fresh.whole.error?.cause?.message,
    });
  }

  /** Whether the host meets fact gathering that the fact cache had spared it before. */
  isNewGathering({ runner, view: { task, play } }: Turn): boolean {
    const next = this.next(runner.name);
    return next !== undefined && next.task.role !== 'gathering' && markOf(task, play.play).role === 'gathering';
  }

  /** For a task that is about to run: the items that the host had finished of it, which are known by their values. */
  recall(turn: Turn): LoopObserver['recall'] {
    const {
      runner: { name },
      view: { task, play },
    } = turn;
    const [mark, items] = [markOf(task, play.play), this.#progress.hosts.get(name)?.items ?? []];
    const isFirst = !this.#started.has(name);
    this.#started.add(name);
    const loop = items.at(-1)?.task;
    if (!loop || !task.loop || this.#loopsResumed.has(name) || !(loop.digest === mark.digest || (isFirst && isAlike(loop, mark))))
      return undefined;
    this.#loopsResumed.add(name);
    const byItem = new Map<string, KeptExecution[]>();
    for (const { item, execution } of items.toReversed()) (byItem.get(item) ?? byItem.set(item, []).get(item)!).push(execution);
    return (item: Value): Execution | undefined => {
      const kept = byItem.get(digestOf(item))?.pop();
      return kept && restoreExecution(turn, kept);
    };
  }

  #fits(recorded: TaskMark | undefined, mark: TaskMark): boolean {
    return (
      recorded !== undefined &&
      (recorded.digest === mark.digest || (this.#progress.editable.has(recorded.digest) && isAlike(recorded, mark)))
    );
  }

  #advance(host: string): void {
    this.#positions.set(host, (this.#positions.get(host) ?? 0) + 1);
    this.left--;
  }
}
