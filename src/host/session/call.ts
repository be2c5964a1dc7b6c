import { Readable } from 'node:stream';
import { TsibleError } from '../../errors/errors.ts';
import { encodeText } from '../files/text.ts';
import type { ExecOptions, ExecResult } from '../shell.ts';
import type { Command } from './wire.ts';

export type StreamName = 'stdout' | 'stderr';

export const MAX_OUTPUT_BYTES = 256 * 2 ** 20;
/** What it costs to keep a chunk, however small. */
const CHUNK_OVERHEAD = 128;
/** Larger input is streamed, which costs round trips and a process but spares the shell from parsing it. */
const MAX_INLINE_BYTES = 128 * 2 ** 10;
const SEGMENT_BYTES = 4 * 2 ** 20;

/** The memory that a run's unfinished replies may take between them. */
export class OutputAllowance {
  bytes = 4 * MAX_OUTPUT_BYTES;
}

export interface CallOptions extends Pick<ExecOptions, 'stdin' | 'timeout' | 'onStdout'> {
  readonly allowance: OutputAllowance;
  readonly watch?: (stream: StreamName, chunk: Buffer) => void;
}

class Reply implements ExecResult {
  readonly rc: number;
  readonly stdoutBytes: Buffer;
  readonly stderr: string;
  declare readonly stdout: string;

  constructor(rc: number, stdoutBytes: Buffer, stderr: string) {
    this.rc = rc;
    this.stdoutBytes = stdoutBytes;
    this.stderr = stderr;
    if (stdoutBytes.length < MAX_INLINE_BYTES) this.stdout = stdoutBytes.toString();
    else {
      let text: string | undefined;
      Object.defineProperty(this, 'stdout', { enumerable: true, get: () => (text ??= stdoutBytes.toString()) });
    }
  }
}

async function* segmentsOf(source: Readable): AsyncGenerator<Buffer, void> {
  let parts: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of source as AsyncIterable<Uint8Array | string>) {
    const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
    parts.push(bytes);
    size += bytes.length;
    if (size < SEGMENT_BYTES) continue;
    yield Buffer.concat(parts);
    [parts, size] = [[], 0];
  }
  if (size > 0) yield Buffer.concat(parts);
}

function prepareInput(stdin: CallOptions['stdin']): string | Readable | undefined {
  if (stdin === undefined || stdin instanceof Readable) return stdin;
  if (stdin.length === 0) return undefined;
  const bytes = encodeText(stdin);
  return bytes.length <= MAX_INLINE_BYTES ? bytes.toString('latin1') : Readable.from([bytes]);
}

/** One command, from when it is asked for until its reply is whole. */
export class Call {
  command: Command;
  readonly options: CallOptions;
  readonly result: Promise<ExecResult>;
  /** Wire text that travels with the request, or a stream that follows it. */
  readonly input: string | Readable | undefined;
  /** The processes that carry an isolated command's output. */
  readonly relays: string[] = [];
  /** Set by whoever holds the call, to stop it. */
  onCancel: (() => void) | undefined;
  rc: number | undefined;
  settled = false;
  /** On how many of the two streams the command, and the request, have ended. */
  statuses = 0;
  ends = 0;

  readonly #output: Record<StreamName, Buffer[]> = { stdout: [], stderr: [] };
  #size = 0;
  #delivery: Promise<void> | undefined;
  #segments: AsyncGenerator<Buffer, void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #resolve!: (result: ExecResult) => void;
  #reject!: (error: unknown) => void;

  constructor(command: Command, options: CallOptions) {
    this.command = command;
    this.options = options;
    this.input = prepareInput(options.stdin);
    this.result = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    if (this.input instanceof Readable) this.input.on('error', (error) => this.cancel(error));
  }

  /** The command is now the one running. */
  start(): void {
    const { timeout } = this.options;
    if (!timeout || this.#timer || this.settled) return;
    const expire = (): void => this.cancel(new TsibleError(`The command did not finish within ${timeout} seconds.`));
    this.#timer = setTimeout(expire, Math.min(timeout * 1000, 2 ** 31 - 1));
  }

  /** Gives a promise if the receiver wants what follows held back. */
  receive(stream: StreamName, chunk: Buffer): Promise<void> | undefined {
    if (this.settled) return undefined;
    const { onStdout, watch, allowance } = this.options;
    watch?.(stream, chunk);
    if (stream === 'stdout' && onStdout) {
      this.#delivery = (this.#delivery ?? Promise.resolve())
        .then(() => (this.settled ? undefined : onStdout(chunk)))
        .catch((error: unknown) => this.cancel(error));
      return this.#delivery;
    }
    const cost = Math.max(chunk.length, CHUNK_OVERHEAD);
    this.#size += cost;
    allowance.bytes -= cost;
    if (this.#size <= MAX_OUTPUT_BYTES && allowance.bytes >= 0) this.#output[stream].push(chunk);
    else
      this.cancel(
        new TsibleError('The output is larger than the limit, which is 256 MiB for a command and 1 GiB for all that run at once.'),
      );
    return undefined;
  }

  /** The next piece of streamed input; nothing at its end. */
  async nextSegment(): Promise<Buffer | void> {
    if (this.input instanceof Readable) this.#segments ??= segmentsOf(this.input);
    return (await this.#segments?.next())?.value;
  }

  finish(): void {
    this.onCancel = undefined;
    const settle = (): void => {
      const { stdout, stderr } = this.#output;
      this.#resolve(new Reply(this.rc ?? 0, Buffer.concat(stdout), stderr.length > 0 ? Buffer.concat(stderr).toString() : ''));
      this.#release();
    };
    if (this.#delivery) void this.#delivery.then(settle);
    else settle();
  }

  fail(error: unknown): void {
    this.#reject(error);
    this.#release();
  }

  /** Fails the call, and stops the command if it is running. */
  cancel(error: unknown): void {
    if (this.settled) return;
    this.fail(error);
    this.onCancel?.();
  }

  #release(): void {
    this.settled = true;
    this.options.allowance.bytes += this.#size;
    this.#size = 0;
    clearTimeout(this.#timer);
    this.#output.stdout = [];
    this.#output.stderr = [];
    if (this.input instanceof Readable) this.input.destroy();
  }
}
