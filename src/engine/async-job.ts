import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, TsibleError, UnreachableError } from '../errors/errors.ts';
import { newJob, writeJob } from '../host/jobs.ts';
import type { FoundModule } from '../plugins/registry.ts';
import type { Job } from '../sdk/module.ts';
import { str } from '../values/text.ts';
import { type Dict, dict } from '../values/value.ts';
import { censor, isSet } from './execution.ts';
import { callModule, findModule } from './module-call.ts';
import { type Attempt, ModuleTask } from './task-context.ts';
import { withTimeLimit } from './time-limit.ts';

const FIRST_POLL_MS = 20;

/** A module that works from the controller goes on there, on a shell of its own, and leaves its result on the host. */
async function startOnController(found: FoundModule, attempt: Attempt, given: Dict, job: Job): Promise<Dict> {
  const aside = { ...attempt, aside: `job ${job.id}`, signal: attempt.run.signal, execution: { ...attempt.execution } };
  const { host } = new ModuleTask(aside, given);
  await writeJob(host, job, undefined);
  const work = withTimeLimit(aside, job.timeout, (limited) => callModule(found, new ModuleTask(limited, given)))
    .catch((error: unknown) => dict({ failed: true, msg: messageOf(error) }))
    .then((result) => writeJob(host, job, result))
    .catch((error: unknown) =>
      attempt.run.project.reporter.warn({ message: `The result of async job ${job.id} was lost: ${messageOf(error)}` }),
    );
  attempt.run.background.push(work);
  return dict({ started: true, finished: false, ansible_job_id: job.id, results_file: job.file, changed: true, failed: false });
}

/** Looks early and often, since most jobs end long before `poll` seconds are up, but reports at Ansible's pace. */
async function awaitJob(attempt: Attempt, job: Job, poll: number): Promise<Dict> {
  const { run, view, info, execution, signal } = attempt;
  const status = (mode: string): Promise<Dict> =>
    callModule(findModule(view, 'ansible.builtin.async_status'), new ModuleTask(attempt, dict({ jid: job.id, mode })));
  const report = (state: 'poll' | 'ok' | 'failed', result: Dict): Dict => {
    run.project.reporter.emit({
      type: 'async',
      state,
      task: info,
      host: view.scope.hostname!,
      jobId: job.id,
      result: execution.noLog ? censor(result) : result,
    });
    return result;
  };
  const started = Date.now();
  let last: Dict = new Map();
  for (let [pause, polls] = [FIRST_POLL_MS, 0]; polls * poll < job.timeout; pause = Math.min(pause * 1.5, poll * 1000)) {
    const due = started + (polls + 1) * poll * 1000;
    await sleep(Math.max(0, Math.min(pause, due - Date.now())), undefined, { signal });
    try {
      last = await status('status');
    } catch (error) {
      // The job may be one that restarts the network.
      if (!(error instanceof UnreachableError) || (polls + 1) * poll >= job.timeout) throw error;
    }
    if (isSet(last, 'finished') || isSet(last, 'failed')) {
      await status('cleanup');
      return report(isSet(last, 'failed') ? 'failed' : 'ok', last);
    }
    if (Date.now() >= due && ++polls) report('poll', last);
  }
  return report(
    'failed',
    dict({ failed: true, msg: `async task did not complete within the requested time - ${job.timeout}s`, async_result: last }),
  );
}

/** Runs a task with `async`: starts it as a job and, unless `poll` is 0, waits for it. */
export async function runAsJob(found: FoundModule, attempt: Attempt, given: Dict, timeout: number): Promise<Dict> {
  const {
    view,
    target,
    run: {
      project: { config },
    },
  } = attempt;
  if (found.module.onController) throw new TsibleError(`This action (${attempt.info.action}) does not support async.`);
  const directory = str(
    target.variable('ansible_async_dir') ?? config.option('defaults', 'async_dir', 'ANSIBLE_ASYNC_DIR') ?? '~/.ansible_async',
  );
  const job = await newJob(new ModuleTask(attempt, given).host, directory, timeout);
  const started = await (found.module.detaches
    ? callModule(found, new ModuleTask({ ...attempt, job }, given))
    : startOnController(found, attempt, given, job));
  const poll = view.keywords.number('poll') ?? config.get('DEFAULT_POLL_INTERVAL');
  return poll > 0 && started.has('ansible_job_id') && !isSet(started, 'failed') ? awaitJob(attempt, job, poll) : started;
}
