import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { TsibleError } from 'tsible/sdk';

export interface StoredPassword {
  readonly password: string;
  readonly salt?: string;
  readonly ident?: string;
}

const LOCK_PATIENCE_MS = 7000;

export function readPasswordFile(path: string): StoredPassword | undefined {
  if (!existsSync(path)) return undefined;
  const text = readFileSync(path, 'utf8').trimEnd();
  const [, password = text, salt, ident] = /^(.*) salt=(.*?)(?: ident=(.*))?$/s.exec(text) ?? [];
  return { password, salt, ident };
}

/** The lock has the name that Ansible gives it, so that runs of the two tools wait for each other. */
function takeLock(path: string): string {
  const lock = join(dirname(path), `${createHash('sha1').update(path).digest('hex')}.ansible_lockfile`);
  for (
    const deadline = Date.now() + LOCK_PATIENCE_MS;
    Date.now() < deadline;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20)
  ) {
    try {
      writeFileSync(lock, '', { flag: 'wx' });
      return lock;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
  throw new TsibleError(`The password file ${path} is locked.`, { help: `If nothing else is running, remove ${lock}.` });
}

/** Completes what the file holds. It is replaced in one step, so a reader needs no lock. */
export function updatePasswordFile(path: string, complete: (stored: StoredPassword | undefined) => StoredPassword): StoredPassword {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const lock = takeLock(path);
  const target = existsSync(path) ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  try {
    const entry = complete(readPasswordFile(path));
    const suffix = entry.salt ? ` salt=${entry.salt}${entry.ident ? ` ident=${entry.ident}` : ''}` : '';
    writeFileSync(draft, `${entry.password}${suffix}\n`, { mode: 0o600, flag: 'wx', flush: true });
    renameSync(draft, target);
    return entry;
  } finally {
    for (const leftover of [draft, lock]) rmSync(leftover, { force: true });
  }
}
