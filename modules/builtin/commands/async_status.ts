import { DEFAULT_JOB_DIRECTORY, defineModule, type Dict, exact, fail, isDict, parseJson, str, unchanged } from 'tsible/sdk';
import { timing } from './clock.ts';

function parseStatus(text: string): Dict | undefined {
  try {
    const status = parseJson(text);
    return isDict(status) ? status : undefined;
  } catch {
    return undefined;
  }
}

/** A detached command records seconds since 1970, which a shell can get on any system. */
function readableTimes(status: Dict): object {
  const [start, end] = [status.get('start'), status.get('end')].map((time) =>
    typeof time === 'string' && /^\d+\./.test(time) ? Math.round(Number.parseFloat(time) * 1e6) : undefined,
  );
  return start === undefined || end === undefined ? {} : timing(start, end);
}

export default defineModule({
  name: 'async_status',
  summary: 'Get the status of a task that was started with `async`.',
  options: {
    jid: { type: 'string', description: 'The `ansible_job_id` that the task gave.' },
    mode: { type: 'string', enum: ['status', 'cleanup'], default: 'status', description: '`cleanup` removes the status file.' },
  },
  required: ['jid'],
  returns: {
    ansible_job_id: "The job's id.",
    started: 'Whether the job has started.',
    finished: 'Whether it has ended. If so, its own result is here too.',
    results_file: 'The status file on the host.',
    erased: 'The status file that `cleanup` removed.',
  },
  examples: '- async_status:\n    jid: "{{ upgrade.ansible_job_id }}"\n  register: job\n  until: job is finished\n  retries: 60',
  acts: true,

  async plan({ args, host, task }) {
    const named = task.variable('ansible_async_dir') ?? task.setting('ASYNC_DIR');
    const directory = await host.expandPath(typeof named === 'string' ? named : DEFAULT_JOB_DIRECTORY);
    const file = `${directory.replace(/\/+$/, '')}/${args.jid}`;
    const cleanup = args.mode === 'cleanup';
    const base = {
      started: !cleanup,
      finished: false,
      stdout: '',
      stderr: '',
      ansible_job_id: args.jid,
      [cleanup ? 'erased' : 'results_file']: file,
    };
    const text = /^\.*$|\//.test(args.jid) ? undefined : (await host.read(file))?.toString();
    if (text === undefined) fail('could not find job', { ...base, started: true, finished: true });
    if (cleanup) await host.remove(file);
    if (cleanup || text === '') return unchanged(base);

    const status = parseStatus(text) ?? fail(`Could not parse job output: ${text}`, { ...base, finished: true });
    const own = Object.fromEntries([...status].map(([key, value]) => [str(key), typeof value === 'object' ? exact(value) : value]));
    const finished = !status.has('started') || Boolean(status.get('finished'));
    return unchanged({ ...base, ...own, ...readableTimes(status), started: true, finished });
  },
});
