import { createHash, randomBytes } from 'node:crypto';
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { operand } from '../../host/files/script.ts';
import { decodeText, encodeText } from '../../host/files/text.ts';
import type { ChecksumAlgorithm, Content, FileStat, Host, Permissions } from '../../host/host.ts';
import { splitWords } from '../commands.ts';
import { change, type Diff, fail, type Plan, type Result } from '../plan.ts';
import {
  describeFile,
  type FileAttributes,
  type FileContext,
  labelsOf,
  permissionsFor,
  planAttributes,
  settleAttributes,
} from './attributes.ts';

const READ_AT_ONCE = 1024 * 1024;
const DEFAULT_DIFF_BYTES = 104_448;

/** The options of a module that replaces a file's content. */
export const replacementOptions = {
  backup: { type: 'boolean', default: false, description: 'Keep the old file, under a name that ends in the time.' },
  validate: { type: 'string', description: 'A command that must accept the new file, named by `%s`, before it is put in place.' },
} as const;

/** Content that the controller has. */
export type LocalContent = Exclude<Content, { hostFile: string }>;

export async function checksumOf(content: LocalContent, algorithm: ChecksumAlgorithm = 'sha1'): Promise<string> {
  const hash = createHash(algorithm);
  if (typeof content === 'string' || content instanceof Uint8Array) return hash.update(encodeText(content)).digest('hex');
  const file = encodeText(content.controllerFile);
  if (statSync(file).size <= READ_AT_ONCE) hash.update(readFileSync(file));
  else for await (const chunk of createReadStream(file, { highWaterMark: READ_AT_ONCE })) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

const BACKUP = `[ -e "$1" ] || exit 0
stamp=$(date +%Y-%m-%d@%H:%M:%S) number=$$
while [ -e "$1.$number.$stamp~" ]; do number=$((number + 1)); done
cp -p "$1" "$1.$number.$stamp~" && printf %s ".$number.$stamp~"`;

/** Copies a file to a dated name beside it, and gives that name; nothing if there is no such file. */
export async function backupFile(host: Host, path: string): Promise<string | undefined> {
  const { rc, stdout, stderr } = await host.script(BACKUP, [operand(path)]);
  if (rc) fail(`Could not make backup of ${path}: ${stderr.trim()}`);
  return stdout ? path + stdout : undefined;
}

/** Runs a `validate` command on a trial copy of the content. The copy ends as `path` does, since some checkers go by the extension. */
export async function validateContent(host: Host, path: string, content: Content, command: string, wanted: Permissions): Promise<void> {
  if (!command.includes('%s')) fail(`validate must contain %s: ${command}`);
  const trial = `${await host.temporaryDirectory()}/source-${randomBytes(6).toString('hex')}${posix.extname(path)}`;
  const words = await Promise.all(splitWords(command).map((word) => host.expandPath(word)));
  const argv = words.map((word) => word.replace(/%[s%]/g, (code) => (code === '%s' ? trial : '%')));
  const [, { rc, stdout, stderr }] = await Promise.all([host.write(trial, content, wanted), host.exec(argv), host.remove(trial)]);
  if (rc) fail('failed to validate', { exit_status: rc, stdout, stderr });
}

export interface Replacement {
  readonly path: string;
  readonly content: Content;
  /** What is there now, if anything. */
  readonly current?: FileStat;
  readonly attributes?: FileAttributes;
  readonly backup?: boolean;
  readonly validate?: string;
}

/** Backs up, validates and atomically replaces a file, and gives it its attributes. */
export async function replaceFile(host: Host, request: Replacement): Promise<{ stat?: FileStat; backupFile?: string }> {
  const { content, current, attributes = {} } = request;
  const path = current?.resolved ?? request.path;
  const permissions = await permissionsFor(host, attributes, current);
  const backup = request.backup && current ? await backupFile(host, path) : undefined;
  if (request.validate) await validateContent(host, path, content, request.validate, permissions);
  const [, written] = await Promise.all([host.write(path, content, { ...permissions, unsafe: attributes.unsafe_writes }), host.stat(path)]);
  const [stat] = await settleAttributes(host, [written], labelsOf(attributes));
  return { stat, backupFile: backup };
}

async function readForDiff(host: Host, content: Content, limit: number): Promise<Buffer | undefined> {
  if (typeof content === 'string' || content instanceof Uint8Array) return content.length > limit ? undefined : encodeText(content);
  if ('controllerFile' in content) {
    const file = encodeText(content.controllerFile);
    return statSync(file).size > limit ? undefined : readFileSync(file);
  }
  const size = (await host.stat(content.hostFile, { follow: true }))?.size ?? 0;
  return size > limit ? undefined : ((await host.read(content.hostFile)) ?? Buffer.alloc(0));
}

/** What `--diff` shows for a file that is to hold this content. Large and binary files are only named as such. */
export async function contentDiff({ host, task }: FileContext, path: string, content: Content, source = path): Promise<Diff | undefined> {
  if (!task.diffMode) return undefined;
  const limit = Number(task.setting('MAX_FILE_SIZE_FOR_DIFF') ?? DEFAULT_DIFF_BYTES) || Infinity;
  const [current, before, after] = await Promise.all([
    host.stat(path),
    readForDiff(host, { hostFile: path }, limit),
    readForDiff(host, content, limit),
  ]);
  const header = current && { before_header: path };
  return {
    ...(!before ? { dst_larger: limit } : before.includes(0) ? { dst_binary: true } : { ...header, before: decodeText(before) }),
    ...(!after ? { src_larger: limit } : after.includes(0) ? { src_binary: true } : { after_header: source, after: decodeText(after) }),
  };
}

export interface FileRequest extends Omit<Replacement, 'content' | 'current'> {
  readonly content: LocalContent;
  /**
   * What the module has already seen, which saves a round trip: `host.stat(path, { follow: true, checksum: 'sha1' })`,
   * or `null` if that found nothing. With `before`, the checksum is not needed.
   */
  readonly current?: FileStat | null;
  /** The text that the file holds now, if the module has read it. */
  readonly before?: string;
  readonly result?: Result;
}

/** The plan for "this file shall hold this". It writes through a symbolic link. */
export async function planFile(context: FileContext, request: FileRequest): Promise<Plan> {
  const { host } = context;
  const { path, content, before, attributes = {}, result } = request;
  const seen = request.current === null || before !== undefined || request.current?.checksum ? request.current : undefined;
  const current = (seen === undefined ? await host.stat(path, { follow: true, checksum: 'sha1' }) : seen) ?? undefined;
  if (current?.type === 'directory') fail(`Path ${path} is a directory !`);
  const held = before === undefined ? current?.checksum : await checksumOf(before);
  if (current && held === (await checksumOf(content))) return planAttributes(context, { current, attributes, result });
  return change({
    diff: await contentDiff(context, path, content),
    result,
    async apply() {
      const { stat, backupFile: backup } = await replaceFile(host, { ...request, current });
      return { ...describeFile(stat), ...result, backup_file: backup };
    },
  });
}
