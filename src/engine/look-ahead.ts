import { str } from '../values/text.ts';
import { REARRANGING_LOOKUPS } from './authorship.ts';
import type { TaskInfo } from './events.ts';
import { executeItem } from './execute-item.ts';
import { type Execution, statusOf } from './execution.ts';
import { NotYet } from './module-call.ts';
import type { RunState } from './run-state.ts';
import type { TaskView } from './task-view.ts';

export const WIDEST_LOOK_AHEAD = 256;

export const READING_LOOKUPS = new Set([
  ...REARRANGING_LOOKUPS,
  'file',
  'fileglob',
  'first_found',
  'template',
  'env',
  'ini',
  'csvfile',
  'config',
  'unvault',
]);

/** Whether a loop's items can be looked at together, in one round trip. */
export function canLookAhead({ task, project }: TaskView): boolean {
  const { name } = task.action;
  const module = typeof name === 'string' && !task.statement ? project.registry.module(name, task.collections)?.module : undefined;
  const waits =
    ['until', 'retries', 'async', 'timeout'].some((keyword) => task.keywords.has(keyword)) || project.config.get('TASK_TIMEOUT') > 0;
  // An earlier item may make the user or host that a later one logs in to.
  const item = str(task.loopControl.get('loop_var')?.value ?? 'item');
  const travels = ['delegate_to', 'become_user', 'remote_user'].some((keyword) =>
    str(task.keywords.get(keyword)?.value ?? '').includes(item),
  );
  return (
    module !== undefined &&
    !travels &&
    !module.acts &&
    !module.onController &&
    !waits &&
    !task.loopControl.has('pause') &&
    !task.loopControl.has('break_when')
  );
}

/**
 * Looks at an item before its turn. It gives nothing if the item would change something, fails, reads
 * the result of the item before, or calls a lookup that has effects: that item has to run in its turn.
 */
export async function lookAhead(run: RunState, view: TaskView, info: TaskInfo): Promise<Execution | undefined> {
  let spoiled = false;
  const spoil = (): never => {
    spoiled = true;
    throw new NotYet();
  };
  const { scope, task, locals } = view;
  const { onRead } = scope;
  scope.onRead = (name) => (name === task.register && scope.locals === locals?.vars ? spoil() : onRead?.(name));
  view.controller.beforeLookup = (name) => READING_LOOKUPS.has(name) || spoil();
  try {
    const execution = await executeItem(run, view, info, { lookOnly: true });
    return spoiled || ['failed', 'unreachable'].includes(statusOf(execution.result)) ? undefined : execution;
  } catch {
    return undefined;
  } finally {
    scope.onRead = onRead;
    view.controller.beforeLookup = undefined;
  }
}
