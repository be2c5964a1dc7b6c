import { StringDecoder } from 'node:string_decoder';
import { Call, type CallOptions, type StreamName } from './session/call.ts';
import type { ShellPool } from './session/shell-pool.ts';
import type { Command } from './session/wire.ts';
import type { HostSettings } from './settings.ts';
import type { ExecOptions, ExecResult, HostProcess, Identity, Shell } from './shell.ts';

/** Where a task's shell leads. */
export interface Destination {
  readonly connection: string;
  readonly target: string;
  readonly pool: ShellPool;
  readonly settings?: HostSettings;
}

export interface ShellUser extends Pick<Shell, 'defer'> {
  /** The inventory name of the target. */
  readonly name: string;
  /** The host that the task is for. Calls of one owner run in order, and those of different owners in parallel. */
  readonly owner: string;
  environment(): Record<string, string>;
  /** Stops the running command. */
  readonly signal?: AbortSignal;
  /** Gets the output of commands that are `live`. */
  onOutput?(stream: StreamName, text: string): void;
}

/** These leave no process behind, so they can write straight into the session. */
const SELF_CONTAINED = new Set(
  `[ apt-cache apt-mark awk base64 blkid cat chage chattr chgrp chmod chown cmp cp cut date df diff dpkg-query du echo false find findmnt
  getenforce getent grep groups head hostname id ip ln locale ls lsattr lsblk md5sum mkdir mktemp mv printf ps pwd readlink realpath rm
  rmdir sed sha1sum sha256sum sha512sum sleep sort stat sysctl systemctl tail test touch tr true uname wc whoami`.split(/\s+/),
);

const ACCOUNT_TOOLS = /\b(userdel|usermod|deluser|luserdel|pkill|killall|pgrep)\b/;

/** One task's view of a pool of shells. */
export class TaskShell implements Shell {
  readonly name: string;
  readonly defer: Shell['defer'];
  readonly #user: ShellUser;
  readonly #resolve: () => Destination;
  #resolved: Destination | undefined;
  #calls: Set<Call> | undefined;
  #begun = false;
  #vacating: Promise<void> | undefined;

  constructor(user: ShellUser, resolve: () => Destination) {
    this.name = user.name;
    this.defer = user.defer;
    this.#user = user;
    this.#resolve = resolve;
  }

  get #destination(): Destination {
    return (this.#resolved ??= this.#resolve());
  }

  get owner(): string {
    return this.#user.owner;
  }

  get connection(): string {
    return this.#destination.connection;
  }

  get target(): string {
    return this.#destination.target;
  }

  get memo(): Map<string, unknown> {
    return this.#destination.pool.memo;
  }

  exec(argv: readonly string[], options: ExecOptions = {}): Promise<ExecResult> {
    const program = argv[0] ?? '';
    const isolated = options.isolated ?? (options.live || !SELF_CONTAINED.has(program.slice(program.lastIndexOf('/') + 1)));
    return this.#run({ words: argv, isolated }, options);
  }

  script(text: string, args: readonly string[] = [], options: ExecOptions = {}): Promise<ExecResult> {
    return this.#run({ script: text, words: args, isolated: options.isolated ?? options.live }, options);
  }

  async spawn(argv: readonly string[]): Promise<HostProcess> {
    return this.#destination.pool.spawn({ words: argv, env: this.#user.environment() });
  }

  async identity(): Promise<Identity> {
    return this.#destination.pool.identity(this.#user.owner);
  }

  async environment(): Promise<ReadonlyMap<string, string>> {
    const base = await this.#destination.pool.environment(this.#user.owner, this.#begins());
    return new Map([...base, ...Object.entries(this.#user.environment())]);
  }

  async temporaryDirectory(): Promise<string> {
    this.defer?.();
    const { pool, settings } = this.#destination;
    const own = settings?.text({
      variables: ['remote_tmp'],
      option: ['defaults', 'remote_tmp', 'ANSIBLE_REMOTE_TEMP', 'ANSIBLE_REMOTE_TMP'],
    });
    const shared = settings?.list({ variables: ['system_tmpdirs'], option: ['defaults', 'system_tmpdirs', 'ANSIBLE_SYSTEM_TMPDIRS'] });
    const bases = settings ? [own ?? '~/.ansible/tmp', ...(shared ?? ['/var/tmp', '/tmp'])] : [];
    return pool.temporaryDirectory(this.#user.owner, [...new Set([...bases, '/tmp', '/dev/shm'])]);
  }

  async reset(): Promise<void> {
    return this.#destination.pool.link.renew(this.#user.owner);
  }

  async #run(command: Command, options: ExecOptions): Promise<ExecResult> {
    const { owner, signal } = this.#user;
    signal?.throwIfAborted();
    const { pool } = this.#destination;
    const { cwd, umask, stdin, timeout, onStdout } = options;
    const env = { ...(options.withoutEnvironment ? {} : this.#user.environment()), ...options.env };
    if (pool.link.hasGuests && ACCOUNT_TOOLS.test(`${command.script} ${command.words.join(' ')}`))
      this.#vacating ??= pool.link.vacate(pool);
    if (this.#vacating) await this.#vacating;
    const watch = options.live ? this.#watcher() : undefined;
    const call = new Call(
      { ...command, cwd, umask, env, needsFreshShell: this.#begins() },
      { stdin, timeout, onStdout, watch, allowance: pool.link.allowance },
    );
    pool.submit(owner, call);
    if (!signal) return call.result;
    const calls = (this.#calls ??= new Set());
    if (calls.size === 0) signal.addEventListener('abort', this);
    calls.add(call);
    try {
      return await call.result;
    } finally {
      calls.delete(call);
      if (calls.size === 0) signal.removeEventListener('abort', this);
    }
  }

  /** True once. A shell is replaced only as a task begins, for a module that edits sudoers must be able to finish. */
  #begins(): boolean {
    const first = !this.#begun;
    this.#begun = true;
    return first;
  }

  /** The signal's listener. */
  handleEvent(): void {
    for (const call of this.#calls ?? []) call.cancel(this.#user.signal?.reason);
  }

  #watcher(): CallOptions['watch'] {
    if (!this.#user.onOutput) return undefined;
    const decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
    return (stream, chunk) => this.#user.onOutput?.(stream, decoders[stream].write(chunk));
  }
}
