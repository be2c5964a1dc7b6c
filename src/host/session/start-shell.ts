import { randomBytes } from 'node:crypto';
import type { Readable } from 'node:stream';
import { TsibleError, UnreachableError } from '../../errors/errors.ts';
import type { Become } from '../become/methods.ts';
import type { Channel, ChannelEnd, ChannelOptions, Transport } from '../transports/transport.ts';
import { GUARDED_SHELL, LINE_READER } from './stopping.ts';

/** Which shell to start on a transport, and as whom. */
export interface Route {
  readonly executable: string;
  readonly become: Become | undefined;
  /** Seconds. */
  readonly timeout: number;
  /** The end of the shell's input stops whatever it is running. */
  readonly guarded?: boolean;
}

/** The shell did not start, so nothing that was written to it ran. */
export class NotStarted extends Error {
  readonly end: ChannelEnd;

  constructor(output: string, end: ChannelEnd) {
    super(output.trim());
    this.end = end;
  }
}

const KEPT_NOISE = 4096;
/** Start-up files can be slow, and a host that has died is noticed by other means. */
const LOGIN_SCRIPT_SECONDS = 60;
/** For a login script that reads a line or two. */
const PADDING = '\n'.repeat(8);

/** Discards banners and the like up to `greeting`, and leaves the stream paused just after it. */
function skipTo(greeting: string, stream: Readable, heard: (text: string) => void): Promise<void> {
  let tail = '';
  return new Promise((resolve) => {
    const listen = (chunk: Buffer): void => {
      const text = tail + chunk.toString('latin1');
      const at = text.indexOf(greeting);
      if (at < 0) {
        tail = text.slice(-greeting.length);
        return heard(chunk.toString());
      }
      stream.off('data', listen).pause();
      const rest = text.slice(at + greeting.length);
      if (rest) stream.unshift(Buffer.from(rest, 'latin1'));
      resolve();
    };
    stream.on('data', listen).resume();
  });
}

/** One try at starting a shell: it waits for the greeting, and answers a password prompt on the way. */
export class Handshake {
  readonly greeting = `tsible-${randomBytes(8).toString('hex')}`;
  readonly #route: Route;
  #noise = '';
  #unanswered = '';
  #answered = false;
  #refuse!: (error: Error) => void;
  readonly #refusal = new Promise<never>((_, reject) => (this.#refuse = reject));

  constructor(route: Route) {
    this.#route = route;
    this.#refusal.catch(() => {});
  }

  /** The greeting is split in two, so that an error which quotes the command is not taken for it. */
  get argv(): string[] {
    const { executable, become, guarded } = this.#route;
    const greet = `echo ${this.greeting.replace('-', '""-')}`;
    const shell = [executable, '-c', `${greet}; ${greet} >&2; ${guarded ? LINE_READER : `exec ${executable}`}`];
    return become ? become.command(shell) : shell;
  }

  /** Takes what was printed before the greeting. A prompt is answered on the channel that it came by. */
  hear(text: string, keyboard: Channel): void {
    this.#noise = (this.#noise + text).slice(-KEPT_NOISE);
    this.#unanswered = (this.#unanswered + text).slice(-KEPT_NOISE);
    const { become } = this.#route;
    if (!become?.prompt.test(this.#unanswered)) return;
    this.#unanswered = '';
    if (become.password === undefined) return this.#refuse(new TsibleError(`Missing ${become.method} password`));
    if (this.#answered) return this.#refuse(new TsibleError(`Incorrect ${become.method} password`));
    this.#answered = true;
    keyboard.stdin.write(`${become.password}\n`);
  }

  async complete(channel: Channel): Promise<void> {
    const { become, timeout } = this.#route;
    const seconds = become ? timeout + 2 : Math.max(timeout, LOGIN_SCRIPT_SECONDS);
    const timer = setTimeout(() => {
      const awaited = become ? 'privilege escalation prompt' : 'the shell to start';
      this.#refuse(new UnreachableError(`Timeout (${seconds}s) waiting for ${awaited}: ${this.#noise.trim()}`));
    }, seconds * 1000);
    const streams = [channel.stdout, channel.stderr];
    let greetings = 0;
    const greeted = streams.map((stream) =>
      skipTo(`${this.greeting}\n`, stream, (text) => this.hear(text, channel)).then(() => greetings++),
    );
    // After half a greeting the shell may have run something, so its end is a lost connection.
    void channel.ended.then((end) => this.#refuse(new NotStarted(this.#noise, greetings > 0 ? { reason: end.reason } : end)));
    try {
      await Promise.race([Promise.all(greeted), this.#refusal]);
    } catch (error) {
      channel.close();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }
}

/** Starts shells on one route, and remembers whether its become method needs a terminal. */
export class ShellStarter {
  readonly #transport: Transport;
  readonly #route: Route;
  #terminal: boolean;

  constructor(transport: Transport, route: Route) {
    this.#transport = transport;
    this.#route = route;
    this.#terminal = route.become?.needsTerminal ?? false;
  }

  async start(writable: (channel: Channel) => void, options?: ChannelOptions): Promise<Channel> {
    const { become, guarded } = this.#route;
    const terminal = this.#terminal;
    const begin = (channel: Channel): void => {
      if (guarded) channel.stdin.write(`${GUARDED_SHELL}\n`);
      writable(channel);
    };
    try {
      return await (terminal ? this.#startOnTerminal(begin) : this.#startPlainly(begin, options));
    } catch (error) {
      if (!(error instanceof NotStarted)) throw error;
      const { end, message } = error;
      const blamed = this.#transport.blame?.(end, message);
      if (blamed) throw blamed;
      if (end.rc === undefined)
        throw new UnreachableError(`The connection to the host was lost: ${end.reason ?? (message || 'it closed')}.`);
      if (!become) throw new UnreachableError(`Could not start ${this.#route.executable} on the host (status ${end.rc}): ${message}`);
      if (terminal || !become.asksForTerminal(message)) throw become.explain(message, end.rc);
      this.#terminal = true;
      return this.start(writable, options);
    }
  }

  async #startPlainly(writable: (channel: Channel) => void, options?: ChannelOptions): Promise<Channel> {
    const handshake = new Handshake(this.#route);
    const channel = await this.#transport.open(handshake.argv, options);
    // Requests ride along with the start-up, unless something might take them for a password.
    const early = !this.#route.become?.readsInput;
    if (early) {
      channel.stdin.cork();
      channel.stdin.write(PADDING);
      writable(channel);
      channel.stdin.uncork();
    }
    await handshake.complete(channel);
    if (!early) writable(channel);
    return channel;
  }

  async #startOnTerminal(writable: (channel: Channel) => void): Promise<Channel> {
    const { startOnTerminal } = await import('../become/terminal.ts');
    const channel = await startOnTerminal(this.#transport, this.#route);
    writable(channel);
    return channel;
  }
}
