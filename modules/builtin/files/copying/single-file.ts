import { posix } from 'node:path';
import {
  change,
  checksumOf,
  type Content,
  contentDiff,
  describeFile,
  fail,
  type FileAttributes,
  type FileStat,
  type Host,
  operand,
  permissionsFor,
  type Plan,
  planAttributes,
  replaceFile,
  resolveMode,
  type Result,
  unchanged,
} from 'tsible/sdk';
import { adding } from '../failures.ts';
import { joinPath, missingFolders } from '../folders.ts';
import type { CopyContext } from './options.ts';

export interface FileSource {
  readonly content: Content;
  /** Its path, for results and diffs. Text that the task holds has none, and so cannot go into a folder. */
  readonly path?: string;
  readonly checksum: string;
  readonly md5sum?: string;
  /** What `mode: preserve` stands for. */
  readonly mode: () => number;
}

export interface Destination {
  readonly path: string;
  /** What would be replaced. */
  readonly current: FileStat | undefined;
  readonly missing: readonly string[];
}

/** Finds the file that `dest` means. Both readings, as a file and as a folder, are looked at in one round trip. */
export async function findDestination({ host, args }: CopyContext, name: string | undefined): Promise<Destination> {
  const { dest, follow, force } = args;
  const checksum = force ? 'sha1' : undefined;
  const look = async (path: string): Promise<FileStat | undefined> => {
    const [own, followed] = await Promise.all([
      host.stat(path, follow ? {} : { checksum }),
      follow && host.stat(path, { follow, checksum }),
    ]);
    return followed || own;
  };
  const inner = name === undefined ? undefined : joinPath(dest, name);
  const [folder, asFile, inFolder, missing] = await Promise.all([
    host.stat(dest, { follow: true }),
    look(dest),
    inner === undefined ? undefined : look(inner),
    missingFolders(host, dest.endsWith('/') ? dest : posix.dirname(dest)),
  ]);
  if (!dest.endsWith('/') && folder?.type !== 'directory') return { path: dest, current: asFile, missing };
  if (inner === undefined) fail('can not use content with a dir as dest', dest.endsWith('/') ? {} : { diff: [] });
  return { path: inner, current: inFolder, missing };
}

export async function makeFolders({ host, args }: CopyContext, missing: readonly string[]): Promise<void> {
  const permissions = await permissionsFor(host, { ...args, mode: args.directory_mode }, 'directory');
  await host.makeDirectories(missing.map((path) => ({ path, ...permissions })));
}

/** A file copied within the host does not take over the owner and mode of the one it replaces: it brings its source's mode. */
async function asHostCopy(host: Host, attributes: FileAttributes, source: FileSource): Promise<FileAttributes> {
  const { uid, gid, umask } = await host.identity();
  const { owner = String(uid), group = String(gid) } = attributes;
  const mode = resolveMode(attributes.mode ?? source.mode(), { mode: source.mode(), isDirectory: false, umask });
  return { ...attributes, owner, group, mode };
}

/** Ansible shows no diff for content that is already on the host. */
export function withoutDiff(plan: Plan): Plan {
  return plan.kind === 'change' ? { ...plan, diff: undefined } : plan;
}

export async function planSingleFile(context: CopyContext, source: FileSource, { path, current, missing }: Destination): Promise<Plan> {
  const { host, task, args } = context;
  const { content, checksum } = source;
  const inHost = typeof content === 'object' && 'hostFile' in content;
  const dest = current?.resolved ?? path;
  if (current && !args.force) return unchanged({ src: source.path, dest: args.dest, ...(inHost && { msg: 'file already exists', dest }) });

  const attributes = { ...args, mode: args.mode === 'preserve' ? source.mode() : args.mode };
  const origin = { src: source.path, md5sum: source.md5sum };
  if (args.checksum && args.checksum !== checksum && (inHost || (current?.checksum !== checksum && !task.checkMode))) {
    fail('Copied file does not match the expected checksum. Transfer failed.', { checksum, expected_checksum: args.checksum });
  }
  if (current?.checksum === checksum) {
    const diff = task.diffMode ? { before: { path: dest }, after: { path: dest } } : [];
    const result = { dest, checksum, ...(inHost ? origin : { path: dest, diff }) };
    const plan = await planAttributes(context, { current, attributes, result });
    return inHost ? withoutDiff(plan) : plan;
  }

  const diff = inHost ? undefined : await contentDiff(context, dest, content, source.path);
  const attempted = inHost ? {} : { checksum, diff: [] };
  const requireFolder = (): void => {
    if (missing.length && !args.dest.endsWith('/')) fail(`Destination directory ${posix.dirname(dest)} does not exist`, attempted);
  };
  if (inHost) requireFolder();
  if (inHost && task.checkMode && missing.length) {
    return change({ result: { msg: `dest directory ${posix.dirname(dest)} would be created`, src: source.path }, apply() {} });
  }
  return change({
    diff: diff && [diff],
    result: inHost && task.checkMode ? { dest, checksum, ...origin, ...describeFile(current) } : { diff: inHost ? undefined : [] },
    async apply(): Promise<Result> {
      requireFolder();
      if (missing.length) await makeFolders(context, missing);
      const { backup, validate } = args;
      const wanted = inHost && current ? await asHostCopy(host, attributes, source) : attributes;
      const [{ stat, backupFile }, md5sum] = await Promise.all([
        replaceFile(host, { path, content, current, attributes: wanted, backup, validate }).catch(adding(attempted)),
        inHost ? source.md5sum : checksumOf(content, 'md5'),
      ]);
      if (inHost) await host.exec(['touch', '-c', '-r', operand(content.hostFile), operand(dest)]);
      return { dest, src: source.path ?? dest, md5sum, checksum, backup_file: backupFile, ...describeFile(stat) };
    },
  });
}
