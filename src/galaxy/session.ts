import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../config/config.ts';
import { harmless, writeAll } from '../output/terminal.ts';

/** The flags of a `tsible-galaxy` command. */
export interface Flags {
  readonly server?: string;
  readonly token?: string;
  readonly ignoreCerts?: boolean;
  readonly timeout?: number;
  readonly force?: boolean;
  readonly forceWithDeps?: boolean;
  readonly deps?: boolean;
  readonly ignoreErrors?: boolean;
  readonly keepScmMeta?: boolean;
  readonly pre?: boolean;
  readonly upgrade?: boolean;
  readonly offline?: boolean;
  readonly rolesPath?: string[];
  readonly collectionsPath?: string[];
  readonly roleFile?: string;
  readonly requirementsFile?: string;
  readonly initPath?: string;
  readonly format?: string;
}

/** The text without the credentials that addresses may hold. */
export function withoutCredentials(text: string): string {
  return text.replace(/(:\/\/)[^/\s@]+@/g, '$1********@');
}

/** What one command works with. */
export class Session {
  readonly config: Config;
  readonly flags: Flags;
  #scratch: string | undefined;

  constructor(config: Config, flags: Flags) {
    this.config = config;
    this.flags = flags;
  }

  say(line: string): void {
    writeAll('stdout', `${harmless(withoutCredentials(line))}\n`);
  }

  warn(line: string): void {
    writeAll('stderr', `[WARNING]: ${harmless(withoutCredentials(line))}\n`);
  }

  /** A new private folder that lasts until `close`. */
  folder(): string {
    this.#scratch ??= mkdtempSync(join(tmpdir(), 'tsible-galaxy-'));
    return mkdtempSync(join(this.#scratch, 'part-'));
  }

  close(): void {
    if (this.#scratch) rmSync(this.#scratch, { recursive: true, force: true });
  }
}
