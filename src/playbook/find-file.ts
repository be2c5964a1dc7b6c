import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { expandHome } from '../config/paths.ts';
import type { Inherited, Task } from './model.ts';

/** Ansible's `ansible_search_path`: the role, those around it, the task file's folder and the playbook's. */
export function searchPathOf(task: Pick<Task, 'role' | 'origin'> | undefined, playbookDirectory: string): string[] {
  const roles = task?.role ? [task.role, ...task.role.parents.toReversed()].map((role) => role.path) : [];
  const file = task?.origin?.file;
  return [...new Set([...roles, ...(file?.startsWith('/') ? [dirname(file)] : []), playbookDirectory])];
}

export function candidatesFor(searchPath: readonly string[], subfolder: string, name: string): string[] {
  const path = expandHome(name);
  return [...new Set(searchPath.flatMap((folder) => [resolve(folder, subfolder, path), resolve(folder, path)]))];
}

/** Where an included or imported task file may be, in Ansible's order. */
function taskFileCandidates(name: string, { role, handler, inclusions }: Inherited, playbookDirectory: string, dynamic: boolean): string[] {
  const around = inclusions.toReversed().map(({ path }) => dirname(path));
  const nearest = inclusions.at(-1)?.kind === 'file' ? around.slice(0, 1) : [];
  const subfolder = handler ? 'handlers' : 'tasks';
  const own = role ? [resolve(role.path, subfolder), resolve(role.path, 'tasks'), role.path] : [];
  const shared = role ? [resolve(playbookDirectory, subfolder), playbookDirectory] : [playbookDirectory];
  const folders = role && dynamic ? [...own, ...shared, ...around] : [...nearest, ...own, ...shared, ...around];
  return folders.map((folder) => resolve(folder, expandHome(name)));
}

/** The file, or the likeliest place for it if there is none. */
export function findTaskFile(name: string, inherited: Inherited, playbookDirectory: string, dynamic: boolean): string {
  const candidates = taskFileCandidates(name, inherited, playbookDirectory, dynamic);
  return candidates.find((path) => existsSync(path)) ?? candidates[0]!;
}
