import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { messageOf, UnreachableError } from '../../errors/errors.ts';
import { joinWords } from '../words.ts';
import type { Channel, ChannelEnd } from './transport.ts';

export const CHILD_DESCRIPTORS = { connection: 0, channel: 3 } as const;

/** How long to wait for the end of a dead child's output, which something it left behind may hold open. */
const LAST_OUTPUT_MS = 200;

/** A channel to a process on the controller. It has its own session by default, so that Ctrl-C reaches tsible alone. */
export async function openChild([program = '', ...args]: readonly string[], options: SpawnOptions = {}): Promise<Channel> {
  const child = spawn(program, args, { detached: true, ...options, stdio: 'pipe' });
  if (child.pid === undefined) {
    const [error]: unknown[] = await once(child, 'error');
    throw new UnreachableError(`Could not run '${program}' on the controller: ${messageOf(error)}`);
  }
  const { stdin, stdout, stderr } = child;
  // A broken pipe shows as the child's end.
  for (const emitter of [child, stdin, stdout, stderr]) emitter.on('error', () => {});
  const ended = new Promise<ChannelEnd>((resolve) => {
    child.once('exit', (rc, signal) => {
      const end = rc === null ? { reason: `'${program}' was ended by ${signal}` } : { rc };
      const timer = setTimeout(resolve, LAST_OUTPUT_MS, end);
      child.once('close', () => {
        clearTimeout(timer);
        resolve(end);
      });
    });
  });
  const close = (): void => {
    for (const stream of [stdin, stdout, stderr]) stream.destroy();
    child.kill();
    child.unref();
  };
  return { stdin, stdout, stderr, ended, close };
}

/** Node cannot make a terminal, so script(1) does. */
export function underTerminal(argv: readonly string[]): string[] {
  if (process.platform !== 'linux') return ['script', '-q', '/dev/null', ...argv];
  return ['env', 'SHELL=/bin/sh', 'script', '-qec', joinWords(argv), '/dev/null'];
}
