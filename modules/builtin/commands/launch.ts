import { randomBytes } from 'node:crypto';
import {
  change,
  dict,
  fromPlain,
  type Host,
  isDict,
  joinWords,
  type Plan,
  startedJob,
  type TaskContext,
  unchanged,
  writeJob,
} from 'tsible/sdk';
import { now, timing } from './clock.ts';
import { detach } from './detach.ts';
import { describeObstacle, findObstacle, folderOperand, guardOptions, type Guards } from './guards.ts';

export const launchOptions = {
  ...guardOptions,
  creates: { ...guardOptions.creates, description: 'Do not run if a path matches this pattern.' },
  removes: { ...guardOptions.removes, description: 'Run only if a path matches this pattern.' },
  stdin: { type: 'string', description: "The command's standard input." },
  stdin_add_newline: { type: 'boolean', default: true, description: 'End `stdin` with a newline.' },
  strip_empty_ends: { type: 'boolean', default: true, description: 'Drop line breaks from the end of the output.' },
  warn: { type: 'boolean', description: 'Has no effect. Roles for Ansible before 2.14 use it to silence advice.' },
} as const;

export const launchReturns = {
  cmd: 'The command.',
  rc: 'Its exit status.',
  stdout: 'Its standard output.',
  stderr: 'Its standard error.',
  start: 'When it started.',
  end: 'When it ended.',
  delta: 'How long it took.',
};

export interface Launch extends Guards {
  /** The command as results show it. */
  readonly cmd: string | readonly string[];
  /** What is really run. It is asked for only if the command does run. */
  argv(): Promise<readonly string[]> | readonly string[];
  readonly stdin: string | undefined;
  readonly stdin_add_newline: boolean;
  readonly strip_empty_ends: boolean;
}

/** Printed in place of any output when the command could not be started. */
const REFUSAL = `tsible-${randomBytes(8).toString('hex')}`;
const ERRNO = { missing: 2, forbidden: 13 };

/**
 * A shell's status 127 could be the program's own, so the program is looked for first.
 * Python, which starts Ansible's commands, leaves `PWD` as it was and turns the C locale into C.UTF-8.
 */
const PREPARE = `refuse() { printf '%s' "${REFUSAL} $1"; exit 1; }
[ -z "$1" ] || { cd -P "$1" 2>/dev/null || refuse chdir; PWD=$OLDPWD; unset OLDPWD; }
shift
case $1 in
  */*) [ -e "$1" ] || refuse ${ERRNO.missing}; [ -f "$1" ] && [ -x "$1" ] || refuse ${ERRNO.forbidden};;
  *) _ts_path=$PATH: _ts_errno=${ERRNO.missing}
    while _ts_file=\${_ts_path%%:*}; _ts_file=\${_ts_file:-.}/$1; ! [ -f "$_ts_file" ] || ! [ -x "$_ts_file" ]; do
      [ ! -e "$_ts_file" ] || _ts_errno=${ERRNO.forbidden}
      _ts_path=\${_ts_path#*:}; [ -n "$_ts_path" ] || refuse $_ts_errno
    done;;
esac
case \${LC_ALL:+set}\${LC_CTYPE:-\${LANG:-C}} in C | POSIX) [ ! -d /usr/lib/locale/C.utf8 ] || export LC_CTYPE=C.UTF-8;; esac
`;
const RUN = `${PREPARE}exec "$@"`;

function trimLineBreaks(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n' || text[end - 1] === '\r') end--;
  return text.slice(0, end);
}

function blank({ cmd }: Launch): object {
  return { changed: false, stdout: '', stderr: '', rc: null, cmd, start: null, end: null, delta: null, msg: '' };
}

function refused(launch: Launch, argv: readonly string[], reason: string): object {
  if (reason === 'chdir') return { ...blank(launch), failed: true, msg: 'Unable to change directory before execution.' };
  return {
    changed: false,
    failed: true,
    rc: Number(reason),
    stdout: '',
    stderr: '',
    msg: 'Error executing command.',
    cmd: joinWords(argv),
  };
}

async function run(launch: Launch, host: Host, task: TaskContext): Promise<object> {
  const argv = await launch.argv();
  const stdin = launch.stdin ? launch.stdin + (launch.stdin_add_newline ? '\n' : '') : undefined;
  const words = [folderOperand(launch.chdir), ...argv];
  const start = now();
  const reply = task.job
    ? await detach(host, task.job, { prepare: PREPARE, words, stdin, cmd: launch.cmd, strip: launch.strip_empty_ends })
    : await host.script(RUN, words, { stdin, live: true });
  if (reply.stdout.startsWith(REFUSAL)) return finished(refused(launch, argv, reply.stdout.slice(REFUSAL.length + 1)), host, task);
  if (task.job) return startedJob(task.job);
  const [stdout, stderr] = [reply.stdout, reply.stderr].map((text) => (launch.strip_empty_ends ? trimLineBreaks(text) : text));
  const outcome = reply.rc === 0 ? {} : { failed: true, msg: 'non-zero return code' };
  return { ...blank(launch), changed: true, stdout, stderr, rc: reply.rc, ...timing(start), ...outcome };
}

/** Under `async`, a result that needed no command goes where the job's would. */
async function finished(result: object, host: Host, { job }: TaskContext): Promise<object> {
  if (!job) return result;
  const status = fromPlain(result);
  await writeJob(host, job, isDict(status) ? status : dict());
  return startedJob(job);
}

/** The plan of `command` and `shell`. */
export async function planLaunch(launch: Launch, host: Host, task: TaskContext): Promise<Plan> {
  const guarded = launch.creates !== undefined || launch.removes !== undefined;
  const obstacle = guarded || (task.checkMode && launch.chdir) ? await findObstacle(host, launch, { patterns: true }) : undefined;
  if (obstacle) {
    const result =
      obstacle === 'chdir'
        ? refused(launch, [], obstacle)
        : {
            ...blank(launch),
            rc: 0,
            msg: `${task.checkMode ? 'Would' : 'Did'} not run command since ${describeObstacle(obstacle, launch, "'")}`,
            stdout: `skipped, since ${describeObstacle(obstacle, launch)}`,
          };
    return unchanged(await finished(result, host, task));
  }
  if (!task.checkMode) return change({ apply: () => run(launch, host, task) });
  const result = { ...blank(launch), rc: 0, msg: 'Command would have run if not in check mode' };
  return unchanged(await finished({ ...result, ...(guarded ? { changed: true } : { skipped: true }) }, host, task));
}
