import { diagnose, type Diagnostic, type Origin, summarize, TsibleError, UnreachableError } from '../errors/errors.ts';
import type { Parameters } from '../playbook/model.ts';
import { truthy } from '../values/compare.ts';
import { type Dict, dict, isDict } from '../values/value.ts';
import type { Outcome, Status } from './events.ts';

/** Something that a task leaves behind, besides its result. It takes hold if the task succeeds. */
export type Effect =
  | { readonly kind: 'facts'; readonly facts: Dict; readonly gathered: boolean }
  | { readonly kind: 'set_fact' | 'include_vars'; readonly variables: Dict }
  | { readonly kind: 'stats'; readonly data: Dict; readonly perHost: boolean; readonly aggregate: boolean };

/** What an include asks for on one host and item. */
export interface IncludeRequest {
  readonly args: Dict;
  readonly loop: Parameters | undefined;
}

/** A call of `addHost` or `joinGroup`, which took hold at once. */
export type InventoryEdit =
  | { readonly kind: 'host'; readonly address: string; readonly groups: readonly string[]; readonly variables: Dict }
  | { readonly kind: 'group'; readonly group: string; readonly parents: readonly string[] };

/** One run of a task on one host: the whole task, or one item of its loop. */
export interface Execution {
  result: Dict;
  readonly effects: Effect[];
  inventoryEdits?: InventoryEdit[];
  /** The module's, from `task.warn`. */
  warnings?: string[];
  noLog: boolean;
  verbose: boolean;
  quiet?: boolean;
  diffMode: boolean;
  ignoreErrors: boolean;
  ignoreUnreachable: boolean;
  notify: readonly string[];
  delegate?: Outcome['delegate'];
  /** The facts go to the delegate. */
  delegateFacts?: boolean;
  /** A change was applied, whatever `changed_when` makes of it. */
  applied?: boolean;
  error?: Diagnostic;
  include?: IncludeRequest;
}

export function newExecution(result: Dict = new Map()): Execution {
  return { result, effects: [], noLog: false, verbose: false, diffMode: false, ignoreErrors: false, ignoreUnreachable: false, notify: [] };
}

export const isSet = (result: Dict, key: string): boolean => truthy(result.get(key) ?? false);

/** As in Ansible, where `failed_when` has judged any item of a loop, only its verdicts count. */
function hasFailed(result: Dict): boolean {
  if (result.has('failed_when_result')) return isSet(result, 'failed_when_result');
  if (!isSet(result, 'failed')) return false;
  const items = result.get('results');
  const judged = Array.isArray(items) ? items.filter(isDict).filter((item) => item.has('failed_when_result')) : [];
  return judged.length === 0 || judged.some(hasFailed);
}

export function statusOf(result: Dict): Status {
  if (hasFailed(result)) return 'failed';
  return isSet(result, 'unreachable') ? 'unreachable' : isSet(result, 'skipped') ? 'skipped' : isSet(result, 'changed') ? 'changed' : 'ok';
}

/** Ends the whole run, whatever `rescue` and `ignore_errors` say. */
export class Interrupted extends TsibleError {
  override readonly exitCode = 99;
}

/** Turns whatever stopped a task into its result. */
export function recordError(execution: Execution, error: unknown, origin: Origin | undefined, extra: Dict = new Map()): void {
  if (error instanceof Interrupted) throw error;
  const cause =
    error instanceof RangeError && /call stack/.test(error.message) ? { message: 'Recursive loop detected in template.' } : diagnose(error);
  execution.error = { message: 'Task failed.', origin, cause };
  const msg = summarize(execution.error);
  if (execution.delegate) execution.delegate = { ...execution.delegate, address: execution.delegate.name };
  execution.result =
    error instanceof UnreachableError
      ? dict({ unreachable: true, msg, changed: false })
      : new Map([...dict({ failed: true, msg, changed: false }), ...extra]);
}

const CENSORED = "the output has been hidden due to the fact that 'no_log: true' was specified for this result";

/** All that is shown of a result under `no_log`. */
export function censor(result: Dict): Dict {
  return dict({ censored: CENSORED, changed: result.get('changed'), attempts: result.get('attempts'), retries: result.get('retries') });
}

/** What events may say of an execution. */
export function shown({ result, noLog, verbose, quiet, diffMode, delegate, error }: Execution): Omit<Outcome, 'task' | 'host'> {
  const status = statusOf(result);
  if (!noLog) return { status, result, verbose, quiet, diffMode, delegate, error };
  return {
    status,
    result: censor(result),
    verbose: false,
    diffMode,
    delegate,
    error: error && { message: 'Task failed. Its cause is not shown, because of no_log.', origin: error.origin },
  };
}
