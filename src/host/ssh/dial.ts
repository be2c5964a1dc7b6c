import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import { openChild } from '../transports/child-channel.ts';
import type { SshFleet } from './fleet.ts';
import type { HostConfig } from './host-config.ts';

/** A byte stream to a host's SSH port. It may still be connecting. */
export interface Line {
  readonly stream: Duplex;
  /** What a proxy had to say. */
  readonly complaint?: () => string;
  close(): void;
}

const FAMILIES: Readonly<Record<string, number>> = { inet: 4, inet6: 6 };

async function throughCommand(command: string, env: NodeJS.ProcessEnv): Promise<Line> {
  // It keeps the operator's terminal, on which it may ask for a password.
  const channel = await openChild([env['SHELL'] ?? '/bin/sh', '-c', `exec ${command}`], { env, detached: false });
  let complaint = '';
  channel.stderr.on('data', (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-2000)));
  const stream = new Duplex({
    read: () => void channel.stdout.resume(),
    write: (chunk: Buffer, _, done) => void channel.stdin.write(chunk, () => done()),
    final: (done) => void channel.stdin.end(done),
  });
  channel.stdout.on('data', (chunk: Buffer) => stream.push(chunk) || channel.stdout.pause());
  void channel.ended.then(() => stream.destroy());
  stream.once('close', () => channel.close());
  return { stream, complaint: () => complaint.trim(), close: () => void stream.destroy() };
}

export async function dial(config: HostConfig, fleet: SshFleet, timeout: number): Promise<Line> {
  const [command, jump] = [config.text('proxycommand'), config.text('proxyjump') && config.word('proxyjump')];
  if (command) return throughCommand(config.expand(command), fleet.context.config.env);
  if (jump) {
    const bastion = await fleet.bastion(config.expand(jump), config.configFile, timeout);
    const stream = await bastion.forward(config.host, config.port, timeout);
    return { stream, close: () => void stream.destroy() };
  }
  const family = FAMILIES[config.word('addressfamily') ?? 'any'];
  // Node gives up on each of a name's addresses after a quarter of a second, which is less than some round trips.
  const tuning = { noDelay: true, autoSelectFamilyAttemptTimeout: (timeout * 1000) / 4 };
  const stream = connect({ host: config.host, port: config.port, family, localAddress: config.word('bindaddress'), ...tuning });
  return { stream, close: () => void stream.destroy() };
}
