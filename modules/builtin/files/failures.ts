import { type Result, TaskFailure } from 'tsible/sdk';

/** A handler for `catch` that adds keys to a task's failure. */
export function adding(keys: Result): (error: unknown) => never {
  return (error) => {
    throw error instanceof TaskFailure ? new TaskFailure(error.message, { ...error.result, ...keys }) : error;
  };
}
