import { type ExecResult, fail, type Host, type Job, quote, writeJob } from 'tsible/sdk';

export interface Detached {
  /** Shell text that readies the surroundings and leaves the command in `"$@"`. It may exit instead. */
  readonly prepare: string;
  readonly words: readonly string[];
  readonly stdin: string | undefined;
  readonly cmd: string | readonly string[];
  readonly strip: boolean;
}

const CONTROL_ESCAPES = Array.from({ length: 31 }, (_, index) => index + 1)
  .filter((code) => code !== 10)
  .map((code) => `s/${String.fromCharCode(code)}/\\\\u${code.toString(16).padStart(4, '0')}/g`);
/** A sed script that turns lines into the inside of a JSON string, once their line breaks are removed. */
const TO_JSON = ['s/[\\\\"]/\\\\&/g', ...CONTROL_ESCAPES, '$!s/$/\\\\n/'].join('\n');

/**
 * Runs the command and writes its result, with nobody connected. It leads a process group, which the time-out ends.
 * Its arguments are the status file, the time limit and the command; `$file.work` holds the rest.
 */
const SUPERVISOR = `file=$1 limit=$2 work=$1.work; shift 2
publish() { (umask 077; cat >"$work/$1") && mv -f "$work/$1" "$file"; rm -rf "$work"; }
text() {
  if [ -e "$work/strip" ]; then printf '%s\\n' "$(tr -d '\\000' <"$1")" | sed '$s/\r*$//'; else tr -d '\\000' <"$1"; echo; fi |
    sed ${quote(TO_JSON)} | tr -d '\\n'
}
(
  trap 'kill $!; exit' TERM
  sleep "$limit" & wait $!
  trap '' TERM
  echo "{\\"msg\\": \\"Timeout exceeded\\", \\"failed\\": true, \\"child_pid\\": $$}" | publish late
  kill -s KILL -- -$$
) & watchdog=$!
start=$(date +%s.%N)
(exec "$@") <"$work/in" >>"$work/out" 2>>"$work/err"
rc=$? end=$(date +%s.%N)
kill $watchdog
export LC_ALL=C
{
  cat "$work/head"
  [ $rc = 0 ] && printf '"msg": ""' || printf '"failed": true, "msg": "non-zero return code"'
  printf ', "rc": %s, "start": "%s", "end": "%s", "stdout": "' $rc "$start" "$end"
  text "$work/out"; printf '", "stderr": "'; text "$work/err"; printf '"}'
} | publish result`;

const START = `mkdir -m 700 "$_ts_job.work" && cat >"$_ts_job.work/in" && printf %s "$_ts_head" >"$_ts_job.work/head" || exit
[ -z "$_ts_strip" ] || : >"$_ts_job.work/strip"
set -- sh -c ${quote(SUPERVISOR)} sh "$_ts_job" "$_ts_limit" "$@"
if command -v setsid >/dev/null; then set -- setsid "$@"; else set -m; fi
"$@" </dev/null >/dev/null 2>&1 &`;

/** Ansible looks at a job every five seconds, and only from the tenth, so a job that runs a little over still finishes. */
function graceLimit(timeout: number): number {
  return 5 + Math.ceil(timeout / 5) * 5;
}

/** Starts a command as a job that outlives the connection. What `prepare` printed comes back. */
export async function detach(host: Host, job: Job, { prepare, words, stdin, cmd, strip }: Detached): Promise<ExecResult> {
  const settings = '_ts_job=$1 _ts_limit=$2 _ts_head=$3 _ts_strip=$4; shift 4; case $_ts_job in /*) ;; *) _ts_job=$PWD/$_ts_job;; esac';
  const head = `{"changed": true, "cmd": ${JSON.stringify(cmd)}, `;
  const [, reply] = await Promise.all([
    writeJob(host, job, undefined),
    host.script(`${settings}\n${prepare}${START}`, [job.file, String(graceLimit(job.timeout)), head, strip ? 'yes' : '', ...words], {
      stdin,
    }),
  ]);
  if (reply.rc !== 0 && !reply.stdout) fail(`Could not start the job: ${reply.stderr.trim()}`);
  return reply;
}
