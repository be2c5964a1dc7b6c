import { setTimeout as sleep } from 'node:timers/promises';
import { fail, type Host, type TaskContext } from 'tsible/sdk';
import { found } from '../family/output.ts';
import { APT_ENVIRONMENT } from './database.ts';

export interface RefreshSettings {
  readonly update_cache_retries: number;
  readonly update_cache_retry_max_delay: number;
  readonly lock_timeout?: number;
}

/** Runs `apt-get update` until it works, and gives a warning for each try that did not. */
export async function refreshLists(host: Host, task: TaskContext, settings: RefreshSettings): Promise<string[]> {
  const { update_cache_retries: tries, update_cache_retry_max_delay: longest, lock_timeout: patience = 60 } = settings;
  const deadline = Date.now() + patience * 1000;
  const warnings: string[] = [];
  let reason = 'unknown reason';
  while (warnings.length < tries) {
    const { rc, stderr } = found('apt-get', await host.exec(['apt-get', '-q', 'update'], { env: APT_ENVIRONMENT }));
    // A server that cannot be reached is only a warning to apt-get, but fails the task in Ansible.
    if (rc === 0 && !stderr.includes('Some index files failed to download')) return warnings;
    reason = stderr.trim().replaceAll('\n', ', ');
    const locked = /Could not get lock|Could not open lock/.test(stderr);
    if (locked && (Date.now() >= deadline || stderr.includes('Permission denied'))) {
      fail(`Failed to lock apt for exclusive operation: ${reason}`);
    }
    if (!locked) warnings.push(`Failed to update cache after ${warnings.length + 1} retries due to ${reason}, retrying`);
    const seconds = locked ? 1 : Math.min(2 ** (warnings.length - 1), longest) + Math.random();
    if (warnings.length < tries) await sleep(seconds * 1000, undefined, { signal: task.signal });
  }
  return fail(`Failed to update apt cache after ${tries} retries: ${reason}`, { warnings });
}
