import type { Readable } from 'node:stream';
import type { ExecOptions, ExecResult, Shell } from './shell.ts';

export type FileType = 'file' | 'directory' | 'link' | 'socket' | 'fifo' | 'block' | 'character';

export interface FileStat {
  readonly path: string;
  readonly type: FileType;
  /** The permission bits, 0 to 0o7777. */
  readonly mode: number;
  readonly uid: number;
  readonly gid: number;
  /** The name, or the number as text where the host has no name for it. */
  readonly owner: string;
  readonly group: string;
  readonly size: number;
  /** Seconds, with their fraction. */
  readonly atime: number;
  readonly mtime: number;
  readonly ctime: number;
  readonly inode: number;
  readonly device: number;
  readonly links: number;
  /** What a symbolic link holds. */
  readonly linkTarget?: string;
  /** Of a readable regular file, in hexadecimal, where it was asked for. */
  readonly checksum?: string;
}

export type ChecksumAlgorithm = 'md5' | 'sha1' | 'sha224' | 'sha256' | 'sha384' | 'sha512';

export interface StatOptions {
  readonly follow?: boolean;
  readonly checksum?: ChecksumAlgorithm;
}

export interface ListOptions extends StatOptions {
  /** How many levels down; 1 by default, `Infinity` for all. */
  readonly depth?: number;
}

export interface WriteOptions {
  /** Each of these defaults to that of the file being replaced. */
  readonly mode?: number;
  readonly owner?: string;
  readonly group?: string;
}

/** What a module sees of a host. Calls made together cost one round trip. */
export interface Host extends Shell {
  /** `exec`, which fails the task with `cmd`, `rc`, `stdout` and `stderr` unless the status is 0. */
  run(argv: readonly string[], options?: ExecOptions): Promise<ExecResult>;
  /** Looks on PATH and in the `sbin` folders. */
  which(program: string): Promise<string | undefined>;
  /** `which`, which fails the task with the program's name if it is missing. */
  requireProgram(program: string): Promise<string>;
  /** Expands `~`, `~user` and `$VARIABLE` as Python does. */
  expandPath(path: string): Promise<string>;
  /** Nothing if the path does not exist. */
  stat(path: string, options?: StatOptions): Promise<FileStat | undefined>;
  /** What a folder holds; nothing if it does not exist. */
  list(path: string, options?: ListOptions): Promise<FileStat[] | undefined>;
  /** Nothing if the file does not exist. */
  read(path: string): Promise<Buffer | undefined>;
  /** UTF-8. Other bytes are kept as lone surrogates, which `write` turns back. */
  readText(path: string): Promise<string | undefined>;
  /** Replaces the file atomically. */
  write(path: string, content: string | Uint8Array | Readable, options?: WriteOptions): Promise<void>;
  /** Makes the folder and its parents. */
  makeDirectory(path: string, options?: WriteOptions): Promise<void>;
  /** Removes a file or a whole tree, if it is there. */
  remove(path: string): Promise<void>;
}
