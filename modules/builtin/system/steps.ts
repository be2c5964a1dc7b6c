import { type ExecOptions, type ExecResult, fail, type Host, joinWords } from 'tsible/sdk';

/** One part of a change: a command, a command with input, or anything else. */
export type Step = readonly string[] | { readonly argv: readonly string[]; readonly stdin: string } | (() => Promise<unknown>);

const WITH_SBIN = `PATH=$PATH:/sbin:/usr/sbin:/usr/local/sbin
command -v "$1" >/dev/null || { printf 'Failed to find required executable "%s" in paths: %s' "$1" "$PATH" >&2; exit 127; }
exec "$@"`;

/** Runs a program that may be in an `sbin` folder, without a round trip to find it. A missing one fails the task. */
export async function runTool(host: Host, argv: readonly string[], options?: ExecOptions): Promise<ExecResult> {
  const result = await host.script(WITH_SBIN, argv, options);
  if (result.rc === 127 && result.stderr.startsWith('Failed to find required')) fail(result.stderr);
  return result;
}

/** `[flag, value]`, or nothing where there is no value. `true` gives the flag alone. */
export function flag(name: string, value: string | number | boolean | undefined, prefix = ''): string[] {
  return value === undefined || value === false ? [] : value === true ? [name] : [name, `${prefix}${value}`];
}

/** `runTool` for a change, which may leave a daemon behind. It fails the task unless the status is 0. */
export async function mustRun(host: Host, argv: readonly string[], complaint?: (result: ExecResult) => string): Promise<ExecResult> {
  const result = await runTool(host, argv, { isolated: true });
  if (result.rc === 0) return result;
  const { rc, stdout, stderr } = result;
  return complaint ? fail(complaint(result)) : fail(stderr.trimEnd() || stdout.trimEnd(), { cmd: joinWords(argv), rc, stdout, stderr });
}

/** Refuses a name that a tool would take for an option. */
export function checkOperand(what: string, value: string): void {
  if (value === '' || /^-|\n/.test(value)) fail(`${JSON.stringify(value)} is not a valid ${what}.`);
}

export interface Outcome<Seen> {
  readonly output: { stdout: string | undefined; stderr: string | undefined };
  readonly after: Seen;
}

/** Takes the steps until one fails, then looks again. The look shares the last command's round trip. */
export async function takeSteps<Seen>(
  host: Host,
  steps: readonly Step[],
  failure: object,
  look: () => Promise<Seen>,
): Promise<Outcome<Seen>> {
  let [stdout, stderr] = ['', ''];
  let looking: Promise<Seen> | undefined;
  for (const step of steps) {
    if (typeof step === 'function') {
      await step();
      continue;
    }
    const { argv, stdin } = 'argv' in step ? step : { argv: step, stdin: undefined };
    const running = runTool(host, argv, { stdin, isolated: true });
    if (step === steps.at(-1)) looking = look();
    const [result] = await Promise.all([running, looking]);
    if (result.rc !== 0) fail(result.stderr || result.stdout, { rc: result.rc, ...failure });
    stdout += result.stdout;
    stderr += result.stderr;
  }
  return { output: { stdout: stdout || undefined, stderr: stderr || undefined }, after: await (looking ?? look()) };
}
