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
  /** In units of 512 bytes. */
  readonly blocks: number;
  readonly blockSize: number;
  /** The device that a special file stands for. */
  readonly deviceType: number;
  /** The SELinux context, on a host that has SELinux. */
  readonly context?: string;
  /** What a symbolic link holds. */
  readonly linkTarget?: string;
  /** Where `follow` went through a symbolic link, the path that it came to. */
  readonly resolved?: string;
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
  /** Hears of each folder that may not be read. Without it, one fails the call. */
  readonly onUnreadable?: (path: string) => void;
}

export interface Permissions {
  readonly mode?: number;
  /** A name or a number. */
  readonly owner?: string;
  readonly group?: string;
}

/** Permissions that are left out stay those of the file being replaced. */
export interface WriteOptions extends Permissions {
  /** Writes in place where the host refuses the rename, as it does for a bind-mounted file. By default `ANSIBLE_UNSAFE_WRITES`. */
  readonly unsafe?: boolean;
}

/** Text, bytes, or a file of any size on the controller or on the host. */
export type Content = string | Uint8Array | { readonly controllerFile: string } | { readonly hostFile: string };

export interface FileWrite extends WriteOptions {
  readonly path: string;
  readonly content: Content;
}

export interface PathPermissions extends Permissions {
  readonly path: string;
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
  /** The absolute path with every symbolic link resolved. It need not exist. */
  realPath(path: string): Promise<string>;
  /** Nothing if the path does not exist. */
  stat(path: string, options?: StatOptions): Promise<FileStat | undefined>;
  /** What a folder holds, sorted by path; nothing if it is no folder. `follow` goes through links, also to folders. */
  list(path: string, options?: ListOptions): Promise<FileStat[] | undefined>;
  /** `list` for many folders, at the cost of a few processes for all. */
  listAll(paths: readonly string[], options?: ListOptions): Promise<(FileStat[] | undefined)[]>;
  /** Nothing if the file does not exist. */
  read(path: string): Promise<Buffer | undefined>;
  /** UTF-8. Other bytes are kept as lone surrogates, which `write` turns back. */
  readText(path: string): Promise<string | undefined>;
  /** Replaces the file, or a symbolic link of that name, atomically. */
  write(path: string, content: Content | Readable, options?: WriteOptions): Promise<void>;
  /** `write` for many files, at the cost of a few processes for each folder. */
  writeAll(files: readonly FileWrite[]): Promise<void>;
  /** Makes the folder and its parents. The permissions are for the folder itself. */
  makeDirectory(path: string, permissions?: Permissions): Promise<void>;
  /** `makeDirectory` for many folders. */
  makeDirectories(directories: readonly PathPermissions[]): Promise<void>;
  /** The owner and group of a symbolic link are its own; give it no mode. */
  setPermissions(paths: readonly PathPermissions[]): Promise<void>;
  /** Removes a file or a whole tree, if it is there. */
  remove(path: string): Promise<void>;
}
