import { TsibleError } from '../errors/errors.ts';

/** A module's result keys: plain data, in which `exact(...)` values and `Map`s stay as they are. */
export type Result = object;

/** What `--diff` shows. Texts are compared by line, and anything else as JSON. The keys are Ansible's. */
export interface Diff {
  readonly before?: unknown;
  readonly after?: unknown;
  readonly before_header?: string;
  readonly after_header?: string;
  /** Text to show as it is. */
  readonly prepared?: string;
  readonly src_binary?: boolean;
  readonly dst_binary?: boolean;
  readonly src_larger?: number;
  readonly dst_larger?: number;
}

export interface Change {
  readonly diff?: Diff | readonly Diff[];
  /** The result in check mode, and the base of the real one. */
  readonly result?: Result;
  /** Makes the change. What it returns is laid over `result`, and may say `changed: false`. */
  apply(): Promise<Result | void> | Result | void;
}

export type Plan = { readonly kind: 'unchanged'; readonly result: Result } | ({ readonly kind: 'change' } & Change);

/** There is nothing to do. */
export function unchanged(result: Result = {}): Plan {
  return { kind: 'unchanged', result };
}

/** There is something to do. In check mode `apply` is not called. */
export function change(planned: Change): Plan {
  return { kind: 'change', ...planned };
}

/** The task does not apply, and shows as skipped. */
export function skip(message: string, result: Result = {}): Plan {
  return unchanged({ ...result, skipped: true, msg: message });
}

/** Fails a task. Its result has `msg` and whatever else is given. */
export class TaskFailure extends TsibleError {
  readonly result: Result;

  constructor(message: string, result: Result = {}) {
    super(message);
    this.result = result;
  }
}

export function fail(message: string, result?: Result): never {
  throw new TaskFailure(message, result);
}
