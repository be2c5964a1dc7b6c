import {
  applyAttributes,
  attributeChange,
  type AttributeChange,
  backupFile,
  type Content,
  fail,
  type FileAttributes,
  type FileStat,
  type Host,
  labelsOf,
  permissionsFor,
  settleAttributes,
  validateContent,
} from 'tsible/sdk';
import { makeLinks } from '../links.ts';

/** One path that a tree should have on the host. */
export type TreeEntry = {
  readonly path: string;
  /** For a path that is made or replaced. */
  readonly attributes: FileAttributes;
  /** For a path that is already what it should be. Without these it is left alone. */
  readonly enforced?: FileAttributes;
} & (
  | { readonly type: 'directory' }
  | { readonly type: 'link'; readonly target: string }
  | { readonly type: 'file'; readonly content: Content; readonly checksum: string | undefined }
);

export interface TreeOptions extends FileAttributes {
  readonly force: boolean;
  readonly backup?: boolean;
  readonly validate?: string;
}

export interface TreeChanges {
  readonly stale: readonly (TreeEntry & { readonly current: FileStat | undefined })[];
  readonly adjustments: readonly AttributeChange[];
}

function holds(entry: TreeEntry, current: FileStat, force: boolean): boolean {
  if (entry.type === 'link') return current.linkTarget === entry.target;
  if ((entry.type === 'directory') !== (current.type === 'directory')) fail(`${entry.path} already exists as a ${current.type}`);
  return entry.type === 'directory' || !force || (current.type === 'file' && current.checksum === entry.checksum);
}

/** Compares a whole tree with the host in one round trip. Nothing if they agree. */
export async function compareTree(
  host: Host,
  entries: readonly TreeEntry[],
  force: boolean,
  followFiles = false,
): Promise<TreeChanges | undefined> {
  const stats = await Promise.all(
    entries.map(({ path, type }) =>
      host.stat(path, type === 'file' ? { follow: followFiles, checksum: force ? 'sha1' : undefined } : { follow: type === 'directory' }),
    ),
  );
  const stale: TreeChanges['stale'][number][] = [];
  const pending: Promise<AttributeChange | undefined>[] = [];
  for (const [index, entry] of entries.entries()) {
    const current = stats[index];
    if (!current || !holds(entry, current, force)) stale.push({ ...entry, path: current?.resolved ?? entry.path, current });
    else if (entry.enforced && (force || entry.type !== 'file')) pending.push(attributeChange(host, current, entry.enforced));
  }
  const adjustments = (await Promise.all(pending)).filter((needed) => needed !== undefined);
  return stale.length || adjustments.length ? { stale, adjustments } : undefined;
}

export async function applyTree(host: Host, { stale, adjustments }: TreeChanges, options: TreeOptions): Promise<void> {
  const entries = await Promise.all(
    stale.map(async (entry) => ({
      ...entry,
      ...(await permissionsFor(host, entry.attributes, entry.type === 'directory' ? 'directory' : entry.current)),
    })),
  );
  const folders = entries.filter((entry) => entry.type === 'directory');
  const files = entries.filter((entry) => entry.type === 'file');
  const links = entries.filter((entry) => entry.type === 'link');

  const { validate } = options;
  if (validate) for (const file of files) await validateContent(host, file.path, file.content, validate, file);
  if (options.backup) await Promise.all(files.filter(({ current }) => current).map(({ path }) => backupFile(host, path)));
  // A folder that its owner may not write to gets that mode only once it is filled.
  const locked = folders.filter(({ mode }) => mode !== undefined && (mode & 0o700) !== 0o700);
  await host.makeDirectories(folders.map((folder) => ({ ...folder, mode: folder.mode === undefined ? undefined : folder.mode | 0o700 })));
  await Promise.all([
    host.writeAll(files.map((file) => ({ ...file, unsafe: options.unsafe_writes }))),
    makeLinks(host, links),
    host.setPermissions(links.map(({ path, attributes: { owner, group } }) => ({ path, owner, group }))),
    applyAttributes(host, adjustments),
  ]);
  await host.setPermissions(locked.map(({ path, mode }) => ({ path, mode })));

  const labels = labelsOf(options);
  if (!Object.values(labels).some(Boolean)) return;
  await settleAttributes(host, await Promise.all(entries.map(({ path }) => host.stat(path))), labels);
}
