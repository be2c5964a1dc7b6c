import { change, defineModule, type ExecResult, fail, unchanged } from 'tsible/sdk';
import { survey } from '../../facts/survey.ts';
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
} from './lifecycle.ts';

const LOOK = `${INIT_SCRIPT}
${PROCESSES} || if [ "$3" ] && [ -f "$script" ]; then
  if has service; then ask state service "$1" status; else ask state "$script" status; fi
fi`;

const outcome = (changed: boolean, run?: ExecResult) => ({
  changed,
  rc: run?.rc ?? null,
  stdout: run?.stdout ?? null,
  stderr: run?.stderr ?? null,
});

export default defineModule({
  name: 'sysvinit',
  summary: 'Start, stop or enable a service that has an init script.',
  options: {
    name: { type: 'string', aliases: ['service'], description: 'The script in /etc/init.d.' },
    ...serviceOptions,
    ...scriptOptions,
    sleep: { type: 'integer', default: 1, description: 'Seconds to wait after each half of a restart.' },
    runlevels: { type: 'array', items: { type: 'string' }, description: 'The runlevels that `enabled` is about; all by default.' },
    daemonize: { type: 'boolean', default: false, description: 'Run the script apart from the connection, which is always done.' },
  },
  required: ['name'],
  requiredOneOf: [['state', 'enabled']],
  returns: { status: 'What was done for `enabled` and for the state, with the output of each command.' },
  examples: `- sysvinit:
    name: apache2
    state: started
    enabled: true`,

  async plan({ args, host, task }) {
    const { name, state, enabled, pattern, runlevels } = args;
    checkOperand('service name', name);
    const seen = await survey(host, [{ script: LOOK, programs: INIT_PROGRAMS }], [name, pattern ?? '', state ?? '']);
    const script = seen.output('script') ?? failMissing(name, '');
    const levels = levelsOf(seen, 'S');
    const enabledNow = runlevels?.length ? runlevels.map((level) => levels.includes(level)) : [levels.length > 0];
    const toggles = enabled !== undefined && enabledNow.includes(!enabled);
    const always = state === 'restarted' || state === 'reloaded';
    const action = actionFor(state, always || isRunning(seen, name, pattern));
    const report = (toggled?: ExecResult, acted?: ExecResult) => ({
      name,
      status: { enabled: { ...outcome(toggles, toggled), runlevels }, [state ?? 'null']: outcome(action !== undefined, acted) },
    });
    if (!toggles && !action) return unchanged(report());
    return change({
      result: report(),
      async apply() {
        let toggled: ExecResult | undefined;
        let acted: ExecResult | undefined;
        for (const command of toggles ? enablingCommands(seen, name, enabled, runlevels) : []) toggled = await mustRun(host, command);
        for (const step of action === 'restart' ? ['stop', 'start'] : action ? [action] : []) {
          acted = await control(host, [script], step, args.arguments);
          if (acted.rc !== 0) fail(`Failed to ${action} service: ${name}`, { rc: acted.rc, stdout: acted.stdout, stderr: acted.stderr });
          if (action === 'restart') await pause(args.sleep, task.signal);
        }
        return report(toggled, acted);
      },
    });
  },
});
