import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import type { Config } from '../config/config.ts';
import { inspectPath } from '../config/paths.ts';
import { messageOf, TsibleError } from '../errors/errors.ts';
import { splitWords } from '../host/words.ts';
import { writeAll } from '../output/terminal.ts';
import { interruptibly } from './signals.ts';

const PRIVATE = 0o600;

/** A file's bytes; `-` is standard input. */
export function readInput(file: string): Buffer {
  try {
    return interruptibly(() => fs.readFileSync(file === '-' ? 0 : file));
  } catch (error) {
    throw new TsibleError(`Unable to read source file (${file}): ${messageOf(error)}`);
  }
}

/** The path that a write to this file would replace, once it is known that it can. */
export function writablePath(file: string): string {
  const path = inspectPath(file) ? fs.realpathSync(file) : resolve(file);
  try {
    fs.accessSync(dirname(path), fs.constants.W_OK);
  } catch {
    throw new TsibleError(`Destination '${dirname(path)}' does not exist or is not writable.`);
  }
  return path;
}

/** Runs `remove`, then overwrites the content that the path led to, unless another name still leads there. */
function wiping(path: string, remove: () => void): void {
  let descriptor: number;
  try {
    descriptor = fs.openSync(path, fs.constants.O_WRONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  } catch {
    return remove();
  }
  try {
    remove();
    const { nlink, size } = fs.fstatSync(descriptor);
    if (nlink === 0) fs.writeFileSync(descriptor, Buffer.alloc(size), { flush: true });
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Replaces a file in one step, so that a failure leaves the old content whole. `-` is standard output. */
export function writeOutput(file: string, data: string | Uint8Array, { keepMode = false } = {}): void {
  if (file === '-') return writeAll('stdout', data);
  const earlier = inspectPath(file);
  if (earlier && !earlier.isFile()) return fs.writeFileSync(file, data);
  const path = writablePath(file);
  const temporary = join(dirname(path), `.tsible-${randomBytes(8).toString('hex')}`);
  try {
    fs.writeFileSync(temporary, data, { flag: 'wx', mode: PRIVATE, flush: true });
    if (earlier) keepOwner(temporary, earlier);
    if (earlier && keepMode) fs.chmodSync(temporary, earlier.mode & 0o7777);
    wiping(path, () => fs.renameSync(temporary, path));
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

function keepOwner(path: string, { uid, gid }: fs.Stats): void {
  try {
    fs.chownSync(path, process.getuid?.() === 0 ? uid : -1, gid);
  } catch {
    // Someone outside the file's group may still replace it, and then gives it their own.
  }
}

/** Lets the user edit text in a private folder, which goes afterwards with whatever the editor left in it. */
export function editText(file: string, text: Uint8Array, config: Config): Buffer {
  const [editor = 'vi', ...words] = splitWords(config.get('EDITOR'));
  fs.mkdirSync(config.get('DEFAULT_LOCAL_TMP'), { recursive: true, mode: 0o700 });
  const folder = fs.mkdtempSync(join(config.get('DEFAULT_LOCAL_TMP'), 'vault-'));
  const copy = join(folder, `${basename(folder)}${extname(file)}`);
  try {
    fs.writeFileSync(copy, text, { mode: PRIVATE });
    const { error, status, signal } = spawnSync(editor, [...words, copy], { stdio: 'inherit' });
    if (error) throw new TsibleError(`Unable to run the editor '${editor}'.`, { cause: error });
    if (status !== 0) throw new TsibleError(`The editor ended with ${status ?? signal}, so ${file} is unchanged.`);
    return fs.readFileSync(copy);
  } finally {
    wiping(copy, () => fs.rmSync(folder, { recursive: true, force: true }));
  }
}

export function page(text: Uint8Array, config: Config): void {
  const [pager = 'less', ...words] = splitWords(config.get('PAGER'));
  const { error } = spawnSync(pager, words, { input: text, stdio: ['pipe', 'inherit', 'inherit'], env: { LESS: 'FRSX', ...config.env } });
  if ((error as NodeJS.ErrnoException | undefined)?.code === 'ENOENT') writeAll('stdout', text);
}
