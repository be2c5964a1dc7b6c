import { TsibleError } from '../errors/errors.ts';
import { ArgumentError, checkArguments, indexOptions, optionNames } from '../plugins/module-args.ts';
import type { FoundModule } from '../plugins/registry.ts';
import type { Option, Options } from '../sdk/options.ts';
import { type Plan, skip, TaskFailure } from '../sdk/plan.ts';
import { copyMarks } from '../values/marks.ts';
import { originOf } from '../values/origins.ts';
import { dictFromPlain, fromPlain } from '../values/plain.ts';
import { splitLines } from '../values/strings.ts';
import { str } from '../values/text.ts';
import { type Dict, dict, isDict, type Value } from '../values/value.ts';
import { Expressions } from './task-args.ts';
import type { ModuleTask } from './task-context.ts';
import type { TaskView } from './task-view.ts';

/** A look ahead found something that has to wait for its turn. */
export class NotYet extends Error {}

export function findModule({ project: { registry }, task }: TaskView, name: string): FoundModule {
  const found = registry.module(name, task.collections);
  if (found) return found;
  throw new TsibleError(`Cannot resolve '${name}' to an action or module. ${registry.explainMissingModule(name, task.collections)}`);
}

function markSecrets(task: ModuleTask, options: Options, given: Value, isSecret = false): void {
  if (Array.isArray(given)) for (const item of given) markSecrets(task, options, item, isSecret);
  else if (isDict(given)) {
    for (const [key, value] of given) {
      const option = options[optionNames(options).get(str(key)) ?? ''];
      const inner = option?.properties ?? option?.items?.properties;
      if (isSecret || option?.secret || inner) markSecrets(task, inner ?? options, value, isSecret || option?.secret);
    }
  } else if (isSecret && given !== null && typeof given !== 'boolean') task.markSecret(str(given));
}

const needsExpanding = (option: Option | undefined, value: unknown): value is string =>
  option?.format === 'path' && typeof value === 'string' && /^~|\$/.test(value);

/** The last steps from checked arguments to those that the module gets. Only `~` and `$` in a path have to ask the host. */
function completeArguments(task: ModuleTask, options: Options, args: Record<string, unknown>): Promise<unknown>[] {
  const expand = (holder: object, key: string | number, path: string): Promise<unknown> =>
    task.host.expandPath(path).then((expanded) => Reflect.set(holder, key, expanded));
  return indexOptions(options).unfinished.flatMap((name) => {
    const [option, value] = [options[name], args[name]];
    if (value instanceof Expressions) args[name] = value.list;
    if (Array.isArray(value))
      return value.flatMap((item, index) => (needsExpanding(option?.items, item) ? [expand(value, index, item)] : []));
    return needsExpanding(option, value) ? [expand(args, name, value)] : [];
  });
}

/** Checks the arguments, and has the module look at the host. */
export async function planModule(found: FoundModule, task: ModuleTask, action: string): Promise<Plan> {
  const { module } = found;
  // `package` and `service` may hand over to such a module.
  if (module.acts && task.attempt.lookOnly) throw new NotYet();
  if (indexOptions(module.options).hasSecrets) markSecrets(task, module.options, task.given);
  const validator = found.validator();
  const args = checkArguments(module, validator instanceof Promise ? await validator : validator, task.given, action);
  if (task.checkMode && module.checkMode === false) return skip(`remote module (${action}) does not support check mode`);
  const expansions = completeArguments(task, module.options, args);
  if (expansions.length > 0) await Promise.all(expansions);
  return module.plan({ args: args as never, task, host: (module.onController ? undefined : task.host)! });
}

/** Applies a plan, unless in check mode, and gives the result. */
export async function finishPlan(plan: Plan, task: ModuleTask): Promise<Dict> {
  const result = dictFromPlain(plan.result ?? {});
  if (plan.kind === 'unchanged') return result;
  if (!result.has('changed')) result.set('changed', true);
  if (task.diffMode && plan.diff) result.set('diff', fromPlain(plan.diff));
  if (task.checkMode) return result;
  task.attempt.execution.applied = true;
  for (const [key, value] of dictFromPlain((await plan.apply()) ?? {})) result.set(key, value);
  return result;
}

async function converge(found: FoundModule, task: ModuleTask): Promise<Dict> {
  const {
    run: { turns },
    aside,
    lookOnly,
  } = task.attempt;
  const looked = turns.now;
  const plan = await planModule(found, task, task.action);
  if (plan.kind === 'unchanged' || task.checkMode || found.module.acts || found.module.onController || aside) return finishPlan(plan, task);
  if (lookOnly) throw new NotYet();
  return turns.take(task.host.target, looked, async (isStale) =>
    finishPlan(isStale ? await planModule(found, task, task.action) : plan, task),
  );
}

function invocationOf({ module: { options } }: FoundModule, given: Dict): Dict {
  const args: Dict = new Map(Object.entries(options).map(([name, option]) => [name, fromPlain(option.default)]));
  for (const [key, value] of given) {
    const name = optionNames(options).get(str(key)) ?? str(key);
    for (const one of [key, name])
      args.set(one, options[name]?.secret || options[name]?.unlogged ? 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER' : value);
  }
  return dict({ module_args: args });
}

export function addLines(result: Dict): Dict {
  for (const stream of ['stdout', 'stderr']) {
    const text = result.get(stream);
    if (typeof text === 'string' && !result.has(`${stream}_lines`)) result.set(`${stream}_lines`, splitLines(text));
  }
  return result;
}

/** Runs a module to its result. The module's own failure is a result too, which `failed_when` and `until` may judge. */
export async function callModule(found: FoundModule, task: ModuleTask): Promise<Dict> {
  const {
    execution,
    view: { task: written },
  } = task.attempt;
  let result: Dict;
  try {
    result = await converge(found, task);
  } catch (error) {
    if (!(error instanceof TaskFailure)) throw error;
    result = new Map([...dict({ msg: error.message }), ...dictFromPlain(error.result), ['failed', true]]);
    const isGiven = error instanceof ArgumentError && written.action.args.has(error.option ?? null);
    const origin = error.origin ?? (isGiven ? originOf(written.action.args, error.option, 'key') : undefined);
    execution.error = {
      message: 'Task failed.',
      origin: written.origin,
      cause: { message: `Module failed: ${error.message}`, origin, help: error.help },
    };
  }
  if (found.module.onController) copyMarks(task.given, result);
  const keepsInvocation = task.verbosity >= 3 || (written.loop && written.register);
  if (!keepsInvocation) result.delete('invocation');
  else if (!found.module.onController && !result.has('invocation')) result.set('invocation', invocationOf(found, task.given));
  return addLines(result);
}
