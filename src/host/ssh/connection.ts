import type { Duplex } from 'node:stream';
import { getSystemErrorMap } from 'node:util';
import type { AnyAuthMethod, Client, ClientChannel } from 'ssh2';
import { messageOf, TsibleError } from '../../errors/errors.ts';
import type { Channel, ChannelEnd } from '../transports/transport.ts';
import { algorithmsFor } from './algorithms.ts';
import { agentSocket, Authentication, type Credentials, identityPaths } from './authentication.ts';
import { dial, type Line } from './dial.ts';
import { NeedsSystemSsh, SshFailure } from './failures.ts';
import type { SshFleet } from './fleet.ts';
import type { HostConfig } from './host-config.ts';
import { HostKeyCheck } from './host-key-check.ts';
import { matchesList } from './patterns.ts';
import { sendEnvironment, signAtOnce } from './protocol-hooks.ts';

/** The server would not open a channel, as when the connection has as many as `MaxSessions` allows. */
export class ChannelRefused extends Error {}

/** A login is given at least this long once the host has answered, since PAM or a name server can be slow. */
const LOGIN_SECONDS = 60;
const NEVER = 2 ** 31;
const LAST_OUTPUT_MS = 1000;

type SshError = Error & { level?: string; errno?: number; errors?: SshError[] };

function describe(error: SshError): string {
  const text = getSystemErrorMap().get((error.errors?.[0] ?? error).errno ?? 0)?.[1] ?? error.message;
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function sentEnvironment(config: HostConfig, env: NodeJS.ProcessEnv): Record<string, string> {
  let patterns: string[] = [];
  for (const word of config.words('sendenv') ?? []) {
    patterns = word.startsWith('-') ? patterns.filter((pattern) => !matchesList(pattern, [word.slice(1)])) : [...patterns, word];
  }
  const sent = Object.keys(env)
    .filter((name) => matchesList(name, patterns))
    .map((name) => [name, env[name] ?? '']);
  const set = (config.words('setenv') ?? []).map((word) => [word.slice(0, word.indexOf('=')), word.slice(word.indexOf('=') + 1)]);
  return Object.fromEntries([...sent, ...set]) as Record<string, string>;
}

/** One SSH connection through ssh2. */
export class SshConnection {
  /** Settles once the login has succeeded. */
  readonly ready: Promise<void>;
  /** Why the connection is gone. */
  lost: Error | undefined;
  loggedIn = false;
  readonly #config: HostConfig;
  readonly #fleet: SshFleet;
  /** Seconds. */
  readonly #timeout: number;
  readonly #onLoss = new Set<(error: Error) => void>();
  #client: Client | undefined;
  #line: Line | undefined;
  #timer: NodeJS.Timeout | undefined;
  #forwardsAgent = false;

  constructor(config: HostConfig, fleet: SshFleet, credentials: Credentials, timeout: number) {
    this.#config = config;
    this.#fleet = fleet;
    this.#timeout = config.number('connecttimeout') || timeout;
    this.ready = fleet.admit(config, (admitted) =>
      this.#unlessLost((resolve) => {
        this.#connect(credentials, admitted, resolve).catch((error: unknown) => this.#lose(error));
      }),
    );
  }

  exec(command: string, terminal: boolean): Promise<Channel> {
    const timer = setTimeout(() => this.#fail('the host did not start a shell'), Math.max(this.#timeout, LOGIN_SECONDS) * 1000);
    return this.#unlessLost<Channel>((resolve, reject) => {
      this.#client?.exec(command, { pty: terminal || undefined, agentForward: this.#forwardsAgent } as object, (error, stream) => {
        if (!error) return resolve(this.#channel(stream));
        if (!/agent forwarding/.test(error.message)) return reject(new ChannelRefused(error.message));
        // OpenSSH carries on where the server forbids it.
        this.#forwardsAgent = false;
        this.exec(command, terminal).then(resolve, reject);
      });
    }).finally(() => clearTimeout(timer));
  }

  /** A stream to another host's port, for which this one is the bastion. */
  forward(host: string, port: number, timeout: number): Promise<Duplex> {
    const failure = (reason: string): SshFailure =>
      new SshFailure(`connect to host ${host} port ${port} through ${this.#config.host}: ${reason}`);
    let timer: NodeJS.Timeout | undefined;
    return this.#unlessLost<Duplex>((resolve, reject) => {
      timer = setTimeout(() => reject(failure('Connection timed out')), timeout * 1000);
      this.#client?.forwardOut('127.0.0.1', 65_535, host, port, (error, stream) =>
        error ? reject(failure(error.message)) : resolve(stream),
      );
    }).finally(() => clearTimeout(timer));
  }

  close(): void {
    if (this.loggedIn && !this.lost) this.#client?.end();
    this.#lose(new SshFailure('the connection was closed', { final: true }));
  }

  #unlessLost<T>(start: (resolve: (value: T) => void, reject: (error: Error) => void) => void): Promise<T> {
    if (this.lost) return Promise.reject(this.lost);
    let onLoss: (error: Error) => void;
    return new Promise<T>((resolve, reject) => {
      this.#onLoss.add((onLoss = reject));
      start(resolve, reject);
    }).finally(() => this.#onLoss.delete(onLoss));
  }

  #lose(cause: unknown): void {
    if (this.lost) return;
    const error = cause instanceof NeedsSystemSsh || cause instanceof TsibleError ? cause : new SshFailure(messageOf(cause));
    this.lost = error;
    clearTimeout(this.#timer);
    this.#line?.close();
    for (const listener of this.#onLoss) listener(error);
  }

  #fail(reason: string): void {
    const { host, port } = this.#config;
    const complaint = this.#line?.complaint?.();
    const full = complaint ? `${reason}: ${complaint}` : reason;
    this.#lose(new SshFailure(this.loggedIn ? full : `ssh: connect to host ${host} port ${port}: ${full}`));
  }

  #allow(seconds: number | undefined, reason = ''): void {
    clearTimeout(this.#timer);
    // Timers run before sockets are read, so a controller that was busy looks once more.
    const timer =
      seconds === undefined ? undefined : setTimeout(() => setImmediate(() => this.#timer === timer && this.#fail(reason)), seconds * 1000);
    this.#timer = timer;
  }

  async #connect(credentials: Credentials, answered: () => void, ready: () => void): Promise<void> {
    const [config, fleet, { env }] = [this.#config, this.#fleet, this.#fleet.context.config];
    const check = new HostKeyCheck(config, fleet);
    const algorithms = algorithmsFor(config, check.knownTypes);
    identityPaths(config);
    const forwardAgent = config.flag('forwardagent', false);

    const line = await dial(config, fleet, this.#timeout);
    if (this.lost) return line.close();
    this.#line = line;
    line.stream.on('error', (error) => this.#fail(describe(error)));
    line.stream.on('close', () => this.#fail('Connection closed by remote host'));
    this.#allow(this.#timeout, 'Connection timed out');

    const { ssh2, ring } = await fleet.library();
    if (this.lost) return;
    const beforePrompt = (): void => this.#allow(undefined);
    const login = new Authentication({ config, credentials, env, ring, trusted: () => !check.suspect, beforePrompt });
    const client = (this.#client = new ssh2.Client());
    let authenticating = false;
    client.on('error', (error: SshError) => {
      if (error.level === 'agent') return;
      if (error.message.startsWith('Handshake failed: no matching')) this.#lose(new NeedsSystemSsh(error.message));
      else if (authenticating && /authentication/i.test(error.message)) this.#lose(login.failure());
      // A proxy's last words come after its output has ended.
      else if (!line.complaint || error.level !== 'protocol') this.#fail(describe(error));
    });
    client.on('end', () => line.complaint ?? this.#fail('Connection closed by remote host'));
    client.on('change password', () => this.#lose(new SshFailure('the password has expired', { final: true })));
    client.once('ready', () => {
      [this.loggedIn, authenticating] = [true, false];
      this.#forwardsAgent = forwardAgent && !check.suspect;
      this.#watch(line.stream);
      ready();
    });
    client.connect({
      sock: line.stream,
      username: config.user,
      algorithms,
      agent: forwardAgent ? agentSocket(config, env) : undefined,
      readyTimeout: 0,
      keepaliveInterval: this.#aliveInterval * 1000,
      keepaliveCountMax: NEVER,
      hostVerifier: (key: Buffer, accept: (valid: boolean) => void) => {
        answered();
        check
          .verify(key, beforePrompt)
          .then(() => {
            if (this.lost) return;
            if (!this.loggedIn) this.#allow(Math.max(this.#timeout, LOGIN_SECONDS), 'Timed out during authentication');
            accept(true);
          })
          .catch((error: unknown) => this.#lose(error));
      },
      authHandler: (offered, _, proceed) => {
        authenticating = true;
        login
          .next(offered)
          .then((method: AnyAuthMethod | undefined) => {
            if (!method) this.#lose(login.failure());
            else if (!this.lost) proceed(method);
          })
          .catch((error: unknown) => this.#lose(error));
      },
    });
    signAtOnce(client);
    sendEnvironment(client, sentEnvironment(config, env));
  }

  /** Seconds. By default a silent host is given up within the time-out. */
  get #aliveInterval(): number {
    return this.#config.number('serveraliveinterval') ?? this.#timeout / 5;
  }

  /** ssh2 counts only answers to its probes, which a long upload holds up. Here any byte is a sign of life. */
  #watch(stream: Duplex): void {
    this.#allow(undefined);
    if (this.#aliveInterval === 0) return;
    const limit = (this.#config.number('serveralivecountmax') ?? 3) + 1;
    let silences = 0;
    stream.on('data', () => (silences = 0));
    this.#timer = setInterval(() => ++silences > limit && this.#fail('the host stopped responding'), this.#aliveInterval * 1000);
  }

  #channel(stream: ClientChannel): Channel {
    let onLoss: (error: Error) => void;
    const ended = new Promise<ChannelEnd>((resolve) => {
      onLoss = (error) => resolve({ reason: error.message.replace(/^Failed to connect to the host via ssh: /, '') });
      this.#onLoss.add(onLoss);
      // The channel itself stays open while anything holds the program's output.
      stream.once('exit', (rc: number | null, signal?: string) => {
        const end = rc === null ? { reason: `the shell was ended by ${signal}` } : { rc };
        setTimeout(resolve, LAST_OUTPUT_MS, end).unref();
        stream.once('close', () => setImmediate(resolve, end));
      });
      stream.once('close', () => setImmediate(() => setImmediate(resolve, { reason: 'the channel was closed' })));
    });
    void ended.then(() => this.#onLoss.delete(onLoss));
    stream.on('error', () => {});
    const close = (): void => {
      stream.resume().stderr.resume();
      if (!this.lost) stream.close();
    };
    return { stdin: stream, stdout: stream, stderr: stream.stderr, ended, close };
  }
}
