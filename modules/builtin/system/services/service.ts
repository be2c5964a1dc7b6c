import { type Arguments, change, defineModule, fail, type ModuleContext, type Plan, str, toPlain, unchanged } from 'tsible/sdk';
import { lines, survey, type Survey, words } from '../../facts/survey.ts';
import { checkOperand, mustRun } from '../steps.ts';
import {
  actionFor,
  control,
  enablingCommands,
  failMissing,
  INIT_PROGRAMS,
  INIT_SCRIPT,
  isRunning,
  levelsOf,
  pause,
  PROCESSES,
  scriptOptions,
  serviceOptions,
  settledState,
} from './lifecycle.ts';

const options = {
  name: { type: 'string', description: 'The service.' },
  ...serviceOptions,
  ...scriptOptions,
  sleep: { type: 'integer', description: 'Seconds to wait between the stop and the start of a restart.' },
  runlevel: { type: 'string', default: 'default', description: 'The OpenRC runlevel that `enabled` is about.' },
  use: { type: 'string', default: 'auto', description: "The module that does the work; by default the one for the host's init system." },
} as const;

type Context = ModuleContext<Arguments<typeof options>>;

/** Init systems that have a module of their own. All others are driven through their scripts. */
const OWN_MODULE = /^(systemd|systemd_service|sysvinit|openwrt_init|runit|svc|launchd)$|\./;
const ONLY_FOR_SCRIPTS = ['pattern', 'runlevel', 'sleep', 'arguments', 'args'];

const LOOK = `[ -d /run/systemd/system ] && has systemctl && { part systemd; part end; exit; }
${INIT_SCRIPT}
has initctl && [ -e "/etc/init/$1.conf" ] && part upstart
has rc-update && { part openrc; rc-update show; }
${PROCESSES} || if [ "$3" ] && [ -f "$script" ]; then
  if has rc-service; then ask state rc-service "$1" status
  elif has service; then ask state service "$1" status
  else ask state "$script" status; fi
fi`;

function bootCommands(seen: Survey, name: string, enabled: boolean | undefined, runlevel: string): string[][] {
  if (enabled === undefined) return [];
  if (!seen.parts.has('openrc')) return enabled === levelsOf(seen, 'S').length > 0 ? [] : enablingCommands(seen, name, enabled);
  const levels = lines(seen.output('openrc'))
    .map((line) => line.split('|'))
    .find(([service]) => service?.trim() === name)?.[1];
  return enabled === words(levels).includes(runlevel) ? [] : [['rc-update', enabled ? 'add' : 'delete', name, runlevel]];
}

async function planWithScripts(context: Context): Promise<Plan> {
  const { args, host, task } = context;
  const { name = fail('missing required arguments: name'), state, enabled, pattern } = args;
  if (state === undefined && enabled === undefined) fail('one of the following is required: state, enabled');
  checkOperand('service name', name);
  const seen = await survey(host, [{ script: LOOK, programs: INIT_PROGRAMS }], [name, pattern ?? '', state ?? '']);
  if (seen.parts.has('systemd')) return handOver(context, 'systemd');
  const unknown = [...task.given.keys()].map(str).filter((key) => !(key in options) && key !== 'args');
  if (unknown.length > 0) fail(`Unsupported parameters for (service) module on a host without systemd: ${unknown.join(', ')}`);
  if (seen.parts.has('upstart')) fail(`${name} is an Upstart job, and Upstart is not supported.`);
  const openrc = seen.parts.has('openrc');
  // To OpenRC, a service that does not exist is simply stopped.
  const script = seen.output('script') ?? (openrc ? name : failMissing(name));
  const boot = bootCommands(seen, name, enabled, args.runlevel);
  const action = actionFor(state, isRunning(seen, name, pattern));
  const result = { name, enabled, state: settledState(state) };
  if (boot.length === 0 && !action) return unchanged(result);
  const run = (step: string) =>
    control(host, openrc ? ['rc-service', name] : seen.has('service') ? ['service', name] : [script], step, args.arguments);
  return change({
    result,
    async apply() {
      for (const command of boot) await mustRun(host, command);
      if (!action) return;
      if (openrc && action === 'start' && seen.output('state')?.includes('crashed')) await run('zap');
      // Not every script knows `restart`. If the start works, it does not matter how the stop went.
      const inHalves = action === 'restart' && !openrc;
      if (inHalves) await run('stop').then(() => pause(args.sleep, task.signal));
      const { rc, stdout, stderr } = await run(inHalves ? 'start' : action);
      if (rc !== 0) fail(stderr || stdout);
    },
  });
}

async function handOver({ task }: Context, module: string): Promise<Plan> {
  const given = [...task.given].map(([key, value]) => [str(key), toPlain(value)] as const).filter(([key]) => key !== 'use');
  const ignored = module.includes('systemd') ? given.map(([key]) => key).filter((key) => ONLY_FOR_SCRIPTS.includes(key)) : [];
  const plan = await task.plan(module, Object.fromEntries(given.filter(([key]) => !ignored.includes(key))));
  if (ignored.length === 0) return plan;
  return { ...plan, result: { ...plan.result, warnings: ignored.map((key) => `Ignoring "${key}" as it is not used in "${module}"`) } };
}

async function initSystemOf({ host, task }: Context): Promise<unknown> {
  const known = task.fact('service_mgr') ?? host.memo.get('service_mgr');
  if (known) return known;
  const { detectInitSystem } = await import('../../facts/init-system.ts');
  const found = await detectInitSystem(host);
  // Any other answer can change when a package is installed.
  if (found === 'systemd') host.memo.set('service_mgr', found);
  return found;
}

export default defineModule({
  name: 'service',
  summary: "Start, stop or enable a service, with the host's own init system.",
  description: 'Options that the module for that init system has, such as `daemon_reload`, are passed on to it.',
  options,
  openEnded: true,
  examples: `- service:
    name: nginx
    state: started
    enabled: true`,

  async plan(context) {
    const use = context.args.use.toLowerCase();
    const module = use === 'auto' ? String(await initSystemOf(context)) : use;
    const own = use === 'auto' ? OWN_MODULE.test(module) && !module.includes('.') : OWN_MODULE.test(module) && !module.endsWith('.service');
    return own ? handOver(context, module) : planWithScripts(context);
  },
});
