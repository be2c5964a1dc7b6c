// A group of hosts walks the steps of a play together. Where they part, at a failure or an include, each part walks on in turn.
import type { Block, RoleRun, Step, Task } from '../playbook/model.ts';
import type { Batch, Runner } from './batch.ts';
import { upcoming } from './foresight.ts';
import { runMeta } from './meta.ts';
import { runTask } from './run-task.ts';

export async function flushHandlers(batch: Batch, runners: readonly Runner[]): Promise<void> {
  for (const [handler, notified] of batch.handlers.flush(runners)) await walkTask(batch, handler, notified);
}

async function walkTask(batch: Batch, task: Task, runners: readonly Runner[], next = (): Iterable<Task> => [task]): Promise<void> {
  if (task.statement === 'meta') return flushHandlers(batch, await runMeta(batch, task, runners));
  for (const included of await runTask(batch, task, runners, next)) await walk(batch, included.steps, included.runners);
}

/** Runs for the failing hosts too, and leaves them failing. */
export async function regardless(batch: Batch, runners: readonly Runner[], work: () => Promise<void>): Promise<void> {
  const failing = runners.filter((runner) => runner.failing);
  const wasLost = new Set(failing.filter(({ name }) => batch.lost.has(name)));
  for (const runner of failing) runner.failing = false;
  await work();
  // `meta: clear_host_errors` may have forgiven them meanwhile.
  for (const runner of failing) runner.failing = !wasLost.has(runner) || batch.lost.has(runner.name);
}

async function walkBlock(batch: Batch, { steps, rescue, always }: Block, runners: readonly Runner[]): Promise<void> {
  const [rescues, cleanUps] = [Number(rescue.length > 0), Number(always.length > 0)];
  for (const runner of runners) Object.assign(runner, { rescues: runner.rescues + rescues, cleanUps: runner.cleanUps + cleanUps });
  await walk(batch, steps, runners);
  for (const runner of runners) runner.rescues = Math.max(0, runner.rescues - rescues);
  const failed = rescues ? runners.filter((runner) => runner.failing && batch.isPresent(runner)) : [];
  for (const runner of failed) runner.failing = false;
  await walk(batch, rescue, failed);
  for (const runner of runners) runner.cleanUps -= cleanUps;
  if (cleanUps) await regardless(batch, runners, () => walk(batch, always, runners));
}

async function walkRole(batch: Batch, { role, steps }: RoleRun, runners: readonly Runner[]): Promise<void> {
  const due = role.allowDuplicates ? runners : runners.filter((runner) => !runner.roles.get(role.identity));
  await walk(batch, steps, due);
  for (const runner of due) {
    if (runner.leaving === role) runner.leaving = undefined;
    if (!runner.failing && runner.roles.has(role.identity)) runner.roles.set(role.identity, true);
  }
}

export async function walk(batch: Batch, steps: readonly Step[], runners: readonly Runner[]): Promise<void> {
  for (const [index, step] of steps.entries()) {
    const active = runners.filter(batch.isActive);
    if (active.length === 0) return;
    await (step.kind === 'task'
      ? walkTask(batch, step, active, () => upcoming(steps, index))
      : step.kind === 'block'
        ? walkBlock(batch, step, active)
        : walkRole(batch, step, active));
  }
}
