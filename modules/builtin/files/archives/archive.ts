import type { FileAttributes, FileContext } from 'tsible/sdk';

/** An archive on the host, and where and how it is to be unpacked. */
export interface Unpacking extends FileContext {
  readonly src: string;
  /** An absolute path. */
  readonly dest: string;
  readonly args: FileAttributes & {
    readonly exclude: readonly string[];
    readonly include: readonly string[];
    readonly extra_opts: readonly string[];
    readonly keep_newer: boolean;
  };
}

/** How an archive compares with its destination. */
export interface Comparison {
  /** The names as the archive has them, without those that the task leaves out. */
  readonly names: readonly string[];
  /** The paths below `dest` that unpacking writes. */
  readonly members: readonly string[];
  /** A line for each difference. */
  readonly differences: readonly string[];
  /** The command that unpacks it, in `dest`. */
  readonly command: readonly string[];
  /** The tool replaces a symbolic link where the archive has a folder, instead of writing through it. */
  readonly replacesLinks?: boolean;
}

/** The tool cannot read the file. */
export interface Unreadable {
  readonly reason: string;
}
