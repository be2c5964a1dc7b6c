import { change, type Host, type Plan, type TaskContext, unchanged } from 'tsible/sdk';

export interface Outcome {
  readonly changed: boolean;
  readonly [key: string]: unknown;
}

/**
 * What looking found: the final result, or work that learns only by running whether it changes anything.
 * In check mode the work must be a rehearsal, as `apt-get --simulate` is.
 */
export type Step = Outcome | (() => Promise<Outcome>);

export async function perform(step: Step): Promise<Outcome> {
  return typeof step === 'function' ? step() : step;
}

export async function planStep({ host, task }: { host: Host; task: TaskContext }, step: Step): Promise<Plan> {
  if (typeof step === 'function' && !task.checkMode) return change({ apply: step });
  // Even a rehearsal may refresh a cache or take a lock.
  if (typeof step === 'function') host.defer?.();
  const result = await perform(step);
  return result.changed ? change({ result, apply() {} }) : unchanged(result);
}

/** Lays keys under a step's result. */
export function withKeys(step: Step, keys: object): Step {
  return typeof step === 'function' ? async () => ({ ...keys, ...(await step()) }) : { ...keys, ...step };
}
