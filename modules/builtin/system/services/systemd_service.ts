import { type Arguments, change, defineModule, fail, type Host, unchanged } from 'tsible/sdk';
import { survey, type Survey } from '../../facts/survey.ts';
import { checkOperand, flag, mustRun } from '../steps.ts';
import { warned } from '../warnings.ts';
import { actionFor, failMissing, INIT_SCRIPT, levelsOf, serviceOptions, settledState } from './lifecycle.ts';

const options = {
  name: { type: 'string', aliases: ['service', 'unit'], description: 'The unit. Without a suffix it is a `.service`.' },
  ...serviceOptions,
  masked: { type: 'boolean', description: 'Whether the unit is barred from starting at all.' },
  force: { type: 'boolean', description: 'Replace links that are in the way.' },
  daemon_reload: { type: 'boolean', default: false, aliases: ['daemon-reload'], description: 'Have systemd read its unit files first.' },
  daemon_reexec: { type: 'boolean', default: false, aliases: ['daemon-reexec'], description: 'Have systemd run itself anew first.' },
  scope: {
    type: 'string',
    enum: ['system', 'user', 'global'],
    default: 'system',
    description: "The system's units, this user's, or every user's.",
  },
  no_block: { type: 'boolean', default: false, description: 'Queue the job without waiting for it.' },
} as const;

type Args = Arguments<typeof options>;

const RUNTIME = '[ "$XDG_RUNTIME_DIR" ] || export XDG_RUNTIME_DIR=/run/user/$uid';
const OFFLINE = '[ "$SYSTEMD_OFFLINE" = 1 ] || [ "$debian_chroot" ] || { [ -e /proc/1/root/. ] && ! [ / -ef /proc/1/root/. ]; }';

/** The two questions are the slow part, so a pipe has them asked side by side. */
const LOOK = `need systemctl; scope=$2 wants=$3 uid=$4; ${RUNTIME}
${INIT_SCRIPT}
{ ${OFFLINE}; } && part offline
enablement() { ask enabled systemctl $scope is-enabled "$1" -l; }
show() {
  shown=$(systemctl $scope show "$1"); part show; printf %s "$shown"
  case $shown in *LoadState=*) ;; *)
    ask files systemctl $scope list-unit-files "$1"; ask bus systemctl $scope show -p Version
    [ "$wants" ] || enablement "$1"
  esac
}
if [ "$wants" ]; then enablement "$1" | { show "$1" </dev/null; cat; }; else show "$1"; fi`;

const scopeFlags = ({ scope }: Args) => (scope === 'system' ? [] : [`--${scope}`]);

/** A property is one line, but for the `{ ... }` of a command that holds line breaks. */
export function parseProperties(text: string): Record<string, string> {
  const found = text.matchAll(/^(Exec\w*)=(\s*\{[^]*?\})[ \t]*$|^(\w+)=(.*)$/gm);
  return Object.fromEntries(Array.from(found, (match) => [match[1] ?? match[3] ?? '', (match[2] ?? match[4] ?? '').trim()]));
}

/** The last line, since systemctl first explains when it hands an init script to another tool. */
const enablement = (seen: Survey) => seen.output('enabled')?.split('\n').at(-1) ?? '';

function isEnabled(seen: Survey, { scope }: Args): boolean {
  if (seen.status('enabled') === 0) return !['enabled-runtime', 'indirect', 'alias'].includes(enablement(seen));
  return scope === 'system' && seen.parts.has('script') && enablement(seen) !== 'disabled' && levelsOf(seen, 'S').length > 0;
}

function isLoaded(seen: Survey, name: string, status: Record<string, string>): boolean {
  if (status.LoadState === undefined) {
    if (/^(enabled|linked|masked|static|indirect|disabled|generated|transient)/.test(enablement(seen)) || seen.status('files') === 0)
      return true;
    if (seen.status('bus') > 0) fail(seen.output('bus') ?? '', { cmd: 'systemctl', rc: seen.status('bus') });
    return false;
  }
  if (status.LoadState === 'not-found') return false;
  if (status.LoadState !== 'masked' && status.LoadError) fail(`Error loading unit file '${name}': ${status.LoadError}`);
  return true;
}

interface Decision {
  /** systemctl verbs, in order. */
  readonly verbs: readonly string[];
  readonly result: object;
  readonly found: boolean;
}

async function decide(host: Host, args: Args, uid: number): Promise<Decision> {
  const { name, state, enabled, masked } = args;
  if (!name) return { verbs: [], result: { name: name ?? null, status: {} }, found: false };
  const wants = enabled === undefined && masked === undefined ? '' : 'enabled';
  const seen = await survey(host, [{ script: LOOK }], [name, scopeFlags(args).join(), wants, String(uid)]);
  const status = parseProperties(seen.output('show') ?? '');
  const loaded = isLoaded(seen, name, status);
  const found = loaded || seen.parts.has('script');
  if (!found && (state || enabled !== undefined)) failMissing(name);
  const warnings = found && !loaded ? [`The service (${name}) is actually an init script but the system is managed by systemd`] : [];
  const verbs: string[] = [];
  if (masked !== undefined && masked !== (enablement(seen) === 'masked')) verbs.push(masked ? 'mask' : 'unmask');
  if (enabled !== undefined && enabled !== isEnabled(seen, args)) verbs.push(enabled ? 'enable' : 'disable');
  const active = status.ActiveState;
  if (state && active === undefined) {
    if (!seen.parts.has('offline')) fail('Service is in unknown state', { status });
    warnings.push('The host is a chroot, or systemd is offline, so the state of the service was left as it is.');
  }
  const running = active === 'active' || active === 'activating' || (active === 'deactivating' && state === 'stopped');
  const action = active === undefined ? undefined : actionFor(state, running);
  const result = { name, status, enabled, state: active ? settledState(state) : state, ...warned(warnings) };
  return { verbs: action ? [...verbs, action] : verbs, result, found };
}

function systemctl(args: Args, uid: number, ...rest: string[]): string[] {
  const command = ['systemctl', ...scopeFlags(args), ...flag('--no-block', args.no_block), ...flag('--force', args.force), ...rest];
  return args.scope === 'user' ? ['sh', '-c', `uid=${uid}; ${RUNTIME}; exec "$@"`, 'sh', ...command] : command;
}

async function carryOut(host: Host, args: Args, uid: number, { verbs, result, found }: Decision): Promise<object> {
  const name = args.name ?? '';
  for (const verb of verbs) {
    const masking = verb.endsWith('mask');
    await mustRun(host, systemctl(args, uid, verb, name), ({ stdout, stderr }) => {
      if (masking) return found ? `Failed to ${verb} the service (${name}): ${stderr.trim()}` : failMissing(name);
      return `Unable to ${verb} service ${name}: ${stdout}${stderr}`;
    });
    if (masking && args.enabled !== undefined) {
      // Masking hides whether a unit is enabled, so that is looked at again.
      const rest = await decide(host, { ...args, masked: undefined }, uid);
      return { ...(await carryOut(host, args, uid, rest)), ...result, changed: true };
    }
  }
  return { ...result, changed: verbs.length > 0 };
}

async function refresh(host: Host, args: Args, uid: number, verb: string): Promise<void> {
  const { rc, stderr } = await host.script(`"$@" || { rc=$?; ${OFFLINE} || exit $rc; }`, systemctl(args, uid, verb));
  if (rc === 127) await host.requireProgram('systemctl');
  if (rc !== 0) fail(`failure ${rc} during ${verb}: ${stderr}`);
}

export default defineModule({
  name: 'systemd_service',
  aliases: ['systemd'],
  summary: 'Start, stop, enable or mask a systemd unit.',
  options,
  requiredBy: { state: ['name'], enabled: ['name'], masked: ['name'] },
  returns: { status: "The unit's properties before any change, from `systemctl show`." },
  examples: `- systemd_service:
    name: nginx
    state: restarted
    daemon_reload: true`,

  async plan({ args, host, task }) {
    const glob = /[*?[]/.exec(args.name ?? '')?.[0];
    if (glob) fail(`This module does not currently support using glob patterns, found '${glob}' in service name: ${args.name}`);
    if (args.name) checkOperand('unit name', args.name.replace(/^-\./, 'root.'));
    const uid = args.scope === 'user' ? (await host.identity()).uid : 0;
    const refreshes = [...flag('daemon-reload', args.daemon_reload), ...flag('daemon-reexec', args.daemon_reexec)];
    if (refreshes.length > 0 && !task.checkMode) {
      // What the unit needs can be told only once systemd has read its files, and that alone is no change.
      return change({
        async apply() {
          const [, decision] = await Promise.all([
            Promise.all(refreshes.map((verb) => refresh(host, args, uid, verb))),
            decide(host, args, uid),
          ]);
          return carryOut(host, args, uid, decision);
        },
      });
    }
    const decision = await decide(host, args, uid);
    const { verbs, result } = decision;
    return verbs.length === 0 ? unchanged(result) : change({ result, apply: () => carryOut(host, args, uid, decision) });
  },
});
