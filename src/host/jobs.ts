import { randomInt } from 'node:crypto';
import type { Job } from '../sdk/module.ts';
import { TaskFailure } from '../sdk/plan.ts';
import { formatJson } from '../values/json.ts';
import { type Dict, dict } from '../values/value.ts';
import type { Host } from './host.ts';

export const DEFAULT_JOB_DIRECTORY = '~/.ansible_async';

/** Names a job. Nothing is written yet. */
export async function newJob(host: Host, directory: string, timeout: number): Promise<Job> {
  const id = `j${randomInt(1e11, 1e12)}.${randomInt(1e3, 1e6)}`;
  return { id, file: `${(await host.expandPath(directory)).replace(/\/+$/, '')}/${id}`, timeout };
}

/** A result may hold secrets, so only the job's user can read it. */
const WRITE = `[ -d "\${1%/*}" ] || mkdir -p "\${1%/*}" || exit
umask 077; cat >"$1.tmp" && exec mv -f "$1.tmp" "$1"`;

/** Writes a job's status file: its result, or without one, that it has started. */
export async function writeJob(host: Host, job: Job, result: Dict | undefined): Promise<void> {
  const status = result ?? dict({ started: true, finished: false, ansible_job_id: job.id });
  const { rc, stderr } = await host.script(WRITE, [job.file], { stdin: formatJson(status) });
  if (rc !== 0) throw new TaskFailure(`could not create directory: ${job.file.replace(/\/[^/]*$/, '')} - ${stderr.trim()}`);
}

/** The result of the task that starts a job. */
export function startedJob(job: Job): object {
  return { changed: true, failed: false, started: true, finished: false, ansible_job_id: job.id, results_file: job.file };
}
