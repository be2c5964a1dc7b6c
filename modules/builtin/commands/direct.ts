import { type ExecOptions, type Host, type TaskContext, toBoolean, fromPlain } from 'tsible/sdk';

/** Ansible gives `raw` and `script` a terminal over SSH, which merges the two outputs and ends lines with CR LF. */
function imitatesTerminal(host: Host, task: TaskContext): boolean {
  return (
    host.connection === 'ssh' && toBoolean(fromPlain(task.variable('ansible_ssh_use_tty') ?? task.setting('SSH_USE_TTY') ?? true)) !== false
  );
}

/** Runs a command line as Ansible's connection would, with no module around it. Without `shell`, the login shell reads it. */
export async function runDirectly(
  host: Host,
  task: TaskContext,
  line: string,
  shell: string | undefined,
  options: ExecOptions,
): Promise<object> {
  const terminal = imitatesTerminal(host, task);
  const script = `exec "\${1:-\${SHELL:-/bin/sh}}" -c "$2"${terminal ? ' 2>&1' : ''}`;
  const { rc, stdout, stderr } = await host.script(script, [shell ?? '', line], { ...options, live: true });
  const outcome = rc === 0 ? {} : { failed: true, msg: 'non-zero return code' };
  return { rc, stdout: terminal ? stdout.replaceAll('\n', '\r\n') : stdout, stderr, ...outcome };
}

/** These run on the connection itself, so there is no job to leave behind. */
export function asyncRefusal({ job, action }: TaskContext): string | undefined {
  return job && `This action (${action}) does not support async.`;
}
