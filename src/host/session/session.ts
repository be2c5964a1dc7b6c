import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { TsibleError, UnreachableError } from '../../errors/errors.ts';
import type { Channel } from '../transports/transport.ts';
import type { Call, StreamName } from './call.ts';
import { FrameReader } from './frame-reader.ts';
import { settlesWithin } from './settles-within.ts';
import { KILL_TREE } from './stopping.ts';
import { Mark, prologue, RequestWriter } from './wire.ts';

/**
 * Starts a shell and gives its channel once it has greeted. `writable` is called as soon as requests may be written, which
 * can be earlier, and again if that shell never started and another is tried.
 */
export type StartShell = (writable: (channel: Channel) => void) => Promise<Channel>;

export interface SessionHolder {
  readonly start: StartShell;
  /** Whether closing has to wait until the shell has really gone. */
  readonly awaitsExit: boolean;
  /** Runs shell text beside the session, as the same user. */
  aside(text: string): Promise<void>;
  idle(session: Session): void;
  /** `unsent` never left the controller, so another session may take them. */
  ended(session: Session, unsent: Call[]): void;
  /** A file that its login read has changed, so it takes no more calls. It ran none of `calls`. */
  outdated(session: Session, calls: Call[]): void;
  /** Called before `ended` for a shell that never greeted. */
  failedToStart(error: unknown): void;
}

/** How long a process that a command left behind may go on adding to its output, as in Ansible. */
const LINGER_MS = 1000;
const STOP_MS = 2000;
/** A shell that does not exit cannot keep the run from ending. */
const LEAVE_MS = 60_000;
const MAX_BACKLOG = 2 ** 20;

/** One long-lived shell. Requests are written without waiting for replies, and run in order. */
export class Session {
  /** Whose calls it is running. */
  owner: string | undefined;
  /** It has a temporary folder to remove as it ends. */
  hasLitter = false;
  readonly #holder: SessionHolder;
  readonly #token = randomBytes(10).toString('hex');
  readonly #sent = new Map<number, Call>();
  #unsent: Call[] = [];
  #writer = new RequestWriter();
  #outgoing = '';
  #nextId = 1;
  /** The request that follows the last word of a temporary folder. */
  #afterLitter = 0;
  #channel: Channel | undefined;
  #pid: string | undefined;
  #greeted = false;
  #flushing = false;
  #feeding = false;
  #backlog = Infinity;
  /** The call that is reading the session's input. */
  #streaming: Call | undefined;
  #linger: NodeJS.Timeout | undefined;
  #closing: Promise<void> | undefined;

  constructor(holder: SessionHolder) {
    this.#holder = holder;
    holder
      .start((channel) => this.#attach(channel))
      .then(
        (channel) => this.#listen(channel),
        (error: unknown) => {
          if (!this.#closing) holder.failedToStart(error);
          this.#lose(error);
        },
      );
  }

  get busy(): boolean {
    return this.#sent.size > 0 || this.#unsent.length > 0;
  }

  get ready(): boolean {
    return this.#greeted;
  }

  submit(call: Call): void {
    this.#unsent.push(call);
    call.onCancel = () => this.#scheduleFlush();
    this.#scheduleFlush();
  }

  removeAtExit(path: string): void {
    this.hasLitter = true;
    this.#afterLitter = this.#nextId;
    this.#outgoing += RequestWriter.removeAtExit(path);
    this.#flush();
  }

  /** Stops what is running and ends the shell. */
  close(error: unknown = new TsibleError('The shell was closed while a command was running.'), { dropUnsent = false } = {}): Promise<void> {
    if (this.#closing) return this.#closing;
    const running = this.#sent.size > 0;
    for (const call of [...this.#sent.values(), ...(dropUnsent ? this.#unsent.splice(0) : [])]) call.fail(error);
    this.#sent.clear();
    clearTimeout(this.#linger);
    this.#closing = this.#shutDown(running);
    this.#holder.ended(this, this.#unsent.splice(0));
    return this.#closing;
  }

  async #shutDown(running: boolean): Promise<void> {
    const channel = this.#channel;
    if (!channel) return;
    const pid = this.#pid;
    if (pid && running) {
      channel.stdin.end();
      // The end of input stops the command, unless that ignores hang-ups or leaves earlier input unread.
      if (!(await settlesWithin(channel.ended, STOP_MS))) await this.#holder.aside(`${KILL_TREE}\nkill ${pid}; _ts_kill ${pid}`);
    } else if (pid && (this.hasLitter || this.#holder.awaitsExit)) await settlesWithin(this.#leave(channel), LEAVE_MS);
    channel.close();
  }

  async #leave(channel: Channel): Promise<void> {
    // The end of input would overtake what the shell has yet to read.
    if (this.#afterLitter === this.#nextId) {
      channel.stdin.write('echo\n');
      await Promise.race([once(channel.stdout, 'data'), channel.ended]);
    }
    channel.stdin.end();
    await channel.ended;
  }

  #attach(channel: Channel): void {
    if (this.#closing) return channel.close();
    this.#unsent.unshift(...this.#sent.values());
    this.#sent.clear();
    this.#nextId = 1;
    this.#streaming = undefined;
    this.#writer = new RequestWriter();
    this.#outgoing = prologue(this.#token);
    this.#channel = channel;
    this.#flush();
  }

  #listen(channel: Channel): void {
    if (this.#closing) return;
    this.#greeted = true;
    this.#read('stdout', channel.stdout);
    this.#read('stderr', channel.stderr);
    void channel.ended.then(({ rc, reason = `the shell ended${rc === undefined ? '' : ` with status ${rc}`}` }) =>
      this.#lose(new UnreachableError(`The connection to the host was lost: ${reason}.`)),
    );
    if (!this.busy) this.#holder.idle(this);
  }

  #lose(error: unknown): void {
    this.#pid = undefined;
    void this.close(error, { dropUnsent: true });
  }

  #read(name: StreamName, stream: Readable): void {
    let holds = 0;
    const reader = new FrameReader(this.#token, {
      data: (id, chunk) => {
        const hold = this.#sent.get(id)?.receive(name, chunk);
        if (!hold) return;
        holds++;
        stream.pause();
        void hold.then(() => --holds === 0 && stream.resume());
      },
      mark: (id, kind, value) => this.#marked(name, id, kind, value),
    });
    stream.on('data', (chunk: Buffer) => reader.push(chunk)).resume();
  }

  #marked(stream: StreamName, id: number, kind: string, value: string): void {
    const number = /^-?\d+$/.test(value) ? Number(value) : undefined;
    const call = this.#sent.get(id);
    if (id === 0 && number !== undefined && number > 1) {
      this.#pid = value;
      this.#sent.get(1)?.start();
    }
    if (!call) return;
    if (kind === Mark.stale) {
      if (call.command.needsFreshShell) this.#handBack(id);
    } else if (kind === Mark.hungry) void this.#feed(call);
    else if (kind === Mark.relay) {
      if (number !== undefined && number > 1 && call.relays.length < 2) call.relays.push(value);
    } else {
      if (stream === 'stdout') call.rc ??= number;
      if (kind === Mark.end && ++call.ends === 2) this.#finish(id, call);
      else if (kind === Mark.status && ++call.statuses === 2) {
        this.#linger = setTimeout(() => void this.#cutRelays(call), LINGER_MS);
      }
    }
  }

  #handBack(from: number): void {
    const refused = [...this.#sent].filter(([id]) => id >= from);
    for (const [id] of refused) this.#sent.delete(id);
    const calls = [...refused.map(([, call]) => call), ...this.#unsent.splice(0)];
    for (const call of calls) {
      call.command = { ...call.command, needsFreshShell: false };
      call.onCancel = undefined;
    }
    this.#holder.outdated(this, calls);
  }

  /** The command is over and all its output is here, but a process that it left behind holds its pipes open. */
  async #cutRelays(call: Call): Promise<void> {
    if (call.ends > 0) return;
    await this.#holder.aside(`kill -9 ${call.relays.join(' ')}`);
    if (call.settled || call.ends === 2) return;
    // If they could not be ended, as when the command took away the right to become, this shell is of no more use.
    this.#linger = setTimeout(() => {
      call.finish();
      void this.close();
    }, LINGER_MS);
  }

  #finish(id: number, call: Call): void {
    clearTimeout(this.#linger);
    this.#sent.delete(id);
    call.finish();
    this.#sent.get(id + 1)?.start();
    if (this.#streaming === call) {
      this.#streaming = undefined;
      this.#scheduleFlush();
    }
    if (!this.busy) this.#holder.idle(this);
  }

  async #feed(call: Call): Promise<void> {
    const stdin = this.#channel?.stdin;
    if (call !== this.#streaming || !stdin) return;
    try {
      // An honest shell asks only once it has read the last segment.
      if (this.#feeding || stdin.writableLength > this.#backlog + MAX_BACKLOG)
        throw new TsibleError('The host asked for input out of turn.');
      this.#feeding = true;
      const segment = await call.nextSegment();
      if (call.settled) return;
      this.#feeding = false;
      stdin.write(`${segment?.length ?? 0}\n`);
      if (segment) stdin.write(segment);
      this.#backlog = segment?.length ?? 0;
    } catch (error) {
      call.cancel(error);
    }
  }

  /** Waits for the promise jobs now queued, so that calls made together leave in one write. */
  #scheduleFlush(): void {
    if (this.#flushing) return;
    this.#flushing = true;
    queueMicrotask(() =>
      process.nextTick(() => {
        this.#flushing = false;
        this.#flush();
        if (!this.busy && this.#greeted && !this.#closing) this.#holder.idle(this);
      }),
    );
  }

  #flush(): void {
    if (!this.#channel || this.#closing || this.#streaming) return;
    let taken = 0;
    for (const call of this.#unsent) {
      taken++;
      if (!call.settled) this.#encode(call);
      if (this.#streaming) break;
    }
    this.#unsent = this.#unsent.slice(taken);
    if (this.#outgoing) this.#channel.stdin.write(Buffer.from(this.#outgoing, 'latin1'));
    this.#outgoing = '';
  }

  #encode(call: Call): void {
    const streamed = typeof call.input === 'object';
    try {
      this.#outgoing += this.#writer.request(this.#nextId, call.command, typeof call.input === 'object' ? { streamed: true } : call.input);
    } catch (error) {
      return call.fail(error);
    }
    if (streamed) this.#streaming = call;
    if (this.#pid && this.#sent.size === 0) call.start();
    this.#sent.set(this.#nextId++, call);
    call.onCancel = () => void this.close(new TsibleError('The command was stopped along with one that ran before it.'));
  }
}
