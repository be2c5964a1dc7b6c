import { readlinkSync } from 'node:fs';
import { compileRegex, defineLookup, dict, type Dict, inspectPath, str } from 'tsible/sdk';
import { accounts, basename, dirname, joinPaths, namesIn } from '../builtin/controller-paths.ts';

/** Each folder's subfolders, then its files, then what is in the subfolders. Links are not followed. */
function walk(root: string, below: string, excluded: (name: string) => boolean): string[] {
  const paths = namesIn(joinPaths([root, below]))
    .filter((name) => !excluded(name))
    .map((name) => joinPaths([below, name]));
  const isFolder = (path: string, follow: boolean) => inspectPath(joinPaths([root, path]), follow)?.isDirectory() ?? false;
  const deeper = paths.filter((path) => isFolder(path, false)).flatMap((path) => walk(root, path, excluded));
  return [...paths.filter((path) => isFolder(path, true)), ...paths.filter((path) => !isFolder(path, true)), ...deeper];
}

function describe(root: string, path: string, users: string[][], groups: string[][]): Dict | undefined {
  const full = joinPaths([root, path]);
  const stats = inspectPath(full, false);
  const state = stats?.isSymbolicLink() ? 'link' : stats?.isDirectory() ? 'directory' : stats?.isFile() ? 'file' : undefined;
  if (!stats || !state) return undefined;
  const nameOf = (table: string[][], id: number) => table.find((fields) => fields[2] === String(id))?.[0] ?? BigInt(id);
  return dict({
    root,
    path,
    state,
    src: state === 'link' ? readlinkSync(full) : state === 'file' ? full : undefined,
    uid: BigInt(stats.uid),
    gid: BigInt(stats.gid),
    owner: nameOf(users, stats.uid),
    group: nameOf(groups, stats.gid),
    mode: `0${(stats.mode & 0o7777).toString(8).padStart(3, '0')}`,
    size: BigInt(stats.size),
    mtime: stats.mtimeMs / 1000,
    ctime: stats.ctimeMs / 1000,
  });
}

export const filetree = defineLookup({
  name: 'filetree',
  summary: 'Everything below folders on the controller, with its attributes. For a path in several of them, the first wins.',
  exact: true,
  options: { exclude: { type: 'string', description: 'A regular expression for names to leave out.' } },
  run(terms, { exclude }, { surroundings }) {
    const found = new Map<string, Dict>();
    const [users, groups] = [accounts('passwd'), accounts('group')];
    for (const term of terms.map(str)) {
      const parent = surroundings.findFile('files', dirname(term) || '.');
      if (parent === undefined) continue;
      const root = joinPaths([parent, basename(term)]);
      for (const path of walk(root, '', (name) => !!exclude && !!compileRegex(exclude).match(name))) {
        const entry = found.get(path) ?? describe(root, path, users, groups);
        if (entry) found.set(path, entry);
        else surroundings.warn(`filetree: the type of ${joinPaths([root, path])} is not supported`);
      }
    }
    return [...found.values()];
  },
});
