import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Config } from '../../../config/config.ts';
import { inspectPath } from '../../../config/paths.ts';

export function digest(key: unknown): string {
  return createHash('sha256').update(JSON.stringify(key)).digest('hex');
}

/** Differs once the file has been written, replaced, made or removed. */
export function stamp(path: string): string {
  const found = inspectPath(path);
  return found ? `${found.ino} ${found.size} ${found.ctimeMs}` : '';
}

function fileFor({ env }: Config, key: unknown): string {
  return join(env['XDG_CACHE_HOME'] || join(env['HOME'] ?? homedir(), '.cache'), 'tsible', `${digest(key)}.json`);
}

/** What is kept here is run, so a file that somebody else could have written is passed over. */
export function recall(config: Config, key: unknown): unknown {
  try {
    const file = fileFor(config, key);
    const { uid, mode } = statSync(file);
    return uid === process.getuid?.() && !(mode & 0o022) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
  } catch {
    return undefined;
  }
}

export function remember(config: Config, key: unknown, value: unknown): void {
  const file = fileFor(config, key);
  const draft = `${file}.${randomUUID()}`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(draft, JSON.stringify(value), { mode: 0o600 });
    renameSync(draft, file);
  } catch {
    // Without a writable home the next run only has the same work to do again.
  }
}
