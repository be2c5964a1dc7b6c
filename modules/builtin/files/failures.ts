import { type Result, TaskFailure, TsibleError } from 'tsible/sdk';

/** Fails the task as Ansible's controller does: `failed_when` and `until` get no say. */
export function reject(message: string): never {
  throw new TsibleError(message);
}

/** A handler for `catch` that gives a task's failure the keys that it lacks. */
export function adding(keys: Result): (error: unknown) => never {
  return (error) => {
    throw error instanceof TaskFailure ? new TaskFailure(error.message, { ...keys, ...error.result }) : error;
  };
}
