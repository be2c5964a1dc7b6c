import { DescriptorBudget } from './descriptor-budget.ts';
import { Link } from './link.ts';
import { OutputAllowance } from './session/call.ts';
import type { Shell } from './shell.ts';
import { TaskShell } from './task-shell.ts';
import { localTransport } from './transports/local.ts';

export interface LocalShellOptions {
  /** The POSIX shell to run. */
  readonly executable?: string;
  readonly environment?: Record<string, string>;
  readonly signal?: AbortSignal;
}

/** A shell on this machine, outside any run. */
export function openLocalShell(options: LocalShellOptions = {}): { shell: Shell; close(this: void): Promise<void> } {
  const { executable = '/bin/sh', environment = {}, signal } = options;
  const link = new Link(() => localTransport(process.cwd(), process.env), new DescriptorBudget(), new OutputAllowance());
  const pool = link.pool('', () => ({ executable, become: undefined, timeout: 60 }));
  const user = { name: 'localhost', owner: 'localhost', environment: () => environment, signal };
  const shell = new TaskShell(user, () => ({ connection: 'local', target: 'local', pool }));
  return { shell, close: () => link.retire() };
}
