import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Config } from '../config/config.ts';
import { messageOf, TsibleError } from '../errors/errors.ts';

export const KEY_HELP = 'TSIBLE_JOURNAL_KEY_FILE names the key with which journals are written and read.';
const SHORTEST_KEY = 32;

export function keyFileOf({ env, cwd }: Config): string {
  const state = env['XDG_STATE_HOME'] || join(env['HOME'] || homedir(), '.local/state');
  return resolve(cwd, env['TSIBLE_JOURNAL_KEY_FILE'] || join(state, 'tsible/journal.key'));
}

/** Two first runs at once must end up with the same key, and neither may read half of it. */
function createKey(path: string): void {
  const draft = `${path}.${randomBytes(6).toString('hex')}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600 });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
}

/** The user's key. It is kept apart from the journals, so that one which is shared or committed tells nothing. */
export function readKey(path: string, { create }: { create: boolean }): string {
  let key: string;
  try {
    if (create && !existsSync(path)) createKey(path);
    key = readFileSync(path, 'utf8').trim();
  } catch (error) {
    throw new TsibleError(`The key for journals cannot be ${create ? 'made or read' : 'read'}: ${messageOf(error)}`, { help: KEY_HELP });
  }
  if (key.length < SHORTEST_KEY)
    throw new TsibleError(`The key for journals, ${path}, has fewer than ${SHORTEST_KEY} characters.`, { help: KEY_HELP });
  return key;
}
