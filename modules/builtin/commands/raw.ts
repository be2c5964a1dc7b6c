import { change, defineModule, fail, unchanged } from 'tsible/sdk';
import { asyncRefusal, runDirectly } from './direct.ts';

export default defineModule({
  name: 'raw',
  summary: 'Run a command line as `ssh host command` would.',
  description: "The task's `environment` does not apply.",
  options: {
    cmd: { type: 'string', description: 'The command line.' },
    executable: { type: 'string', description: 'The shell to use in place of the login shell.' },
  },
  required: ['cmd'],
  freeForm: 'cmd',
  openEnded: true,
  returns: { rc: 'The exit status.', stdout: 'Standard output.', stderr: 'Standard error.' },
  examples: '- raw: apk add python3',
  acts: true,
  detaches: true,

  plan({ args, host, task }) {
    const refusal = asyncRefusal(task);
    if (refusal) fail(refusal);
    if (task.checkMode) return unchanged({ skipped: true });
    const loginShell = host.connection === 'ssh' && host.memo === task.otherHost('login').memo;
    const shell = args.executable || (loginShell ? undefined : '/bin/sh');
    return change({ apply: () => runDirectly(host, task, args.cmd, shell, { withoutEnvironment: true }) });
  },
});
