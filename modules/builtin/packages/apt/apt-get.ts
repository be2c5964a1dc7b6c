import { type ExecResult, fail } from 'tsible/sdk';
import { found, streamsOf } from '../family/output.ts';
import type { Outcome } from '../family/step.ts';
import { APT_ENVIRONMENT } from './database.ts';
import { awaitNewServices } from './new-services.ts';
import type { AptContext } from './options.ts';

// One script holds the swap and its undoing, so that a lost connection cannot leave the stand-in behind.
const UNDER_POLICY = `policy=/usr/sbin/policy-rc.d kept=/usr/sbin/policy-rc.d.tsible-$$
if [ -e $policy ] || [ -L $policy ]; then mv $policy $kept || exit; fi
trap 'rm -f $policy; if [ -e $kept ] || [ -L $kept ]; then mv $kept $policy; fi' EXIT
trap 'exit 1' HUP INT TERM PIPE
printf '#!/bin/sh\\nexit %d\\n' "$1" >$policy && chmod 755 $policy || exit
shift
"$@"`;

const NOTHING_DONE = /^0 (packages )?upgraded, 0 newly installed, 0 to remove/m;

/** The flags whose condition holds. */
export function flags(conditions: Readonly<Record<string, boolean | undefined>>): string[] {
  return Object.keys(conditions).filter((flag) => conditions[flag]);
}

export async function runUnderPolicy({ args, host, task }: AptContext, argv: readonly string[]): Promise<ExecResult> {
  const options = { env: APT_ENVIRONMENT };
  const direct = args.policy_rc_d === undefined || task.checkMode;
  const running = direct
    ? host.exec(argv, options)
    : host.exec(['sh', '-c', UNDER_POLICY, 'sh', String(args.policy_rc_d), ...argv], options);
  const ran = found(argv[0] ?? '', await running);
  await awaitNewServices(host, ran.stdout + ran.stderr);
  return ran;
}

/** The part of apt's output that says what it is going to do. */
export function summaryOf(output: string): { prepared: string } {
  const lines = output.replace(/\r?\n$/, '').split(/\r\n|\r|\n/);
  const start = Math.max(lines.indexOf('Resolving dependencies...'), lines.indexOf('Reading state information...')) + 1;
  const end = lines.findIndex((line) => /^\d+ (packages )?upgraded/.test(line));
  return { prepared: lines.slice(start, end < 0 ? undefined : end + 1).join('\n') };
}

export interface Transaction extends Outcome {
  readonly stdout: string;
  readonly stderr: string;
  readonly diff: { prepared?: string };
}

/** Runs apt-get or aptitude, which in check mode only rehearse. `label` names the command in a failure. */
async function transact(context: AptContext, words: readonly string[], label?: string, program = 'apt-get'): Promise<Transaction> {
  const { args, task } = context;
  const settings = [
    ...args.dpkg_options.split(',').map((option) => `Dpkg::Options::=--${option}`),
    `DPkg::Lock::Timeout=${args.lock_timeout}`,
  ];
  const force = program === 'apt-get' ? '--force-yes' : '--allow-untrusted';
  const argv = [
    program,
    '-y',
    ...settings.flatMap((setting) => ['-o', setting]),
    ...flags({ [force]: args.force, '--simulate': task.checkMode }),
    ...words,
  ];
  const ran = await runUnderPolicy(context, argv);
  if (ran.rc !== 0) fail(`'${label ?? argv.join(' ')}' failed: ${ran.stderr}`, streamsOf(ran));
  return { changed: true, stdout: ran.stdout, stderr: ran.stderr, diff: task.diffMode ? summaryOf(ran.stdout) : {} };
}

function sourceFlags({ args }: AptContext): string[] {
  return [
    ...(args.default_release ? ['-t', args.default_release] : []),
    ...flags({ '--allow-unauthenticated': args.allow_unauthenticated }),
  ];
}

export async function install(context: AptContext, targets: readonly string[]): Promise<Transaction> {
  const { args } = context;
  const building = args.state === 'build-dep';
  const done = await transact(context, [
    ...flags({
      '--only-upgrade': args.only_upgrade,
      '--fix-broken': args.state === 'fixed',
      '--auto-remove': args.autoremove && !building,
      '--no-remove': args.fail_on_autoremove,
      '--allow-downgrades': args.allow_downgrade,
      '--allow-change-held-packages': args.allow_change_held_packages,
    }),
    ...sourceFlags(context),
    ...(args.install_recommends === undefined ? [] : ['-o', `APT::Install-Recommends=${args.install_recommends ? 'yes' : 'no'}`]),
    building ? 'build-dep' : 'install',
    ...targets,
  ]);
  return { ...done, changed: !building || !NOTHING_DONE.test(done.stdout) };
}

export function remove(context: AptContext, targets: readonly string[]): Promise<Transaction> {
  const { purge, autoremove, allow_change_held_packages: held } = context.args;
  const chosen = flags({ '--purge': purge, '--auto-remove': autoremove, '--allow-change-held-packages': held });
  return transact(context, ['-q', ...chosen, 'remove', ...targets], `apt-get remove ${targets.map((target) => `'${target}'`).join(' ')}`);
}

export async function tidy(context: AptContext, operation: 'autoclean' | 'autoremove'): Promise<Outcome> {
  const done = await transact(context, [...flags({ '--purge': context.args.purge }), operation], `apt-get ${operation}`);
  return { ...done, changed: done.stdout.includes(operation === 'autoclean' ? 'Del ' : 'The following packages will be REMOVED') };
}

export async function upgradeAll(context: AptContext, mode: string): Promise<Outcome> {
  const { args, host } = context;
  const aptitude = mode !== 'dist' && !args.force_apt_get && (await host.which('aptitude')) !== undefined;
  const whole = mode === 'dist' || mode === 'full';
  const guards = flags({ '--no-remove': args.fail_on_autoremove, '--allow-downgrades': args.allow_downgrade });
  const words = aptitude
    ? [whole ? 'full-upgrade' : 'safe-upgrade']
    : [...guards, ...(whole ? ['dist-upgrade'] : ['upgrade', '--with-new-pkgs']), ...flags({ '--auto-remove': args.autoremove })];
  const { diff, ...done } = await transact(context, [...sourceFlags(context), ...words], undefined, aptitude ? 'aptitude' : 'apt-get');
  const changed = !NOTHING_DONE.test(done.stdout);
  const warnings = aptitude && guards.length > 0 ? [`aptitude has no ${guards.join(' or ')}; set force_apt_get to use it.`] : undefined;
  return { ...done, changed, msg: done.stdout, diff: changed ? diff : undefined, warnings };
}

export async function clean({ host, task }: AptContext): Promise<Outcome> {
  const { stdout, stderr } = task.checkMode ? { stdout: '', stderr: '' } : await host.run(['apt-get', 'clean'], { env: APT_ENVIRONMENT });
  if (stderr) fail(`apt-get clean failed: ${stderr}`, { stdout, rc: 0 });
  return { changed: true, msg: stdout, stdout, stderr, diff: task.diffMode ? summaryOf(stdout) : {} };
}

export async function mark({ host, task }: AptContext, how: 'manual' | 'auto', names: readonly string[]): Promise<void> {
  if (names.length > 0 && !task.checkMode) await host.run(['apt-mark', how, ...names], { env: APT_ENVIRONMENT });
}
