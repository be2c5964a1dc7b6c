import { setTimeout } from 'node:timers/promises';
import { type ExecResult, fail, type Host, splitWords } from 'tsible/sdk';
import { lines, type Survey } from '../../facts/survey.ts';

export const serviceOptions = {
  state: {
    type: 'string',
    enum: ['reloaded', 'restarted', 'started', 'stopped'],
    description: '`started` and `stopped` act only if they must. `restarted` and `reloaded` always act.',
  },
  enabled: { type: 'boolean', description: 'Whether the service starts at boot.' },
} as const;

export const scriptOptions = {
  pattern: { type: 'string', description: 'Text in the process list that shows the service to be running, in place of asking its script.' },
  arguments: { type: 'string', aliases: ['args'], description: 'More arguments for the init script.' },
} as const;

export type State = (typeof serviceOptions.state.enum)[number];
export type Action = 'start' | 'stop' | 'restart' | 'reload';

/** A service that is not running cannot be restarted or reloaded, so it is started. */
export function actionFor(state: State | undefined, running: boolean): Action | undefined {
  if (state === undefined) return undefined;
  if (!running) return state === 'stopped' ? undefined : 'start';
  return ({ started: undefined, stopped: 'stop', restarted: 'restart', reloaded: 'reload' } as const)[state];
}

export const settledState = (state: State | undefined) => state && (state === 'stopped' ? state : 'started');

export function failMissing(name: string, where = 'host'): never {
  fail(`Could not find the requested service ${name}: ${where}`);
}

/** For a survey whose `$1` is the service: its init script, and its links in the runlevel folders. */
export const INIT_SCRIPT = `case $1 in /*) script=$1 ;; *) script=/etc/init.d/$1; esac
[ -f "$script" ] && { part script; printf %s "$script"; }
part levels; for f in /etc/rc?.d/[SK]??"$1" /etc/init.d/rc?.d/[SK]??"$1"; do [ -e "$f" ] && printf '%s\\n' "$f"; done`;

/** The runlevels in which the service is started (`S`) or killed (`K`). */
export function levelsOf(seen: Survey, kind: 'S' | 'K'): string[] {
  return lines(seen.output('levels')).flatMap((link) => new RegExp(`/rc(.)\\.d/${kind}`).exec(link)?.[1] ?? []);
}

/** For a survey whose `$2` is the pattern, if any. BusyBox's ps takes no options. */
export const PROCESSES = '[ "$2" ] && { need ps; part processes; ps auxww || ps; }';

/** Init scripts often exit with 0 whatever the state, so a one-line answer counts for more than that. */
export function isRunning(seen: Survey, name: string, pattern: string | undefined): boolean {
  if (pattern) return lines(seen.output('processes')).some((line) => line.includes(pattern) && !line.includes('pattern='));
  const answer = lines(seen.output('state'));
  if (name === 'iptables' && answer.some((line) => line.includes('ACCEPT'))) return true;
  if (seen.status('state') !== 0) return false;
  const said = answer.length === 1 ? answer.join().toLowerCase().replaceAll(name.toLowerCase(), '') : '';
  return !/stop|dead|inactive|not (run|start)|could not access pid file/.test(said);
}

/** In a session of its own, so that what it starts outlives the connection. */
const DETACHED = 'PATH=$PATH:/sbin:/usr/sbin:/usr/local/sbin; $(command -v setsid) "$@"; exit $?';

/** Runs `COMMAND... ACTION ARGUMENTS`. */
export function control(host: Host, command: readonly string[], action: string, extra: string | undefined): Promise<ExecResult> {
  return host.script(DETACHED, [...command, action, ...splitWords(extra ?? '')], { isolated: true });
}

export async function pause(seconds: number | undefined, signal: AbortSignal): Promise<void> {
  if (seconds) await setTimeout(seconds * 1000, undefined, { signal });
}

/** The commands that add an init script to the runlevels, or take it out. */
export function enablingCommands(seen: Survey, name: string, enabled: boolean, levels: readonly string[] = []): string[][] {
  if (seen.has('update-rc.d')) {
    const toggle = ['update-rc.d', name, enabled ? 'enable' : 'disable', ...levels];
    return enabled && !seen.output('levels') ? [['update-rc.d', name, 'defaults'], toggle] : [toggle];
  }
  if (seen.has('chkconfig'))
    return [['chkconfig', ...(levels.length > 0 ? ['--level', levels.join('')] : []), name, enabled ? 'on' : 'off']];
  if (seen.has('insserv')) return [['insserv', ...(enabled ? [] : ['-r']), name]];
  return fail(`Cannot change whether ${name} starts at boot: the host has none of update-rc.d, chkconfig and insserv.`);
}

export const INIT_PROGRAMS = ['service', 'update-rc.d', 'chkconfig', 'insserv'];
