import { defineModule, fail, splitWords } from 'tsible/sdk';
import { launchOptions, launchReturns, planLaunch } from './launch.ts';

export default defineModule({
  name: 'command',
  summary: 'Run a program, without a shell.',
  description: 'Pipes, redirections and wildcards reach the program as plain text. Use `shell` for those.',
  options: {
    cmd: { type: 'string', description: 'The program and its arguments, split as a shell would split them.' },
    argv: { type: 'array', items: { type: 'string' }, description: 'The program and its arguments, as a list.' },
    expand_argument_vars: { type: 'boolean', default: true, description: 'Expand `$VARIABLE` and a leading `~` in each argument.' },
    executable: { type: 'string', description: 'Has no effect here, and gives a warning. It belongs to `shell`.' },
    ...launchOptions,
  },
  freeForm: 'cmd',
  mutuallyExclusive: [['cmd', 'argv']],
  returns: launchReturns,
  examples: '- command: /usr/local/bin/make-database.sh\n  args:\n    creates: /var/lib/app/database',
  acts: true,
  detaches: true,

  plan({ args, host, task }) {
    if (args.executable) {
      const reason = "As of Ansible 2.4, the parameter 'executable' is no longer supported with the 'command' module.";
      task.warn(`${reason} Not using '${args.executable}'.`);
    }
    const cmd = args.cmd ? splitWords(args.cmd) : args.argv;
    if (!cmd) fail('one of the following is required: _raw_params, cmd, argv');
    if (cmd.length === 0) fail('no command given', { rc: 256 });
    const argv = () => (args.expand_argument_vars ? Promise.all(cmd.map((word) => host.expandPath(word))) : cmd);
    return planLaunch({ ...args, cmd, argv }, host, task);
  },
});
