import { str } from '../values/text.ts';
import { REARRANGING_LOOKUPS } from './authorship.ts';
import type { TaskInfo } from './events.ts';
import { executeItem, type ItemOptions } from './execute-item.ts';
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

/** Whether the task has a time limit, or a loop that goes item by item. */
export function isPaced({ task, project }: Pick<TaskView, 'task' | 'project'>): boolean {
  const { keywords, loopControl } = task;
  return (
    keywords.has('async') ||
    keywords.has('timeout') ||
    project.config.get('TASK_TIMEOUT') > 0 ||
    loopControl.has('pause') ||
    loopControl.has('break_when')
  );
}

/** Whether a loop's items can be looked at together, in one round trip. */
export function canLookAhead(view: TaskView): boolean {
  const { task, project } = view;
  const { name } = task.action;
  const module = typeof name === 'string' && !task.statement ? project.registry.module(name, task.collections)?.module : undefined;
  // An earlier item may make the user or host that a later one logs in to.
  const item = str(task.loopControl.get('loop_var')?.value ?? 'item');
  const travels = ['delegate_to', 'become_user', 'remote_user'].some((keyword) =>
    str(task.keywords.get(keyword)?.value ?? '').includes(item),
  );
  const waits = task.keywords.has('until') || task.keywords.has('retries') || isPaced(view);
  return module !== undefined && !travels && !module.acts && !module.onController && !waits;
}

/** Work done before its turn. It is spoiled by reading a result that is yet to come, by a lookup that has effects, or by a warning. */
export class EarlyLook {
  spoiled = false;
  readonly #awaited: ReadonlySet<string>;
  readonly #options: ItemOptions;

  /** `awaited` has the names that whatever comes first will register. A look at another task has a `signal` that gives it up. */
  constructor(awaited: ReadonlySet<string>, later?: { readonly signal: AbortSignal; readonly mustBeSkipped: boolean }) {
    this.#awaited = awaited;
    this.#options = {
      lookOnly: true,
      signal: later?.signal,
      defer: later && this.spoil,
      beforeStart: later?.mustBeSkipped ? this.spoil : undefined,
    };
  }

  readonly spoil = (): never => {
    this.spoiled = true;
    throw new NotYet();
  };

  /** Watches the view until the function that this gives is called. */
  watch(view: TaskView): () => void {
    const { scope, controller } = view;
    const { onRead } = scope;
    const awaited = this.#awaited;
    const isAwaited = (name: string): boolean => name === 'hostvars' || name === 'vars' || (awaited.has(name) && !view.overlays(name));
    if (awaited.size > 0) scope.onRead = (name) => (isAwaited(name) ? this.spoil() : onRead?.(name));
    controller.beforeLookup = (name) => READING_LOOKUPS.has(name) || this.spoil();
    controller.beforeEffect = this.spoil;
    return () => {
      scope.onRead = onRead;
      controller.beforeLookup = controller.beforeEffect = undefined;
    };
  }

  /** Gives nothing if the item would change something, fails or spoils the look. Such an item has to run in its turn. */
  async at(run: RunState, view: TaskView, info: TaskInfo): Promise<Execution | undefined> {
    const release = this.watch(view);
    try {
      const execution = await executeItem(run, view, info, this.#options);
      return this.spoiled || ['failed', 'unreachable'].includes(statusOf(execution.result)) ? undefined : execution;
    } catch {
      return undefined;
    } finally {
      release();
    }
  }
}
