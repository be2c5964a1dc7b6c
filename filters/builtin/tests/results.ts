import { defineTest, type Dict, isDict, type Test, truthy, TsibleError, type Value } from 'tsible/sdk';

function flag(result: Value | undefined, name: string): boolean {
  return isDict(result) && truthy(result.get(name) ?? false);
}

function resultTest(
  [name, ...aliases]: [string, ...string[]],
  summary: string,
  holds: (result: Dict, warn: (text: string) => void) => boolean,
): Test {
  return defineTest({
    name,
    aliases,
    summary,
    exact: true,
    apply(input, _args, context) {
      if (!isDict(input)) throw new TsibleError(`The '${name}' test expects a dictionary`);
      return holds(input, (text) => context.surroundings.warn(text));
    },
  });
}

function jobTest(name: string): Test {
  return resultTest([name], `Whether an asynchronous task has ${name}.`, (result, warn) => {
    if (result.has(name)) return flag(result, name);
    warn(`The '${name}' test expects an async task, but a non-async task was tested`);
    return true;
  });
}

function hasChanged(result: Dict): boolean {
  if (result.has('changed')) return flag(result, 'changed');
  const items = result.get('results');
  return Array.isArray(items) && isDict(items[0]) && items.some((item) => flag(item, 'changed'));
}

export const tests = [
  resultTest(['failed', 'failure'], 'Whether a task failed.', (result) => flag(result, 'failed')),
  resultTest(['success', 'succeeded', 'successful'], 'Whether a task did not fail.', (result) => !flag(result, 'failed')),
  resultTest(['changed', 'change'], 'Whether a task, or any item of its loop, changed something.', hasChanged),
  resultTest(['skipped', 'skip'], 'Whether a task was skipped.', (result) => flag(result, 'skipped')),
  resultTest(['unreachable'], "Whether a task's host could not be reached.", (result) => flag(result, 'unreachable')),
  resultTest(['reachable'], "Whether a task's host was reached.", (result) => !flag(result, 'unreachable')),
  resultTest(['timedout'], 'Whether a task ran out of time.', (result) => flag(result.get('timedout'), 'period')),
  jobTest('started'),
  jobTest('finished'),
];
