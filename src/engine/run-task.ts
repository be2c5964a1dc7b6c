import pLimit, { type LimitFunction } from 'p-limit';
import { TsibleError } from '../errors/errors.ts';
import type { Task } from '../playbook/model.ts';
import type { Batch, Runner } from './batch.ts';
import type { Status, TaskInfo } from './events.ts';
import { executeTask } from './execute-task.ts';
import type { TaskOutcome } from './task-outcome.ts';
import { statusOf } from './execution.ts';
import { type HostInclude, type Included, readIncludes } from './includes.ts';
import type { LoopObserver } from './observer.ts';
import { recordOutcome } from './record-outcome.ts';
import { describeTask, orElse } from './task-info.ts';
import type { TaskView } from './task-view.ts';

/** Under `free`, hosts reach a task at different times, and share its limit. */
const throttles = new WeakMap<Task, LimitFunction>();

function throttleOf(view: TaskView): LimitFunction | undefined {
  const width = view.keywords.number('throttle') ?? 0;
  if (width > 0 && !throttles.has(view.task)) throttles.set(view.task, pLimit(width));
  return throttles.get(view.task);
}

async function agreesToStep({ run, project }: Batch, info: TaskInfo): Promise<boolean> {
  const answer = await project.options.prompt?.({
    message: `Perform task: TASK: ${info.name} (N)o/(y)es/(c)ontinue: `,
    signal: run.signal,
  });
  if (/^c(ontinue)?$/i.test(answer ?? '')) run.stepping = false;
  return /^(y(es)?|c(ontinue)?)$/i.test(answer ?? '');
}

function runsOnce({ settings, project }: Batch, view: TaskView, info: TaskInfo): boolean {
  const isForAll = !view.task.statement && project.registry.module(info.action, view.task.collections)?.module.oncePerBatch;
  const once = orElse(() => view.keywords.flag('run_once') ?? false, false);
  if (settings.strategy === 'linear') return once || Boolean(isForAll);
  if (isForAll)
    throw new TsibleError(`The '${info.action}' module bypasses the host loop, which the ${settings.strategy} strategy does not support.`, {
      origin: info.origin,
    });
  if (once)
    project.reporter.warn({
      message: `Using run_once with the ${settings.strategy} strategy is not supported. The task runs for every host.`,
      origin: info.origin,
    });
  return false;
}

function refuseDebugger(view: TaskView, status: Status, isIgnored: boolean): void {
  const when = view.keywords.text('debugger');
  if (when !== 'always' && (when !== `on_${status}` || isIgnored)) return;
  throw new TsibleError(`The task debugger (debugger: ${when}) is not implemented.`, {
    origin: view.task.keywords.get('debugger')?.origin,
  });
}

/** `any_errors_fatal`, `run_once` and `max_fail_percentage` make the failure of some hosts that of all. */
function spreadFailure(batch: Batch, isFatal: boolean, involved: readonly Runner[]): void {
  const {
    runners,
    settings: { maxFailPercentage, strategy },
  } = batch;
  if (strategy !== 'linear') return;
  // A host that was unreachable before this task is not counted a second time.
  const left = isFatal ? new Set([...involved, ...runners.filter(({ name }) => !batch.run.unreachable.has(name))]) : [];
  for (const runner of left) if (!runner.ended && !runner.failing) batch.fail(runner);
  if (maxFailPercentage === undefined || batch.stoppedShort / runners.length <= maxFailPercentage / 100) return;
  for (const runner of runners) {
    runner.rescues = 0;
    if (!runner.ended) batch.fail(runner);
    runner.ended = true;
  }
  batch.stop = 'playbook';
  // Ansible says it twice: for the percentage, and for the lack of hosts.
  for (let times = 0; times < 2; times++) batch.project.reporter.emit({ type: 'no-hosts-remaining' });
}

/** Runs one task on these hosts, waits for all of them, and gives what they have included. `upcoming` has it and the tasks after it. */
export async function runTask(batch: Batch, task: Task, runners: readonly Runner[], upcoming: () => Iterable<Task>): Promise<Included[]> {
  const {
    run,
    project: {
      reporter,
      config,
      options: { observer },
    },
  } = batch;
  const first = batch.view(task, runners[0]);
  const info = describeTask(first);
  if (run.stepping && !(await agreesToStep(batch, info))) return [];
  const once = runsOnce(batch, first, info);
  const throttle = throttleOf(first);
  const everyone = once ? batch.runners.map(({ name }) => name).filter((name) => !run.unreachable.has(name)) : undefined;
  let hasFailed = false;
  let fatalError: { error: unknown } | undefined;
  if (typeof task.name !== 'object') reporter.secrets.allowName(info.name);
  reporter.emit({ type: 'task-start', task: info });
  const foreseen = await batch.foresight.sightsOf(task, info, runners, upcoming);
  let hasChanged = false;

  const runOn = async (runner: Runner): Promise<HostInclude[]> => {
    try {
      if (fatalError) return [];
      await run.breathe();
      const view = batch.view(task, runner);
      const execute = (loop?: LoopObserver): Promise<TaskOutcome> => {
        reporter.emit({ type: 'host-start', task: info, host: runner.name });
        const known = foreseen.get(runner);
        return known ? Promise.resolve(known(info)) : executeTask(run, view, info, loop);
      };
      const outcome = await (observer?.turn?.({ batch, runner, view, info }, execute) ?? execute());
      const { whole, passes } = outcome;
      hasChanged ||= (passes ?? [whole]).some(({ applied }) => applied);
      const status = recordOutcome(batch, task, info, runner, outcome, everyone ?? [runner.name]);
      const isIgnored = status === 'failed' ? whole.ignoreErrors : status === 'unreachable' && whole.ignoreUnreachable;
      hasFailed ||= (status === 'failed' || status === 'unreachable') && !isIgnored && !whole.ignoreErrors;
      if (task.keywords.has('debugger')) refuseDebugger(view, status, isIgnored);
      if (!task.statement || runner.failing) return [];
      if (passes)
        return passes.flatMap(({ include, label, result }) =>
          include && statusOf(result) !== 'failed' ? [{ ...include, runner, label }] : [],
        );
      return whole.include ? [{ ...whole.include, runner, label: undefined }] : [];
    } catch (error) {
      // The tasks that other hosts have started are seen to their end first.
      fatalError ??= { error };
      return [];
    }
  };
  const inTurn = (runner: Runner): Promise<HostInclude[]> => run.forks(runOn, runner);
  const acting = once ? [observer?.lead?.(batch, task, runners) ?? runners[0]!] : runners;
  const includes = await Promise.all(acting.map((runner) => (throttle ? throttle(inTurn, runner) : inTurn(runner))));
  if (fatalError) throw fatalError.error;
  batch.foresight.note(info, { hasChanged, hasFailed });
  const included = task.statement ? readIncludes(batch, task, info, includes.flat()) : [];
  if (hasFailed || (task.statement && runners.some((runner) => runner.failing)))
    spreadFailure(batch, once || orElse(() => first.keywords.flag('any_errors_fatal') ?? config.get('ANY_ERRORS_FATAL'), true), runners);
  return included;
}
