import { TaskFailure } from '../../sdk/plan.ts';
import type { PathPermissions } from '../host.ts';
import type { ExecResult, Shell } from '../shell.ts';
import { groupBy, Script } from './script.ts';

/** The task's failure for a script that changes files, in the tool's own words. */
export function failure(action: string, { rc, stderr }: ExecResult): TaskFailure {
  const unknown = /^chown: (?:invalid|unknown) (user|group):? '?([^'\n]*)/m.exec(stderr);
  if (unknown?.[1] === 'user') return new TaskFailure(`chown failed: failed to look up user ${unknown[2]!.split(':')[0]}`);
  if (unknown) return new TaskFailure(`chgrp failed: failed to look up group ${unknown[2]!.split(':').at(-1)}`);
  return new TaskFailure(`${action}: ${stderr.replace(/^.*\beval: (line \d+: )?/gm, '').trim() || `status ${rc}`}`);
}

function ownership({ owner, group }: PathPermissions): string {
  if (owner === '' || owner?.includes(':')) throw new TaskFailure(`chown failed: failed to look up user ${owner}`);
  if (group === '' || group?.includes(':')) throw new TaskFailure(`chgrp failed: failed to look up group ${group}`);
  return (owner ?? '') + (group === undefined ? '' : `:${group}`);
}

/** One `chown` for each owner and one `chmod` for each mode, in that order because `chown` clears the set-ID bits. */
export function addPermissions(script: Script, entries: readonly PathPermissions[]): void {
  for (const [who, alike] of groupBy(entries, ownership)) {
    if (who)
      script.each(
        `chown -h -- ${script.word(who)}`,
        alike.map(({ path }) => path),
      );
  }
  for (const [mode, alike] of groupBy(entries, (entry) => entry.mode)) {
    // With fewer than five digits, GNU chmod leaves a folder's set-ID bits on.
    if (mode !== undefined)
      script.each(
        `chmod ${mode.toString(8).padStart(5, '0')}`,
        alike.map(({ path }) => path),
      );
  }
}

export async function setPermissions(shell: Shell, entries: readonly PathPermissions[]): Promise<void> {
  if (!entries.length) return;
  const script = new Script();
  addPermissions(script, entries);
  const reply = await script.run(shell);
  if (reply.rc) throw failure('Could not set the owner or mode', reply);
}

export async function makeDirectories(shell: Shell, entries: readonly PathPermissions[]): Promise<void> {
  if (!entries.length) return;
  const script = new Script();
  script.each(
    'mkdir -p',
    entries.map(({ path }) => path),
  );
  addPermissions(script, entries);
  const reply = await script.run(shell);
  if (reply.rc) throw failure(`There was an issue creating ${entries.at(-1)!.path} as requested`, reply);
}
