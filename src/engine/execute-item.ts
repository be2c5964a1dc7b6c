import { setTimeout as sleep } from 'node:timers/promises';
import { diagnose, summarize, TsibleError } from '../errors/errors.ts';
import { entriesOf } from '../playbook/keywords.ts';
import type { Keyword } from '../playbook/model.ts';
import { statementOf } from '../playbook/read-action.ts';
import { includedFileOf } from '../playbook/read-steps.ts';
import type { FoundModule } from '../plugins/registry.ts';
import { str } from '../values/text.ts';
import { type Dict, dict, isDict, TemplateText, type Value } from '../values/value.ts';
import { factVariables } from '../variables/facts.ts';
import { runAsJob } from './async-job.ts';
import type { TaskInfo } from './events.ts';
import { type Effect, type Execution, isSet, newExecution, recordError, shown, statusOf } from './execution.ts';
import { callModule, findModule, NotYet } from './module-call.ts';
import { addressOf, targetOf } from './reach-host.ts';
import type { RunState } from './run-state.ts';
import { includeArguments, moduleArguments } from './task-args.ts';
import { type Attempt, ModuleTask } from './task-context.ts';
import { isCheckMode, isHidden, orElse } from './task-info.ts';
import type { TaskView } from './task-view.ts';
import { TimedOut, withTimeLimit } from './time-limit.ts';

export interface ItemOptions {
  /** It is not yet the item's turn: throw `NotYet` rather than change anything. */
  readonly lookOnly?: boolean;
  /** Given if it is not even the task's turn. It ends a look that would log in, download or leave a trace. */
  readonly defer?: () => never;
  /** Stops it, in place of the run's own. */
  readonly signal?: AbortSignal;
  /** Called once the item is known not to be skipped. */
  readonly beforeStart?: () => void;
  /** Why the loop could not be evaluated, which matters only if `when` holds. */
  readonly loopError?: unknown;
}

const GATHERING = new Set(['ansible.builtin.gather_facts', 'ansible.builtin.setup']);
const DIALECT_HELP =
  'A template here gave text that spells a list or dict, which Ansible up to 2.18 turned into data. For that, set dialect = classic under [tsible] in ansible.cfg, or pass --dialect classic.';

/** The variables that an execution's effects give to the rest of its task. */
export function* variablesFrom(effects: readonly Effect[], view: TaskView): Generator<readonly [Value, Value]> {
  for (const effect of effects) {
    if (effect.kind === 'set_fact' || effect.kind === 'include_vars') yield* effect.variables;
    if (effect.kind !== 'facts') continue;
    const { variables, config } = view.project;
    const added = factVariables(effect.facts, config.get('INJECT_FACTS_AS_VARS'));
    const known =
      view.scope.locals?.get('ansible_facts') ?? variables.stateOf(view.scope.hostname!).factLayers.layers[0]!.vars.get('ansible_facts');
    yield* added.set('ansible_facts', new Map([...(known as Dict), ...(added.get('ansible_facts') as Dict)]));
  }
}

function judge(view: TaskView, execution: Execution): void {
  const { result } = execution;
  for (const verdict of result.has('skipped') ? [] : ['changed', 'failed']) {
    const keyword = view.task.keywords.get(`${verdict}_when`);
    const conditions = entriesOf(keyword);
    if (conditions.length === 0) continue;
    try {
      result.set(verdict, !view.firstFalse(conditions));
      if (verdict === 'failed') result.set('failed_when_result', result.get('failed')!);
    } catch (error) {
      if (!(error instanceof TsibleError)) throw error;
      execution.error = { message: 'Task failed.', origin: view.task.origin, cause: diagnose(error) };
      result.set('failed', true).set(`${verdict}_when_result`, summarize(diagnose(error)));
      return;
    }
  }
}

async function attemptOnce(found: FoundModule, attempt: Attempt, given: Dict): Promise<void> {
  const {
    execution,
    view,
    run: { project },
  } = attempt;
  const timeout = view.keywords.number('timeout') ?? project.config.get('TASK_TIMEOUT');
  const async = view.keywords.number('async') ?? 0;
  const work = (one: Attempt): Promise<Dict> =>
    async > 0 ? runAsJob(found, one, given, async) : callModule(found, new ModuleTask(one, given));
  if (timeout < 0) throw new TsibleError(`Timeout ${timeout} is invalid, it must not be negative.`);
  execution.effects.length = 0;
  execution.error = undefined;
  const result = (execution.result = await (timeout > 0 ? withTimeLimit(attempt, timeout, work) : work(attempt)));
  const facts = result.get('ansible_facts');
  if (isDict(facts) && !found.module.onController)
    execution.effects.push({ kind: 'facts', facts, gathered: found.fullName === 'ansible.builtin.gather_facts' });
  execution.quiet = GATHERING.has(found.fullName);
  if (!result.has('failed')) result.set('failed', result.has('rc') && result.get('rc') !== 0n && result.get('rc') !== '0');
  if (!result.has('changed')) result.set('changed', false);
  const returned = result.get('warnings');
  const warnings = [...(execution.warnings?.splice(0) ?? []), ...(Array.isArray(returned) ? returned.map(str) : [])];
  if (warnings.length > 0 && attempt.lookOnly) throw new NotYet();
  if (warnings.length > 0) result.set('warnings', warnings);
  else result.delete('warnings');
  for (const message of execution.noLog || !project.config.get('ACTION_WARNINGS') ? [] : warnings) project.reporter.warn({ message });
}

/** Runs the module, again and again under `until` or `retries`. */
async function attemptUntilDone(found: FoundModule, attempt: Attempt, given: Dict): Promise<void> {
  const { run, view, execution, info } = attempt;
  const { register, keywords } = view.task;
  const until: Keyword[] = entriesOf(keywords.get('until'));
  const retries = Math.max(0, view.keywords.number('retries') ?? (until.length > 0 ? 3 : 0));
  for (let count = 1; ; count++) {
    await attemptOnce(found, attempt, given);
    const { result } = execution;
    if (retries > 0) result.set('attempts', BigInt(count));
    if (retries > 0 || keywords.has('changed_when') || keywords.has('failed_when')) {
      view.overlay([
        ...variablesFrom(execution.delegateFacts ? [] : execution.effects, view),
        ...(register ? [[register, result] as const] : []),
      ]);
      judge(view, execution);
    }
    if (retries === 0 || (until.length > 0 ? !view.firstFalse(until) : !isSet(result, 'failed'))) return;
    if (attempt.lookOnly) throw new NotYet();
    if (count > retries) return void result.set('attempts', BigInt(retries)).set('failed', true);
    result.set('retries', BigInt(retries + 1));
    run.project.reporter.emit({ type: 'retry', task: info, host: view.scope.hostname!, left: retries + 1 - count, ...shown(execution) });
    const delay = view.keywords.number('delay', 'float') ?? 5;
    await sleep((delay < 0 ? 1 : delay) * 1000, undefined, { signal: attempt.signal });
  }
}

/** This fails even a task that `when` would skip. */
function refuseEmptyDelegate({ task, keywords }: TaskView): void {
  const written = task.keywords.get('delegate_to');
  if (written?.value instanceof TemplateText && orElse(() => keywords.text('delegate_to'), undefined) === '') {
    throw new TsibleError(`Empty hostname produced from delegate_to: "${written.value.source}"`, { origin: written.origin });
  }
}

function skipped(view: TaskView, { loopError }: ItemOptions): Dict | undefined {
  let unmet: Keyword | undefined;
  try {
    unmet = view.firstFalse(view.task.when);
  } catch (error) {
    throw loopError ?? error;
  }
  if (!unmet && loopError) throw loopError as Error;
  const condition = unmet?.value instanceof TemplateText ? unmet.value.source : unmet?.value;
  return unmet && dict({ changed: false, skipped: true, skip_reason: 'Conditional result was False', false_condition: condition });
}

function start(run: RunState, view: TaskView, info: TaskInfo, execution: Execution, options: ItemOptions): Promise<void> | undefined {
  const { task, keywords } = view;
  if (task.statement) {
    const args = includeArguments(view);
    const isFile = task.statement === 'include_tasks';
    const others = new Map([...args].filter(([name]) => name !== '_raw_params' && name !== 'apply' && !(isFile && name === 'file')));
    execution.include = { args, loop: undefined };
    execution.result = dict({ changed: false, include: isFile ? includedFileOf(args) : undefined, include_args: others });
    return undefined;
  }
  const target = targetOf(view);
  if (target.delegated) {
    view.scope.delegate = target.scope;
    execution.delegate = { name: target.name, address: orElse(() => addressOf(target), target.name) };
    execution.delegateFacts = keywords.flag('delegate_facts');
  }
  const name = typeof task.action.name === 'string' ? task.action.name : str(view.templar.resolve(task.action.name));
  if (statementOf(name)) throw new TsibleError(`'${name}' must be written out; it cannot come from a template.`);
  const found = findModule(view, name);
  const given = moduleArguments(view, found);
  execution.diffMode = keywords.flag('diff') ?? run.project.diffMode;
  execution.notify = keywords.texts('notify');
  const { lookOnly = false, defer, signal = run.signal } = options;
  const checkMode = isCheckMode(view);
  return attemptUntilDone(found, { run, view, info, target, execution, checkMode, signal, lookOnly, defer }, given);
}

/** Runs a task once on one host: for one item of its loop, or as a whole if it has none. */
export async function executeItem(run: RunState, view: TaskView, info: TaskInfo, options: ItemOptions = {}): Promise<Execution> {
  const execution = newExecution();
  const { task, templar } = view;
  execution.noLog = isHidden(view);
  try {
    refuseEmptyDelegate(view);
    const skip = skipped(view, options);
    if (skip) return Object.assign(execution, { result: skip });
    options.beforeStart?.();
    execution.ignoreErrors = view.keywords.flag('ignore_errors') ?? false;
    execution.ignoreUnreachable = view.keywords.flag('ignore_unreachable') ?? false;
    if (execution.noLog) view.keywords.flag('no_log');
    await start(run, view, info, execution, options);
  } catch (error) {
    run.throwIfInterrupted();
    if (error instanceof NotYet) throw error;
    execution.ignoreErrors = orElse(() => view.keywords.flag('ignore_errors') ?? false, false);
    const extra =
      error instanceof TimedOut
        ? dict({
            timedout: dict({ frame: 'Configure `DISPLAY_TRACEBACK` to see a traceback on timeout errors.', period: BigInt(error.seconds) }),
          })
        : undefined;
    recordError(execution, error, task.origin, extra);
  }
  if (statusOf(execution.result) !== 'failed') return execution;
  const cause = { message: `Action failed: ${str(execution.result.get('msg') ?? 'Unknown error.')}` };
  execution.error ??= { message: 'Task failed.', origin: task.origin, cause };
  if (templar.dialectHints.length > 0) execution.error = { ...execution.error, help: DIALECT_HELP };
  execution.result.set('exception', '(traceback unavailable)');
  return execution;
}
