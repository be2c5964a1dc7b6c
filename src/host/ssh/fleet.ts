import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import type Ssh2 from 'ssh2';
import type { ConnectionContext } from '../connections.ts';
import type { Channel, ChannelEnd, ChannelOptions, Transport } from '../transports/transport.ts';
import { parseArguments, sshArguments } from './arguments.ts';
import { ConfigFiles } from './config-files.ts';
import { SshConnection } from './connection.ts';
import { NeedsSystemSsh, SshFailure } from './failures.ts';
import { HostConfig } from './host-config.ts';
import { KeyRing } from './key-ring.ts';
import { KnownHostsFile } from './known-hosts.ts';
import { NativeTransport } from './native-transport.ts';
import type { SshSettings } from './settings.ts';
import { SystemTransport } from './system-transport.ts';

/** By default sshd starts to drop connections once ten are logging in. */
const LOGINS_AT_ONCE = 8;
const HOP = /^(?:ssh:\/\/)?(?:(.+)@)?(?:\[([^\]]+)\]|([^:]+))(?::(\d+))?$/;

/** One host's SSH: ssh2 until it proves to lack something, then the system's client. Only connecting is ever retried. */
class SshTransport implements Transport {
  #current: Transport;
  #closed = new AbortController();
  readonly #retries: number;
  readonly #fallBack: (reason: NeedsSystemSsh) => Transport;

  constructor(first: Transport, retries: number, fallBack: (reason: NeedsSystemSsh) => Transport) {
    this.#current = first;
    this.#retries = retries;
    this.#fallBack = fallBack;
  }

  get descriptors(): Transport['descriptors'] {
    return this.#current.descriptors;
  }

  async open(argv: readonly string[], options?: ChannelOptions): Promise<Channel> {
    const { signal } = this.#closed;
    for (let failures = 0; ;) {
      const transport = this.#current;
      try {
        return await transport.open(argv, options);
      } catch (error) {
        if (error instanceof NeedsSystemSsh) {
          if (this.#current === transport) this.#current = this.#fallBack(error);
          transport.close();
        } else if (error instanceof SshFailure && !error.final && failures < this.#retries) {
          await sleep(Math.min(2 ** failures++ - 1, 30) * 1000, undefined, { signal }).catch(() => {});
        } else throw error;
        if (signal.aborted) throw new SshFailure('the connection was closed');
      }
    }
  }

  blame(end: ChannelEnd, output: string): Error | undefined {
    return this.#current.blame?.(end, output);
  }

  close(renewing?: boolean): void {
    this.#closed.abort();
    this.#closed = new AbortController();
    this.#current.close(renewing);
  }
}

/** What the SSH connections of one run share: files, keys, bastions and the operator's terminal. */
export class SshFleet {
  readonly context: ConnectionContext;
  readonly oneAtATime = pLimit(1);
  readonly #files = new ConfigFiles();
  readonly #knownHosts = new Map<string, KnownHostsFile>();
  readonly #gates = new Map<string, LimitFunction>();
  readonly #bastions = new Map<string, { config: Promise<HostConfig>; connection?: SshConnection }>();
  #closed = false;
  #library: Promise<{ ssh2: typeof Ssh2; ring: KeyRing }> | undefined;

  constructor(context: ConnectionContext) {
    this.context = context;
  }

  async transport(settings: SshSettings, name: string): Promise<Transport> {
    const { context } = this;
    for (const secret of [settings.password, settings.key, settings.passphrase]) if (secret) context.markSecret(secret);
    context.message(`ESTABLISH SSH CONNECTION FOR USER: ${settings.user ?? 'None'}`, 3, name);
    const fallBack = ({ message }: NeedsSystemSsh): Transport => {
      context.message(`Using the system's ssh because of ${message}`, 3, name);
      return new SystemTransport(settings, this);
    };
    try {
      if (settings.executable !== 'ssh') throw new NeedsSystemSsh('ssh_executable');
      const config = await this.#resolve(settings.host, sshArguments(settings));
      const retries = Math.max(settings.retries, (config.number('connectionattempts') ?? 1) - 1);
      return new SshTransport(new NativeTransport(config, this, settings), retries, fallBack);
    } catch (error) {
      if (error instanceof NeedsSystemSsh) return new SshTransport(fallBack(error), settings.retries, fallBack);
      throw error;
    }
  }

  /** Loading ssh2 takes a while, so the sockets now being opened get their start first. */
  library(): Promise<{ ssh2: typeof Ssh2; ring: KeyRing }> {
    return (this.#library ??= nextTurn()
      .then(() => import('ssh2'))
      .then(({ default: ssh2 }) => ({ ssh2, ring: new KeyRing(ssh2, this) })));
  }

  knownHosts(path: string): KnownHostsFile {
    let file = this.#knownHosts.get(path);
    if (!file) this.#knownHosts.set(path, (file = new KnownHostsFile(path)));
    return file;
  }

  /** Runs a login in its turn. One through a ProxyCommand gives way once the host has `answered`, for the bastion's is then over. */
  admit(config: HostConfig, login: (answered: () => void) => Promise<void>): Promise<void> {
    const proxy = config.text('proxycommand');
    return new Promise((resolve, reject) => {
      void this.#gate(proxy ?? `${config.host}:${config.port}`)(
        () =>
          new Promise<void>((release) => {
            void login(proxy ? release : () => {})
              .then(resolve, reject)
              .then(release);
          }),
      );
    });
  }

  /** Which servers the system's client logs in to is not known, so all of its logins share one queue. */
  admitSystem<T>(login: () => Promise<T>): Promise<T> {
    return this.#gate('')(login);
  }

  /** The one connection to the last of a `ProxyJump`'s hosts. As in OpenSSH, only configuration files apply to it. */
  async bastion(hops: string, configFile: string | undefined, timeout: number): Promise<SshConnection> {
    const key = `${configFile} ${hops}`;
    let bastion = this.#bastions.get(key);
    if (!bastion) this.#bastions.set(key, (bastion = { config: this.#resolveHop(hops, configFile) }));
    const config = await bastion.config;
    if (this.#closed) throw new SshFailure('the run has ended', { final: true });
    if (!bastion.connection || bastion.connection.lost) bastion.connection = new SshConnection(config, this, {}, timeout);
    const { connection } = bastion;
    await connection.ready;
    return connection;
  }

  close(): void {
    this.#closed = true;
    for (const { connection } of this.#bastions.values()) connection?.close();
  }

  #gate(key: string): LimitFunction {
    let gate = this.#gates.get(key);
    if (!gate) this.#gates.set(key, (gate = pLimit(LOGINS_AT_ONCE)));
    return gate;
  }

  #resolve(host: string, words: readonly string[]): Promise<HostConfig> {
    const at = host.lastIndexOf('@');
    const line = parseArguments(at < 0 ? words : [...words, '-l', host.slice(0, at)]);
    return HostConfig.resolve(host.slice(at + 1), line, this.#files, this.context.config.env);
  }

  async #resolveHop(hops: string, configFile: string | undefined, seen: readonly string[] = []): Promise<HostConfig> {
    const earlier = hops.split(',');
    const [, user, bracketed, host = bracketed, port] = HOP.exec(earlier.pop() ?? '') ?? [];
    if (host === undefined) throw new NeedsSystemSsh(`'ProxyJump ${hops}'`);
    if (seen.includes(hops)) throw new SshFailure(`jumphost loop via ${host}`, { final: true });
    const options = Object.entries({ '-F': configFile, '-l': user, '-p': port, '-J': earlier.join(',') });
    const config = await this.#resolve(
      host,
      options.flatMap(([flag, value]) => (value ? [flag, value] : [])),
    );
    const next = config.text('proxyjump');
    if (next) await this.#resolveHop(config.expand(next), configFile, [...seen, hops]);
    return config;
  }
}
