import { TsibleError } from '../../errors/errors.ts';
import type { Link } from '../link.ts';
import type { HostProcess, Identity } from '../shell.ts';
import { Call } from './call.ts';
import { IDENTITY, parseIdentity, parseEnvironment, ENVIRONMENT, MAKE_TEMPORARY } from './probes.ts';
import { Session, type SessionHolder } from './session.ts';
import { settlesWithin } from './settles-within.ts';
import { spawnProcess, type StartedProcess } from './spawn-process.ts';
import { type Route, ShellStarter } from './start-shell.ts';
import type { Command } from './wire.ts';

/** Most commands end sooner than another shell could start, so callers queue this long before the pool grows. */
const PATIENCE_MS = 20;
const MAX_SESSIONS = 256;
const ASIDE_MS = 5000;

/** One user's shells on one machine. Each runs one owner's calls at a time, so that owners do not wait for each other. */
export class ShellPool implements SessionHolder {
  readonly memo = new Map<string, unknown>();
  readonly link: Link;
  /** Its shells run as an ordinary user other than the login, whose account a later task may want to alter. */
  readonly awaitsExit: boolean;
  readonly #starter: ShellStarter;
  readonly #sessionStarter: ShellStarter;
  readonly #sessions = new Set<Session>();
  /** Out of date, and kept only for their temporary folders. */
  readonly #parked = new Set<Session>();
  readonly #waiting = new Map<string, Call[]>();
  readonly #closing = new Set<Promise<void>>();
  /** With whether each is in use. */
  readonly #processes = new Map<StartedProcess, boolean>();
  #growth: NodeJS.Timeout | undefined;
  #identity: Promise<Identity> | undefined;
  #environment: Promise<Map<string, string>> | undefined;
  readonly #temporary = new Map<string, Promise<string>>();

  constructor(link: Link, route: Route) {
    this.link = link;
    this.awaitsExit = route.become !== undefined && route.become.user !== 'root';
    this.#starter = new ShellStarter(link, route);
    this.#sessionStarter = new ShellStarter(link, { ...route, guarded: true });
  }

  get open(): boolean {
    return this.#sessions.size + this.#parked.size + this.#processes.size > 0;
  }

  get busy(): boolean {
    if (this.#waiting.size > 0 || this.#closing.size > 0 || [...this.#processes.values()].includes(true)) return true;
    return [...this.#sessions].some((session) => session.busy || !session.ready);
  }

  /** Whether it is running or holding calls of anyone but `owner`. */
  servesOthers(owner: string): boolean {
    const owners = [...this.#waiting.keys(), ...[...this.#sessions].map((session) => session.owner)];
    return owners.some((other) => other !== undefined && other !== owner);
  }

  readonly start: SessionHolder['start'] = (writable) => this.#sessionStarter.start(writable);

  submit(owner: string, call: Call): void {
    const queue = this.#waiting.get(owner);
    const session = queue ? undefined : this.#sessionFor(owner);
    if (session) return session.submit(call);
    if (queue) queue.push(call);
    else this.#waiting.set(owner, [call]);
    this.#growth ??= setTimeout(() => this.#grow(), PATIENCE_MS);
  }

  /** Starts a shell for whoever comes first. If it fails before then, that is forgotten, since the host may yet come up. */
  warm(): void {
    if (this.#sessions.size > 0) return;
    this.#open('').owner = undefined;
  }

  /** It is asked along with the first request, since so many modules need it before they can ask anything else. */
  identity(owner: string): Promise<Identity> {
    if (!this.#identity && this.#sessions.size === 0) this.#open(owner);
    return (this.#identity ??= this.#ask(owner, { script: IDENTITY, words: [] }).then(parseIdentity));
  }

  /** As a task begins it is asked for again, since the shell may be out of date. */
  environment(owner: string, needsFreshShell: boolean): Promise<Map<string, string>> {
    if (needsFreshShell) this.#environment = undefined;
    return (this.#environment ??= this.#ask(owner, { script: ENVIRONMENT, words: [], needsFreshShell }).then(parseEnvironment));
  }

  /** A private folder in the first of `bases` that allows one. */
  temporaryDirectory(owner: string, bases: readonly string[]): Promise<string> {
    const key = bases.join('\0');
    let made = this.#temporary.get(key);
    if (!made) this.#temporary.set(key, (made = this.#makeTemporary(owner, bases)));
    return made;
  }

  async spawn(command: Command): Promise<HostProcess> {
    const process = await spawnProcess((writable) => this.#starter.start(writable), command);
    const use = (used: boolean): void => {
      if (this.#processes.has(process)) this.#processes.set(process, used);
      if (!used) this.link.rest();
    };
    this.#processes.set(process, true);
    void process.ended.then(() => {
      this.#processes.delete(process);
      this.link.rest();
    });
    return { ...process, ref: () => use(true), unref: () => use(false) };
  }

  async aside(text: string): Promise<void> {
    const run = async (): Promise<void> => {
      const channel = await this.#starter.start(({ stdin }) => stdin.write(`{ ${text}\n}; exit\n`), { urgent: true });
      channel.stdout.resume();
      channel.stderr.resume();
      await channel.ended;
      channel.close();
    };
    // A host that cannot be reached to stop a command has already failed its task.
    await settlesWithin(run(), ASIDE_MS);
  }

  idle(session: Session): void {
    if (session.busy) return;
    session.owner = undefined;
    if (this.#parked.has(session)) {
      if (!session.hasLitter) void session.close();
    } else if (!this.#serve(session)) this.link.rest();
  }

  outdated(session: Session, calls: Call[]): void {
    this.#sessions.delete(session);
    this.#parked.add(session);
    this.#identity = this.#environment = undefined;
    const owner = session.owner ?? '';
    this.#open(owner);
    for (const call of calls) this.submit(owner, call);
    this.idle(session);
  }

  /** Where no shell runs, those who wait would only meet the same failure, one after another. */
  failedToStart(error: unknown): void {
    if (![...this.#sessions].some((session) => session.ready)) this.#failWaiting(error);
  }

  ended(session: Session, unsent: Call[]): void {
    this.#parked.delete(session);
    if (session.hasLitter) this.#temporary.clear();
    if (this.#sessions.delete(session)) {
      this.memo.clear();
      this.#identity = this.#environment = undefined;
    }
    const closing = session.close().then(() => {
      this.#closing.delete(closing);
      this.link.rest();
    });
    this.#closing.add(closing);
    for (const call of unsent) this.submit(session.owner ?? '', call);
    if (this.#sessions.size === 0) this.#grow();
  }

  async close(): Promise<void> {
    const error = new TsibleError('The connection was closed while a command was running.');
    this.#failWaiting(error);
    for (const process of this.#processes.keys()) process.close();
    for (const session of [...this.#sessions, ...this.#parked]) void session.close(error, { dropUnsent: true });
    await Promise.all(this.#closing);
  }

  #failWaiting(error: unknown): void {
    clearTimeout(this.#growth);
    this.#growth = undefined;
    for (const call of [...this.#waiting.values()].flat()) call.fail(error);
    this.#waiting.clear();
  }

  async #ask(owner: string, command: Command): Promise<Buffer> {
    const call = new Call(command, { allowance: this.link.allowance });
    this.submit(owner, call);
    return (await call.result).stdoutBytes;
  }

  async #makeTemporary(owner: string, bases: readonly string[]): Promise<string> {
    const forget = (error: unknown): never => {
      this.#temporary.delete(bases.join('\0'));
      throw error;
    };
    const path = (await this.#ask(owner, { script: MAKE_TEMPORARY, words: bases }).catch(forget)).toString().trimEnd();
    if (!path.startsWith('/')) {
      const help = 'Set remote_tmp to a folder that the user can write to.';
      forget(new TsibleError(`Failed to create temporary directory: none of ${bases.join(', ')} is writable.`, { help }));
    }
    const [oldest] = this.#sessions;
    oldest?.removeAtExit(path);
    return path;
  }

  #sessionFor(owner: string): Session | undefined {
    let free: Session | undefined;
    for (const session of this.#sessions) {
      if (session.owner === owner) return session;
      if (session.owner === undefined) free ??= session;
    }
    if (free) free.owner = owner;
    return free ?? (this.#sessions.size === 0 ? this.#open(owner) : undefined);
  }

  #open(owner: string | undefined): Session {
    const session = new Session(this);
    session.owner = owner;
    this.#sessions.add(session);
    if (owner !== undefined) this.identity(owner).catch(() => {});
    return session;
  }

  #serve(session: Session): boolean {
    for (const [owner, calls] of this.#waiting) {
      this.#waiting.delete(owner);
      session.owner = owner;
      for (const call of calls) session.submit(call);
      return true;
    }
    clearTimeout(this.#growth);
    this.#growth = undefined;
    return false;
  }

  /** Doubles the pool. Until one shell has started there is no sign that more would. */
  #grow(): void {
    clearTimeout(this.#growth);
    const { size } = this.#sessions;
    const ready = [...this.#sessions].filter((session) => session.ready).length;
    const wanted = size === 0 ? 1 : Math.min(ready * 2, MAX_SESSIONS, size + this.link.spareChannels) - size;
    for (let added = 0; added < wanted && this.#waiting.size > 0; added++) this.#serve(this.#open(undefined));
    this.#growth = this.#waiting.size > 0 ? setTimeout(() => this.#grow(), PATIENCE_MS) : undefined;
  }
}
