import { posix } from 'node:path';
import { fail } from 'tsible/sdk';
import { joinPath } from '../folders.ts';
import type { Comparison, Unpacking } from './archive.ts';

export function refuseParentSteps(names: readonly string[]): void {
  const climbing = names.find((name) => name.split('/').includes('..'));
  if (climbing !== undefined) fail(`The archive's member '${climbing}' would be written outside the destination.`);
}

/**
 * Fails if a member would be written through a symbolic link that leaves the destination, such as one that an earlier archive left.
 * Tells whether there is such a link that unpacking replaces first. The tools themselves see to links within the archive.
 */
export async function checkContainment({ host, dest, args }: Unpacking, { members, replacesLinks }: Comparison): Promise<boolean> {
  refuseParentSteps(members);
  // With these, the task itself asks tar to write through links.
  if (args.extra_opts.some((option) => /^(--keep-directory-symlink|--dereference|-h)$/.test(option))) return false;
  const seen = new Set<string>();
  const parents = new Map<string, { member: string; replaced: boolean }>();
  for (const member of members) {
    const path = posix.join('.', member, '.');
    for (let parent = posix.dirname(path); parent !== '.' && !parents.has(parent); parent = posix.dirname(parent)) {
      parents.set(parent, { member, replaced: replacesLinks === true && seen.has(parent) });
    }
    seen.add(path);
  }
  const [root, folders] = await Promise.all([
    host.realPath(dest),
    Promise.all(Array.from(parents.keys(), (parent) => host.stat(joinPath(dest, parent), { follow: true }))),
  ]);
  const leaving = [...parents].filter((_, index) => !joinPath(folders[index]?.resolved ?? root, '').startsWith(joinPath(root, '')));
  const [link, through] = leaving.find(([, { replaced }]) => !replaced) ?? [];
  if (through) fail(`The archive's member '${through.member}' would be written outside the destination, through the link '${link}'.`);
  return leaving.length > 0;
}
