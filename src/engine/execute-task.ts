import type { Task } from '../playbook/model.ts';
import { dict, UndefinedError, type Value } from '../values/value.ts';
import type { TaskInfo } from './events.ts';
import { executeItem } from './execute-item.ts';
import { newExecution, recordError } from './execution.ts';
import { type EarlyLook, WIDEST_LOOK_AHEAD } from './look-ahead.ts';
import { itemsOf } from './loop-items.ts';
import { LoopRun } from './loop-run.ts';
import type { LoopObserver } from './observer.ts';
import type { RunState } from './run-state.ts';
import { isHidden, orElse } from './task-info.ts';
import type { Foreseen, TaskOutcome } from './task-outcome.ts';
import type { TaskView } from './task-view.ts';

const withoutItems = (): TaskOutcome => ({
  whole: newExecution(dict({ changed: false, skipped: true, skipped_reason: 'No items in the list', results: [] })),
});

async function executeLoop(
  run: RunState,
  view: TaskView,
  info: TaskInfo,
  loop: NonNullable<Task['loop']>,
  observer: LoopObserver,
): Promise<TaskOutcome> {
  try {
    let items: Value[];
    try {
      items = itemsOf(view, loop);
    } catch (loopError) {
      if (!(loopError instanceof UndefinedError)) throw loopError;
      return { whole: await executeItem(run, view, info, { loopError }) };
    }
    if (items.length > 0) return await new LoopRun(run, view, items, observer).runAll(info);
    return withoutItems();
  } catch (error) {
    run.throwIfInterrupted();
    const whole = {
      ...newExecution(),
      noLog: isHidden(view),
      ignoreErrors: orElse(() => view.keywords.flag('ignore_errors') ?? false, false),
    };
    recordError(whole, error, view.task.origin);
    return { whole };
  }
}

export async function executeTask(run: RunState, view: TaskView, info: TaskInfo, observer: LoopObserver = {}): Promise<TaskOutcome> {
  const { loop } = view.task;
  return loop ? executeLoop(run, view, info, loop, observer) : { whole: await executeItem(run, view, info) };
}

/** Gives nothing unless the whole task is found to leave the host as it is. */
export async function foreseeTask(run: RunState, view: TaskView, info: TaskInfo, look: EarlyLook): Promise<Foreseen | undefined> {
  const { loop } = view.task;
  if (!loop) {
    const whole = await look.at(run, view, info);
    return whole && (() => ({ whole }));
  }
  const release = look.watch(view);
  try {
    const items = itemsOf(view, loop);
    if (look.spoiled || items.length > WIDEST_LOOK_AHEAD) look.spoil();
    return items.length === 0 ? withoutItems : await new LoopRun(run, view, items, {}).foresee(look, info);
  } catch {
    look.spoiled = true;
    return undefined;
  } finally {
    release();
  }
}
