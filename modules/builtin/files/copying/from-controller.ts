import { statSync } from 'node:fs';
import { basename, posix } from 'node:path';
import { change, checksumOf, encodeText, fail, type LocalContent, type Plan, unchanged } from 'tsible/sdk';
import { joinPath, missingFolders } from '../folders.ts';
import type { CopyContext } from './options.ts';
import { findDestination, planSingleFile } from './single-file.ts';
import { findSource, modeOfSource, readSource, type SourceEntry, walkSource } from './sources.ts';
import { applyTree, compareTree, type TreeEntry } from './tree.ts';

/** What `mode: preserve` gives text that comes from no file. */
const PRIVATE_MODE = 0o600;

/** Copies text or a file of the controller's. `path` is where the content comes from. */
export async function planContent(context: CopyContext, content: LocalContent, path?: string): Promise<Plan> {
  const [destination, checksum] = await Promise.all([findDestination(context, path && basename(path)), checksumOf(content)]);
  return planSingleFile(context, { content, checksum, path, mode: () => (path ? modeOfSource(path) : PRIVATE_MODE) }, destination);
}

async function treeEntries({ task, args }: CopyContext, found: readonly SourceEntry[]): Promise<TreeEntry[]> {
  const filled = new Set<string>();
  for (const { type, name } of found) {
    if (type === 'file') for (let folder = posix.dirname(name); !filled.has(folder); folder = posix.dirname(folder)) filled.add(folder);
  }
  const entries: TreeEntry[] = [];
  for (const entry of found) {
    const path = joinPath(args.dest, entry.name);
    if (entry.type === 'link') {
      const attributes = { ...args, mode: undefined };
      entries.push({ type: 'link', path, target: entry.target, attributes, enforced: attributes });
    } else if (entry.type === 'directory') {
      // As in Ansible, a folder with files in it keeps the attributes that it has.
      const attributes = { ...args, mode: args.directory_mode };
      entries.push({ type: 'directory', path, attributes, enforced: filled.has(entry.name) ? undefined : attributes });
    } else {
      const attributes = args.mode === 'preserve' ? { ...args, mode: modeOfSource(entry.path) } : args;
      const content = readSource(task, entry.path, args.decrypt);
      entries.push({ type: 'file', path, content, checksum: await checksumOf(content), attributes, enforced: attributes });
    }
  }
  return entries;
}

async function planFolder(context: CopyContext, src: string, localFollow: boolean): Promise<Plan> {
  const { host, args } = context;
  const prefix = src.endsWith('/') ? '' : basename(src);
  const result = { dest: joinPath(args.dest, ''), src };
  const found = [...walkSource(src, prefix, localFollow)];
  if (!found.length) return unchanged(result);
  // Ansible heeds `follow` only for a folder that holds no others.
  const follow = args.follow && found.every(({ type }) => type !== 'directory');
  // A lone file, however deep it lies, gives the result of a single copy.
  const only = found.at(-1)!;
  if (only.type === 'file' && found.slice(0, -1).every(({ name }) => only.name.startsWith(`${name}/`))) {
    const folder = only.name.slice(0, only.name.lastIndexOf('/') + 1);
    const inFolder = { ...context, args: { ...args, follow, dest: joinPath(args.dest, folder) } };
    return planContent(inFolder, readSource(context.task, only.path, args.decrypt), only.path);
  }

  const entries = await treeEntries(context, found);
  const [missing, changes] = await Promise.all([
    missingFolders(host, joinPath(args.dest, prefix)),
    compareTree(host, entries, args.force, follow),
  ]);
  if (!changes) return unchanged(result);
  const attributes = { ...args, mode: args.directory_mode };
  const roots = missing.map((path) => ({ type: 'directory', path, attributes, current: undefined }) as const);
  return change({ result, apply: () => applyTree(host, { ...changes, stale: [...roots, ...changes.stale] }, args) });
}

export function planFromController(context: CopyContext, src: string, localFollow: boolean): Promise<Plan> {
  const path = findSource(context.task, 'files', src).replace(/(?<=.)\/+$/, '');
  const contentsOnly = /(\/|(^|\/)\.)$/.test(src);
  if (statSync(encodeText(path)).isDirectory()) return planFolder(context, contentsOnly ? `${path}/` : path, localFollow);
  if (contentsOnly) fail(`could not find src=${path}/, which is not a folder`);
  return planContent(context, readSource(context.task, path, context.args.decrypt), path);
}
