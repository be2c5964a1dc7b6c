import { posix } from 'node:path';
import type { FileStat, Host } from '../../host/host.ts';
import { change, type Diff, fail, type Plan, type Result, TaskFailure, unchanged } from '../plan.ts';
import {
  applyAttributes,
  describeFile,
  type FileAttributes,
  type FileContext,
  fileOptions,
  reviewAttributes,
  reviewNewPath,
} from './attributes.ts';
import { replaceFile, replacementOptions } from './contents.ts';
import { type Codec, codecFor } from './encodings.ts';

/** The options of a module that edits a text file. */
export const editingOptions = {
  path: { type: 'string', format: 'path', aliases: ['dest', 'destfile', 'name'], description: 'The file to edit.' },
  encoding: { type: 'string', default: 'utf-8', description: "The file's encoding." },
  ...replacementOptions,
  ...fileOptions,
} as const;

/** A text file as it stands, for `planTextEdit`. */
export interface TextFile {
  readonly path: string;
  /** These two are missing if the file is. */
  readonly stat?: FileStat;
  readonly text?: string;
  /** The symbolic link at `path`, if it is one. */
  readonly link?: FileStat;
  readonly codec: Codec;
}

/** Reads a file that is to be edited, through any symbolic link, in one round trip. */
export async function openTextFile(host: Host, path: string, encoding?: string): Promise<TextFile> {
  const reading = host.read(path);
  // Reading a folder fails, but the stat tells why in Ansible's words.
  const [stat, own] = await Promise.all([host.stat(path, { follow: true }), host.stat(path), reading.catch(() => {})]);
  if (stat?.type === 'directory') fail(`Path ${path} is a directory !`, { rc: 256 });
  const [bytes, codec] = await Promise.all([reading, codecFor(encoding)]);
  const link = own?.type === 'link' ? own : undefined;
  return { path: link && !stat ? await host.realPath(path) : path, stat, link, text: bytes && codec.decode(bytes), codec };
}

export interface TextEdit {
  readonly file: TextFile;
  /** The new text. Without it, or if it is the same, only the attributes are seen to. */
  readonly text: string | undefined;
  /** As in Ansible, the attributes are for a link itself unless `follow` is set, though the text is written through it. */
  readonly options: FileAttributes & { readonly backup?: boolean; readonly validate?: string; readonly follow?: boolean };
  /** The result's `msg`, if the text changes. */
  readonly message: string;
  readonly result?: Result;
  /** The result's key for the backup's name; `backup_file` by default. */
  readonly backupKey?: string;
  /** Shows the text's diff alone, under this header. */
  readonly diffHeader?: string;
  /** Adds the file's owner, mode and size to the result. */
  readonly describe?: boolean;
}

function inEditorsWords(error: unknown): never {
  if (!(error instanceof TaskFailure && 'exit_status' in error.result && 'stderr' in error.result)) throw error;
  return fail(`${error.message}: rc:${String(error.result.exit_status)} error:${String(error.result.stderr)}`);
}

/** The plan for "this text file shall read thus". A missing file is made, with its folders. */
export async function planTextEdit(context: FileContext, edit: TextEdit): Promise<Plan> {
  const { host, task } = context;
  const {
    file: { path, stat, text: before, codec },
    text = before,
    options,
  } = edit;
  const edited = text !== before;
  const link = options.follow ? undefined : edit.file.link;
  const fresh = edited && !stat ? await reviewNewPath(context, path, 'file', options) : undefined;
  const needed = stat ? await reviewAttributes(context, link ?? stat, options) : fresh;
  const msg = [edited && edit.message, needed && 'ownership, perms or SE linux context changed'].filter(Boolean).join(' and ');
  const headers = (part: string): Diff => {
    const header = edit.diffHeader ?? `${path} (${part})`;
    return { before_header: header, after_header: header };
  };
  const textDiff = { before: task.diffMode ? (before ?? '') : '', after: task.diffMode ? (text ?? '') : '', ...headers('content') };
  const attributeDiff = { before: needed?.before, after: needed?.after, ...headers('file attributes') };
  const diff = edit.diffHeader || (task.checkMode && !stat) ? textDiff : [textDiff, attributeDiff];
  const result = { msg, diff, ...edit.result, ...(edit.describe && describeFile(edit.file.link ?? stat)) };
  if (!edited && !needed) return unchanged(result);
  return change({
    diff: edit.diffHeader && !edited ? undefined : diff,
    result,
    async apply() {
      if (!edited) {
        const [, after] = await Promise.all([applyAttributes(host, [needed!]), edit.describe ? host.stat(needed!.path) : undefined]);
        return describeFile(after);
      }
      const { backup, validate } = options;
      const content = codec.encode(text!);
      const attributes = link ? { unsafe_writes: options.unsafe_writes } : options;
      const [, { backupFile, stat: written }] = await Promise.all([
        stat ?? host.script('[ -d "$1" ] || mkdir -p -- "$1"', [posix.dirname(path)]),
        replaceFile(host, { path, content, current: stat, attributes, backup, validate }).catch(inEditorsWords),
      ]);
      if (link && needed && !fresh) await applyAttributes(host, [needed]);
      return { ...(backupFile && { [edit.backupKey ?? 'backup_file']: backupFile }), ...(edit.describe && describeFile(written)) };
    },
  });
}

/** The lines of a text, each with its own ending: LF, CRLF or CR. */
export function linesOf(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

/** The file as Python's text mode reads it, with LF for CRLF and CR. As in Ansible, an edit then saves it that way. */
export function withPlainEndings(file: TextFile): TextFile {
  return { ...file, text: file.text?.replace(/\r\n?/g, '\n') };
}

/** The ending to give new lines in this text. */
export function lineEndingOf(text: string): string {
  return /^[^\n]*\r\n/.test(text) ? '\r\n' : '\n';
}
