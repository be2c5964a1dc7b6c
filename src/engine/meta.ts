import { TsibleError } from '../errors/errors.ts';
import type { Task } from '../playbook/model.ts';
import type { META_ACTIONS } from '../playbook/read-task.ts';
import { dict } from '../values/value.ts';
import type { Batch, Runner } from './batch.ts';
import { shellRequest, targetOf } from './reach-host.ts';
import { describeTask } from './task-info.ts';

type MetaAction = (typeof META_ACTIONS)[number];

interface Meta {
  /** It acts on the whole batch, as the first host's condition decides. */
  readonly once?: boolean;
  readonly unconditional?: boolean;
  /** What `-vv` says of it, and what is added to the reason for a skip. HOST stands for the host's name. */
  readonly done: string;
  readonly otherwise?: string;
  readonly act?: (batch: Batch, runner: Runner, task: Task) => void | Promise<void>;
}

function endBatch(batch: Batch): void {
  for (const runner of batch.runners) batch.end(runner);
}

const ACTIONS: Record<MetaAction, Meta> = {
  noop: { done: 'noop', unconditional: true },
  flush_handlers: { done: 'triggered running handlers for HOST', otherwise: 'not running handlers for HOST' },
  end_host: { done: 'ending play for HOST', otherwise: 'continuing execution for HOST', act: (batch, runner) => batch.end(runner) },
  end_role: {
    done: 'ending role for HOST',
    otherwise: 'continuing role for HOST',
    act: (_, runner, task) => void (runner.leaving = task.role),
  },
  end_batch: { done: 'ending batch', otherwise: 'continuing current batch', once: true, act: endBatch },
  end_play: {
    done: 'ending play',
    otherwise: 'continuing play',
    once: true,
    act(batch) {
      endBatch(batch);
      batch.stop ??= 'play';
    },
  },
  clear_facts: {
    done: 'facts cleared',
    otherwise: 'not clearing facts and fact cache for HOST',
    once: true,
    act: ({ runners, project }) => runners.forEach(({ name }) => project.variables.stateOf(name).clearFacts()),
  },
  clear_host_errors: {
    done: 'cleared host errors',
    otherwise: 'not clearing host error state for HOST',
    once: true,
    act(batch) {
      batch.stoppedShort = 0;
      for (const runner of batch.runners) {
        // A host that has stopped at its failure is back for the next play. One in an `always` section, or unreachable, goes on.
        if (batch.lost.delete(runner.name) && runner.failing) Object.assign(runner, { failing: false, ended: true });
        batch.run.failed.delete(runner.name);
        if (batch.run.unreachable.delete(runner.name) && !runner.ended) batch.remove(runner, false);
      }
    },
  },
  refresh_inventory: {
    done: 'inventory successfully refreshed',
    once: true,
    unconditional: true,
    async act({ project, run, runners }) {
      await project.readInventory();
      for (const edit of run.inventoryEdits) edit();
      for (const runner of runners) runner.host = project.inventory.host(runner.name) ?? runner.host;
    },
  },
  reset_connection: {
    done: 'reset connection',
    unconditional: true,
    act(batch, runner, task) {
      const view = batch.view(task, runner);
      return batch.run.connections.shell(shellRequest(view, targetOf(view))).reset();
    },
  },
};

/** Carries out a `meta` task, and gives the hosts whose handlers are to be flushed. */
export async function runMeta(batch: Batch, task: Task, runners: readonly Runner[]): Promise<Runner[]> {
  const { reporter } = batch.project;
  const name = task.action.args.get('_raw_params') as MetaAction;
  const { once, unconditional, act, done, otherwise } = ACTIONS[name];
  if (name === 'flush_handlers' && task.handler)
    throw new TsibleError('flush_handlers cannot be used as a handler', { origin: task.origin });
  if (unconditional && task.when.length > 0)
    reporter.warn({ message: `${name} task does not support when conditional`, origin: task.origin });
  const acting: Runner[] = [];
  for (const runner of once ? runners.slice(0, 1) : runners) {
    const view = batch.view(task, runner);
    const info = describeTask(view);
    reporter.emit({ type: 'task-start', task: info });
    if (unconditional || !view.firstFalse(task.when)) {
      await act?.(batch, runner, task);
      acting.push(runner);
      reporter.message(`META: ${done.replace('HOST', () => runner.name)}`, 2);
      continue;
    }
    const reason = `${name} conditional evaluated to False, ${otherwise}`.replace('HOST', () => runner.name);
    const result = dict({ msg: name, skipped: true, skip_reason: reason });
    reporter.message(`META: ${reason}`, 2);
    reporter.emit({
      type: 'result',
      task: info,
      host: runner.name,
      status: 'skipped',
      result,
      verbose: false,
      loop: false,
      ignored: false,
      rescued: false,
    });
  }
  return name === 'flush_handlers' ? acting : [];
}
