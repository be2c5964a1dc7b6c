import { change, fail, type Host, type ModuleContext, type Plan } from 'tsible/sdk';

/** Reads the files that an object's keys are filled from. */
export function readSources(host: Host, paths: readonly (readonly [key: string, path: string])[]): Promise<[string, Buffer][]> {
  return Promise.all(
    paths.map(async ([key, path]): Promise<[string, Buffer]> => [
      key,
      (await host.read(path)) ?? fail(`The file '${path}' for the key '${key}' does not exist on the host.`),
    ]),
  );
}

export function byKey<T>(entries: readonly (readonly [string, T])[]): Record<string, T> {
  const seen = new Set<string>();
  for (const [key] of entries) {
    if (seen.has(key)) fail(`The key '${key}' is given twice.`);
    seen.add(key);
  }
  return Object.fromEntries(entries);
}

/** `delete_after`: the files go once the cluster holds what they say, which does not count as a change. */
export function thenRemove({ host, task }: ModuleContext<unknown>, paths: readonly string[], plan: Plan): Plan {
  if (paths.length === 0 || task.checkMode) return plan;
  return change({
    ...(plan.kind === 'change' && { diff: plan.diff }),
    result: plan.result,
    async apply() {
      const result = plan.kind === 'change' ? await plan.apply() : { changed: false };
      await Promise.all(paths.filter((path) => path !== '/dev/null').map((path) => host.remove(path)));
      return result;
    },
  });
}
