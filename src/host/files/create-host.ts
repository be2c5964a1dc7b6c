import { Readable } from 'node:stream';
import { TaskFailure } from '../../sdk/plan.ts';
import type { Content, FileStat, FileWrite, Host, ListOptions, PathPermissions, Permissions, StatOptions, WriteOptions } from '../host.ts';
import type { ExecOptions, ExecResult, HostProcess, Identity, Shell } from '../shell.ts';
import { listPaths } from './listings.ts';
import { readPath, sendLooks, statPath } from './looks.ts';
import { expandPath, findProgram, realPath } from './paths.ts';
import { failure, makeDirectories, setPermissions } from './permissions.ts';
import { operand, PRELUDE } from './script.ts';
import { decodeText } from './text.ts';
import { writeFiles, writeStream } from './write.ts';

const REMOVE = `${PRELUDE}if [ -e "$1" ] || [ -L "$1" ]; then exec rm -rf "$1"; fi`;

class ShellHost implements Host {
  readonly #shell: Shell;

  constructor(shell: Shell) {
    this.#shell = shell;
  }

  get name(): string {
    return this.#shell.name;
  }

  get connection(): string {
    return this.#shell.connection;
  }

  get target(): string {
    return this.#shell.target;
  }

  get owner(): string {
    return this.#shell.owner;
  }

  get memo(): Map<string, unknown> {
    return this.#shell.memo;
  }

  get defer(): Shell['defer'] {
    return this.#shell.defer;
  }

  exec(argv: readonly string[], options?: ExecOptions): Promise<ExecResult> {
    sendLooks(this.#shell);
    return this.#shell.exec(argv, options);
  }

  script(text: string, args?: readonly string[], options?: ExecOptions): Promise<ExecResult> {
    sendLooks(this.#shell);
    return this.#shell.script(text, args, options);
  }

  spawn(argv: readonly string[]): Promise<HostProcess> {
    return this.#shell.spawn(argv);
  }

  identity(): Promise<Identity> {
    return this.#shell.identity();
  }

  environment(): Promise<ReadonlyMap<string, string>> {
    return this.#shell.environment();
  }

  temporaryDirectory(): Promise<string> {
    return this.#shell.temporaryDirectory();
  }

  reset(): Promise<void> {
    return this.#shell.reset();
  }

  async run(argv: readonly string[], options?: ExecOptions): Promise<ExecResult> {
    const reply = await this.exec(argv, options);
    if (reply.rc === 0) return reply;
    const { rc, stdout, stderr } = reply;
    throw new TaskFailure(stderr.trimEnd() || `${argv[0]} ended with status ${rc}.`, { cmd: argv.join(' '), rc, stdout, stderr });
  }

  which(program: string): Promise<string | undefined> {
    // It only looks, so it need not break up the batch of waiting looks.
    return findProgram(this.#shell, program);
  }

  async requireProgram(program: string): Promise<string> {
    const path = await this.which(program);
    if (path) return path;
    throw new TaskFailure(`Failed to find required executable "${program}" in paths: ${(await this.environment()).get('PATH') ?? ''}`);
  }

  async expandPath(path: string): Promise<string> {
    return /^~|\$/.test(path) ? expandPath(this.#shell, path) : path;
  }

  realPath(path: string): Promise<string> {
    return realPath(this.#shell, path);
  }

  stat(path: string, options?: StatOptions): Promise<FileStat | undefined> {
    return statPath(this.#shell, path, options);
  }

  async list(path: string, options?: ListOptions): Promise<FileStat[] | undefined> {
    return (await this.listAll([path], options))[0];
  }

  listAll(paths: readonly string[], options?: ListOptions): Promise<(FileStat[] | undefined)[]> {
    return listPaths(this.#shell, paths, options);
  }

  read(path: string): Promise<Buffer | undefined> {
    return readPath(this.#shell, path);
  }

  async readText(path: string): Promise<string | undefined> {
    const bytes = await this.read(path);
    return bytes && decodeText(bytes);
  }

  write(path: string, content: Content | Readable, options: WriteOptions = {}): Promise<void> {
    return content instanceof Readable ? writeStream(this, path, content, options) : this.writeAll([{ ...options, path, content }]);
  }

  writeAll(files: readonly FileWrite[]): Promise<void> {
    return writeFiles(this, files);
  }

  makeDirectory(path: string, permissions?: Permissions): Promise<void> {
    return this.makeDirectories([{ ...permissions, path }]);
  }

  makeDirectories(directories: readonly PathPermissions[]): Promise<void> {
    return makeDirectories(this, directories);
  }

  setPermissions(paths: readonly PathPermissions[]): Promise<void> {
    return setPermissions(this, paths);
  }

  async remove(path: string): Promise<void> {
    if (!path) return;
    const reply = await this.script(REMOVE, [operand(path)]);
    if (reply.rc) throw failure(`Could not remove ${path}`, reply);
  }
}

export function createHost(shell: Shell): Host {
  return new ShellHost(shell);
}
