import { defineModule, fail, joinWords, type TaskContext } from 'tsible/sdk';
import { launchOptions, launchReturns, planLaunch } from './launch.ts';

function defaultShell(task: TaskContext): string {
  const named = task.variable('ansible_shell_executable') ?? task.setting('DEFAULT_EXECUTABLE');
  return typeof named === 'string' && named ? named : '/bin/sh';
}

export default defineModule({
  name: 'shell',
  summary: 'Run a command line in a shell.',
  options: {
    cmd: { type: 'string', description: 'The command line.' },
    argv: { type: 'array', items: { type: 'string' }, description: 'Words that are quoted and joined into the command line.' },
    executable: { type: 'string', description: 'The shell to use in place of `/bin/sh`.' },
    ...launchOptions,
  },
  freeForm: 'cmd',
  mutuallyExclusive: [['cmd', 'argv']],
  returns: launchReturns,
  examples: '- shell: journalctl -u app | tail -n 20',
  acts: true,
  detaches: true,

  plan({ args, host, task }) {
    const cmd = args.cmd || args.argv;
    if (!cmd) fail('one of the following is required: _raw_params, cmd, argv');
    const argv = () => [args.executable || defaultShell(task), '-c', typeof cmd === 'string' ? cmd : joinWords(cmd)];
    return planLaunch({ ...args, cmd, argv }, host, task);
  },
});
