import type { Channel, ChannelOptions, Transport } from '../transports/transport.ts';
import { joinWords } from '../words.ts';
import { ChannelRefused, SshConnection } from './connection.ts';
import { SshFailure } from './failures.ts';
import type { SshFleet } from './fleet.ts';
import type { HostConfig } from './host-config.ts';
import type { SshSettings } from './settings.ts';

/** SSH through ssh2. It opens another connection when one has all the channels that the server allows. */
export class NativeTransport implements Transport {
  readonly descriptors: Transport['descriptors'];
  readonly #connect: () => SshConnection;
  /** With the number of channels on each. */
  readonly #connections = new Map<SshConnection, number>();
  /** OpenSSH's default for `MaxSessions`. */
  #capacity = 10;

  constructor(config: HostConfig, fleet: SshFleet, settings: SshSettings) {
    this.descriptors = { connection: config.text('proxycommand') ? 3 : 1, channel: 0 };
    this.#connect = () => new SshConnection(config, fleet, settings, settings.timeout);
  }

  async open(argv: readonly string[], options: ChannelOptions = {}): Promise<Channel> {
    const connection = this.#withRoom();
    const count = (change: number): void => {
      const channels = this.#connections.get(connection);
      if (channels !== undefined) this.#connections.set(connection, channels + change);
    };
    const position = this.#connections.get(connection) ?? 0;
    const established = connection.loggedIn;
    count(1);
    try {
      await connection.ready;
      const channel = await connection.exec(`exec ${joinWords(argv)}`, options.terminal ?? false);
      void channel.ended.then(() => count(-1));
      return channel;
    } catch (error) {
      count(-1);
      // Only a shell was asked for and it was sent nothing, so trying again runs nothing twice.
      if (established && connection.lost instanceof SshFailure && !connection.lost.final) return this.open(argv, options);
      if (!(error instanceof ChannelRefused)) throw error;
      if (position === 0) throw new SshFailure(`the server refused to start a shell: ${error.message}`);
      this.#capacity = Math.min(this.#capacity, position);
      return this.open(argv, options);
    }
  }

  close(): void {
    for (const connection of this.#connections.keys()) connection.close();
    this.#connections.clear();
  }

  #withRoom(): SshConnection {
    for (const [connection, channels] of this.#connections) {
      if (connection.lost) this.#connections.delete(connection);
      else if (channels < this.#capacity) return connection;
    }
    const connection = this.#connect();
    this.#connections.set(connection, 0);
    return connection;
  }
}
