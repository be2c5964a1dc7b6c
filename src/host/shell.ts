import type { Readable } from 'node:stream';

export interface ExecOptions {
  /** Standard input. Without it the command reads end-of-file. */
  readonly stdin?: string | Uint8Array | Readable;
  readonly cwd?: string;
  /** Added to the task's `environment`. Values never appear in an argument list. */
  readonly env?: Readonly<Record<string, string>>;
  /** Leaves out the task's `environment`. */
  readonly withoutEnvironment?: boolean;
  /** Octal. */
  readonly umask?: string;
  /** Seconds, after which the command is killed and the call rejects. */
  readonly timeout?: number;
  /** Takes standard output as it comes, which leaves the result's empty. A promise holds back what follows. */
  readonly onStdout?: (chunk: Buffer) => void | Promise<void>;
  /** The operator's own command, whose output `--live` shows. */
  readonly live?: boolean;
  /**
   * Gives the command pipes of its own, so that a daemon which it leaves behind cannot write into later replies.
   * It costs two more processes. It is the default for `exec`, but for well-known tools that start nothing, and with `live`.
   */
  readonly isolated?: boolean;
}

export interface ExecResult {
  /** Negative, as in Python, where a signal ended an isolated command. */
  readonly rc: number;
  /** UTF-8, untrimmed. */
  readonly stdout: string;
  readonly stderr: string;
  readonly stdoutBytes: Buffer;
}

/** Who the shell runs as, and on what. It is read once, as the shell opens. */
export interface Identity {
  readonly uid: number;
  readonly gid: number;
  readonly user: string;
  readonly home: string;
  readonly cwd: string;
  readonly umask: number;
  /** `uname -s`. */
  readonly system: string;
}

/** A conversation with a long-lived process on the host. */
export interface HostProcess {
  write(bytes: Uint8Array): void;
  readonly stdout: Readable;
  /** Settles when the process has ended. */
  readonly ended: Promise<{ rc: number; stderr: string }>;
  close(): void;
  /** Says that it is idle: a run that is short of file descriptors may now close it. `ref` takes that back. */
  unref(): void;
  ref(): void;
}

/**
 * One user's shell on one host, with one task's environment. It connects when first used.
 * Calls made together travel in one round trip and run in the order made.
 * A lost connection rejects with `UnreachableError`; a non-zero status does not reject.
 */
export interface Shell {
  /** The inventory name of the host that the shell is on. */
  readonly name: string;
  /** Whom it works for. Only calls of one owner keep their order. */
  readonly owner: string;
  /** `local`, `ssh`, `docker` and so on. */
  readonly connection: string;
  /** Equal for shells on the same machine. */
  readonly target: string;
  /** Shared by all owners, until a shell's process is lost. For what cannot go stale, such as which `stat` the host has. */
  readonly memo: Map<string, unknown>;
  /** Present while a task is looked at before its turn. Calling it ends that look, as one that downloads or leaves traces must. */
  readonly defer?: () => never;

  /** Runs a program with no shell syntax. One that is missing gives status 127. */
  exec(argv: readonly string[], options?: ExecOptions): Promise<ExecResult>;
  /**
   * Runs POSIX shell text that a plugin's author wrote, with `args` as `$1`, `$2`...
   * It starts no new interpreter, so text made of builtins costs at most one fork.
   */
  script(text: string, args?: readonly string[], options?: ExecOptions): Promise<ExecResult>;
  /** Starts a program beside the shell, as the same user. */
  spawn(argv: readonly string[]): Promise<HostProcess>;
  identity(): Promise<Identity>;
  /** The environment that a command would get. */
  environment(): Promise<ReadonlyMap<string, string>>;
  /** A private folder of this shell's, removed when the run ends. */
  temporaryDirectory(): Promise<string>;
  /** Drops the connection. The next call opens a new one. */
  reset(): Promise<void>;
}
