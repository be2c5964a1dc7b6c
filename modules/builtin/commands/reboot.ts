import { change, defineModule, type ExecResult, fail, type Host, quote, UnreachableError } from 'tsible/sdk';
import { Stopwatch } from './clock.ts';
import { reconnectUntil } from './reconnect.ts';

interface Habits {
  readonly program: string;
  flags(seconds: number, message: string): string;
  readonly bootTime: string;
}

const minutes = (seconds: number): number => Math.floor(seconds / 60);
const LINUX: Habits = {
  program: 'shutdown',
  flags: (seconds, message) => `-r ${minutes(seconds)} ${message}`,
  bootTime: 'cat /proc/sys/kernel/random/boot_id',
};
const BSD: Habits = { ...LINUX, flags: (seconds, message) => `-r +${minutes(seconds)} ${message}`, bootTime: '/sbin/sysctl kern.boottime' };

/** By `uname -s`, or on Linux by the distribution's id. */
const HABITS: Readonly<Record<string, Habits>> = {
  alpine: { ...LINUX, program: 'reboot', flags: () => '' },
  void: { ...BSD, bootTime: LINUX.bootTime },
  FreeBSD: { ...BSD, flags: (seconds, message) => `-r +${seconds}s ${message}` },
  OpenBSD: BSD,
  NetBSD: BSD,
  Darwin: BSD,
  SunOS: { ...LINUX, flags: (seconds, message) => `-y -g ${seconds} -i 6 ${message}`, bootTime: 'who -b' },
  AIX: { ...LINUX, flags: () => '-Fr', bootTime: 'who -b' },
};

const FIND = 'name=$1; shift; for folder; do if [ -e "$folder/$name" ]; then printf %s "${folder%/}/$name"; break; fi; done';

const runLine = (host: Host, line: string): Promise<ExecResult> => host.exec(['/bin/sh', '-c', line]);

async function habitsOf(host: Host): Promise<Habits> {
  const [{ system }, release] = await Promise.all([host.identity(), host.readText('/etc/os-release')]);
  const name = system === 'Linux' ? (/^ID="?(\w+)/m.exec(release ?? '')?.[1] ?? '') : system;
  return Object.hasOwn(HABITS, name) ? HABITS[name]! : LINUX;
}

async function locate(host: Host, program: string, folders: readonly string[]): Promise<string> {
  const path = program.startsWith('/') ? program : (await host.script(FIND, [program, ...folders])).stdout;
  return path || fail(`Unable to find command "${program}" in search paths: [${folders.map((folder) => `'${folder}'`).join(', ')}]`);
}

async function bootTime(host: Host, line: string): Promise<string> {
  const { rc, stdout, stderr } = await runLine(host, line);
  if (rc !== 0) fail(`reboot: failed to get host boot time info, rc: ${rc}, stdout: ${stdout}, stderr: ${stderr}`, { rebooted: false });
  return stdout.trim();
}

/** The host may go down before it answers. */
async function order(host: Host, line: string): Promise<void> {
  const reply = await runLine(host, line).catch((error: unknown) => {
    if (!(error instanceof UnreachableError)) throw error;
  });
  if (!reply || reply.rc === 0 || [-15, -9, -1, 143].includes(reply.rc)) return;
  fail(`Reboot command failed. Error was: '${reply.stdout.trim()}, ${reply.stderr.trim()}'`, { rebooted: false, elapsed: 0 });
}

export default defineModule({
  name: 'reboot',
  summary: 'Restart the host, and wait until it is back.',
  options: {
    msg: { type: 'string', default: 'Reboot initiated by Ansible', description: 'What logged-in users are told.' },
    pre_reboot_delay: {
      type: 'integer',
      default: 0,
      aliases: ['pre_reboot_delay_sec'],
      description: 'Seconds of notice; whole minutes on Linux.',
    },
    post_reboot_delay: {
      type: 'integer',
      default: 0,
      aliases: ['post_reboot_delay_sec'],
      description: 'Seconds to wait before looking for the host.',
    },
    reboot_timeout: { type: 'integer', default: 600, description: 'Seconds for the host to return, and again for `test_command` to pass.' },
    connect_timeout: { type: 'integer', description: 'Seconds that one try at connecting may take.' },
    test_command: { type: 'string', default: 'whoami', description: 'A command that succeeds once the host is ready.' },
    boot_time_command: { type: 'string', description: 'A command whose output differs after each boot.' },
    reboot_command: { type: 'string', description: 'The command that restarts the host, in place of `shutdown`.' },
    search_paths: {
      type: 'array',
      items: { type: 'string' },
      default: ['/sbin', '/bin', '/usr/sbin', '/usr/bin', '/usr/local/sbin'],
      description: 'The folders in which to look for that command.',
    },
  },
  returns: { rebooted: 'Whether the host was told to restart.', elapsed: 'The seconds spent waiting for it.' },
  examples: '- reboot:\n    reboot_timeout: 900',
  acts: true,

  plan({ args, host, task }) {
    if (host.connection === 'local') {
      fail(`Running ${task.action} with local connection would reboot the control node.`, { elapsed: 0, rebooted: false });
    }
    return change({
      result: { elapsed: 0, rebooted: true },
      async apply() {
        const habits = await habitsOf(host);
        const [program = habits.program, ...own] = args.reboot_command?.split(' ') ?? [];
        const flags = args.reboot_command ? own.join(' ') : habits.flags(Math.max(args.pre_reboot_delay, 0), quote(args.msg));
        const bootLine = args.boot_time_command || habits.bootTime;
        const [before, path] = await Promise.all([bootTime(host, bootLine), locate(host, program, args.search_paths)]);
        await order(host, `${path} ${flags}`);

        const watch = new Stopwatch(task.signal);
        await watch.sleep(args.post_reboot_delay);
        const awaitStep = async (name: string, connectTimeout: number | undefined, check: () => Promise<unknown>): Promise<void> => {
          const patience = { limit: watch.elapsed + args.reboot_timeout, pause: 1, connectTimeout };
          if (!(await reconnectUntil(host, watch, patience, check))) return;
          fail(`Timed out waiting for ${name} (timeout=${args.reboot_timeout})`, {
            changed: false,
            rebooted: true,
            elapsed: watch.elapsed,
          });
        };
        await awaitStep('last boot time check', args.connect_timeout, async () => {
          if (['', before].includes(await bootTime(host, bootLine))) fail('boot time has not changed');
        });
        await awaitStep('post-reboot test command', undefined, () => host.run(['/bin/sh', '-c', args.test_command]));
        return { elapsed: watch.elapsed };
      },
    });
  },
});
