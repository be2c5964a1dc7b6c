import { randomUUID } from 'node:crypto';
import type { Host } from 'tsible/sdk';

/** A new name in the shell's private folder. */
export async function scratchPath(host: Host, suffix = ''): Promise<string> {
  return `${await host.temporaryDirectory()}/${randomUUID()}${suffix}`;
}
