import type { Readable, Writable } from 'node:stream';

export interface ChannelEnd {
  /** The program's exit status. Without one, nothing is known of how far it got. */
  readonly rc?: number;
  /** Why the connection was lost. */
  readonly reason?: string;
}

/** A running program on a host. */
export interface Channel {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Settles after the last output. */
  readonly ended: Promise<ChannelEnd>;
  close(): void;
}

export interface ChannelOptions {
  /** The program gets a controlling terminal, and all its output comes on `stdout`. */
  readonly terminal?: boolean;
  /** Another channel waits for this one, so it cannot wait its turn for file descriptors. */
  readonly urgent?: boolean;
}

/** A way to start programs on one machine as one login. It connects when needed, and again after `close`. */
export interface Transport {
  /** File descriptors that the controller spends on the connection, and on each channel. */
  readonly descriptors: { readonly connection: number; readonly channel: number };
  open(argv: readonly string[], options?: ChannelOptions): Promise<Channel>;
  /** The error for a channel that ended before its program ran, if the transport is to blame. */
  blame?(end: ChannelEnd, output: string): Error | undefined;
  /** With `renewing`, the next channel must get a new login, even if the present one is shared with other programs. */
  close(renewing?: boolean): void;
}

/** A machine and a login, as a host's settings name them. */
export interface Endpoint {
  /** Equal where one connection can serve. */
  readonly key: string;
  /** Equal for the same machine. */
  readonly target: string;
  readonly login: string | undefined;
  /** Seconds. */
  readonly timeout?: number;
  load(this: void): Transport | Promise<Transport>;
}
