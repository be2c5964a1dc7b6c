import type { Task } from '../playbook/model.ts';
import type { Value } from '../values/value.ts';
import type { Batch, Runner } from './batch.ts';
import type { TaskInfo } from './events.ts';
import type { TaskOutcome } from './task-outcome.ts';
import type { Execution } from './execution.ts';
import type { RunState } from './run-state.ts';
import type { TaskView } from './task-view.ts';

/** One host's turn at a task. */
export interface Turn {
  readonly batch: Batch;
  readonly runner: Runner;
  readonly view: TaskView;
  readonly info: TaskInfo;
}

export interface LoopObserver {
  /** Gives an item's outcome in place of running it. */
  readonly recall?: (item: Value) => Execution | undefined;
  /** Told of each item that has run. */
  readonly finish?: (item: Value, execution: Execution) => void;
}

/** Stands inside a run, where events only tell of it. What it sees is not masked. */
export interface Observer {
  /** The playbooks have been read, and nothing has run. */
  start?(run: RunState): void;
  batch?(batch: Batch): void;
  /** Chooses the host for a task that runs once. */
  lead?(batch: Batch, task: Task, runners: readonly Runner[]): Runner | undefined;
  /** Gives the turn's outcome, by calling `execute` or otherwise. What it throws ends the run. */
  turn?(turn: Turn, execute: (loop?: LoopObserver) => Promise<TaskOutcome>): Promise<TaskOutcome>;
}
