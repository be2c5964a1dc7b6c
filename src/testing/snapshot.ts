import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

interface Entry {
  /** Of a regular file. */
  readonly content: Buffer | undefined;
  /** All else that a change could show in. */
  readonly state: string;
}

export type Snapshot = ReadonlyMap<string, Entry>;

/** A run keeps its own temporary files there. */
const RUN_FOLDER = '.ansible';

function* walk(root: string, path: string): Generator<[string, Entry]> {
  const full = join(root, path);
  const stat = lstatSync(full);
  // A folder's time moves with temporary files too, and whatever else happens in it shows in its entries.
  const state = [stat.mode, stat.uid, stat.gid, stat.isDirectory() ? '' : stat.mtimeMs, stat.isSymbolicLink() ? readlinkSync(full) : ''];
  yield [path, { content: stat.isFile() ? readFileSync(full) : undefined, state: state.join(' ') }];
  if (!stat.isDirectory()) return;
  for (const name of readdirSync(full).toSorted()) if (join(path, name) !== RUN_FOLDER) yield* walk(root, join(path, name));
}

export function takeSnapshot(folder: string): Snapshot {
  return new Map(walk(folder, '.'));
}

/** The paths that were made, removed, written or given other permissions. */
export function touchedPaths(before: Snapshot, after: Snapshot): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].toSorted().filter((path) => {
    const [was, is] = [before.get(path), after.get(path)];
    return was?.state !== is?.state || (was?.content !== undefined && !was.content.equals(is!.content!));
  });
}

export function textsOf(snapshot: Snapshot): Record<string, string> {
  return Object.fromEntries([...snapshot].flatMap(([path, { content }]) => (content ? [[path, content.toString()]] : [])));
}
