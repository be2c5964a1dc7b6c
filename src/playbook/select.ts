import type { Step, Task } from './model.ts';

export interface TagSelection {
  readonly only: readonly string[];
  readonly skip: readonly string[];
}

export function matchesTags(tags: readonly string[], { only, skip }: TagSelection): boolean {
  const named = (list: readonly string[]): boolean =>
    tags.length === 0 ? list.includes('untagged') : tags.some((tag) => list.includes(tag));
  const isTagged = tags.some((tag) => tag !== 'untagged');
  const always = tags.includes('always');
  const broadly = (only.includes('all') || (only.includes('tagged') && isTagged)) && !tags.includes('never');
  if (!always && !broadly && !named(only)) return false;
  if (skip.includes('all')) return always && !skip.includes('always');
  return !named(skip) && !(skip.includes('tagged') && isTagged);
}

/** The steps with only those tasks that pass the test, which is put to them in the order written. */
export function selectSteps(steps: readonly Step[], keep: (task: Task) => boolean): Step[] {
  return steps.flatMap((step): Step[] => {
    if (step.kind === 'task') return keep(step) ? [step] : [];
    if (step.kind === 'role') return [{ ...step, steps: selectSteps(step.steps, keep) }];
    return [
      {
        kind: 'block',
        steps: selectSteps(step.steps, keep),
        rescue: selectSteps(step.rescue, keep),
        always: selectSteps(step.always, keep),
      },
    ];
  });
}
