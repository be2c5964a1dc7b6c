import { mergeDicts } from '../inventory/members.ts';
import type { Task } from '../playbook/model.ts';
import { str } from '../values/text.ts';
import { Deferred, type Dict, dict, isDict, type Value } from '../values/value.ts';
import { isRestrictedFact } from '../variables/facts.ts';
import type { HostState } from '../variables/host-state.ts';
import type { Batch, Runner } from './batch.ts';
import type { Status, TaskInfo } from './events.ts';
import { reportDiffs, shownResult, type TaskOutcome } from './task-outcome.ts';
import { type Effect, type Execution, isSet, statusOf } from './execution.ts';

function hasTemplates(value: Value): boolean {
  return value instanceof Deferred || ((Array.isArray(value) || isDict(value)) && [...value.values()].some(hasTemplates));
}

function applyVariables(batch: Batch, state: HostState, effect: Effect & { variables: Dict }, task: Task): void {
  for (const [name, value] of effect.variables) {
    if (effect.kind === 'set_fact') {
      const written = task.action.args.get(name);
      state.registered.set(name, value, task.origin, written !== undefined && !hasTemplates(written));
    } else {
      const earlier = batch.project.variables.mergesDicts ? state.included.vars.get(name) : undefined;
      state.included.set(name, isDict(earlier) && isDict(value) ? mergeDicts(earlier, value) : value, task.origin, true);
    }
  }
}

function aggregate(earlier: Value | undefined, value: Value): Value {
  if (earlier === undefined) return value;
  if (isDict(earlier) && isDict(value)) return mergeDicts(earlier, value);
  if (Array.isArray(earlier) && Array.isArray(value)) return [...earlier, ...value];
  const isSummable = typeof earlier === typeof value && ['string', 'bigint', 'number'].includes(typeof value);
  return isSummable ? (earlier as string) + (value as string) : earlier;
}

function applyEffects(batch: Batch, task: Task, { effects, delegate, delegateFacts }: Execution, hosts: readonly string[]): void {
  const { variables, reporter } = batch.project;
  const { customStats } = batch.run;
  for (const effect of effects) {
    if (effect.kind === 'stats') {
      for (const owner of effect.perHost ? hosts : ['_run']) {
        const data: Dict = customStats.get(owner) ?? new Map();
        for (const [name, value] of effect.data) data.set(name, effect.aggregate ? aggregate(data.get(name), value) : value);
        customStats.set(owner, data);
      }
      continue;
    }
    const restricted = effect.kind === 'facts' ? [...effect.facts.keys()].map(str).filter(isRestrictedFact) : [];
    for (const name of restricted) reporter.warn({ message: `Removed restricted key from module data: ${name}` });
    for (const host of delegate && delegateFacts ? [batch.project.inventory.host(delegate.name)?.name ?? delegate.name] : hosts) {
      if (effect.kind === 'facts') variables.stateOf(host).addFacts(effect.facts, effect.gathered);
      else applyVariables(batch, variables.stateOf(host), effect, task);
    }
  }
}

/** What a `rescue` section sees as `ansible_failed_task`. */
function describeFailedTask(task: Task, info: TaskInfo): Dict {
  const keywords = Array.from(task.keywords, ([name, { value }]) => [name, value instanceof Deferred ? value.str() : value] as const);
  const values = (list: Task['when']): Value[] => list.map(({ value }) => (value instanceof Deferred ? value.str() : value));
  const name =
    task.name === undefined
      ? ''
      : info.name.slice(task.role && task.statement !== 'include_role' ? task.role.fullName.length + ' : '.length : 0);
  const own = dict({
    name,
    action: info.action,
    args: task.action.args,
    when: values(task.when),
    tags: values(task.tags),
    register: task.register ?? null,
  });
  return new Map([...keywords, ...own, ['uuid', String(task.id)], ['_resolved_action', info.resolvedAction]]);
}

function recordFailure(batch: Batch, task: Task, info: TaskInfo, runner: Runner, { result, ignoreErrors }: Execution): void {
  const { run } = batch;
  if (ignoreErrors) return run.count(runner.name, 'ok', 'ignored', ...(isSet(result, 'changed') ? ['changed' as const] : []));
  batch.fail(runner);
  run.count(runner.name, runner.rescues > 0 ? 'rescued' : 'failed');
  if (runner.rescues === 0) return;
  const { registered } = batch.project.variables.stateOf(runner.name);
  registered.set('ansible_failed_task', describeFailedTask(task, info), task.origin, false);
  registered.set('ansible_failed_result', result, task.origin, false);
}

/** Counts a task's end on one host, keeps what it leaves behind, and reports it. `sharers` get its facts and result. */
export function recordOutcome(
  batch: Batch,
  task: Task,
  info: TaskInfo,
  runner: Runner,
  outcome: TaskOutcome,
  sharers: readonly string[],
): Status {
  const { run, project } = batch;
  const { whole, passes } = outcome;
  const host = runner.name;
  const status = statusOf(whole.result);
  if (status === 'failed') recordFailure(batch, task, info, runner, whole);
  else if (status === 'skipped') run.count(host, 'skipped');
  else if (status === 'unreachable' && whole.ignoreUnreachable) run.count(host, 'ok', 'ignored');
  else if (status === 'unreachable') {
    run.count(host, 'unreachable');
    run.unreachable.add(host);
    batch.remove(runner);
  } else {
    for (const execution of passes ?? [whole]) {
      if (status === 'changed') for (const notification of execution.notify) batch.handlers.notify(runner, notification, task);
      applyEffects(batch, task, execution, sharers);
    }
    if (!passes) reportDiffs(run, info, host, whole);
    if (!task.statement) run.count(host, 'ok');
    if (status === 'changed') run.count(host, 'changed');
  }
  if (task.role && status !== 'skipped' && status !== 'unreachable' && !runner.roles.has(task.role.identity))
    runner.roles.set(task.role.identity, false);

  const ignored = status === 'failed' ? whole.ignoreErrors : status === 'unreachable' && whole.ignoreUnreachable;
  const rescued = status === 'failed' && !ignored && runner.rescues > 0;
  project.reporter.emit({ type: 'result', task: info, host, loop: passes !== undefined, ignored, rescued, ...shownResult(outcome) });
  if (task.register) {
    const kept = whole.result.has('invocation') ? new Map([...whole.result].filter(([key]) => key !== 'invocation')) : whole.result;
    for (const name of sharers) project.variables.stateOf(name).registered.set(task.register, kept, task.origin, false);
  }
  return status;
}
