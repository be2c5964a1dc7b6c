import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { type Arguments, change, decodeText, defineModule, fail, type Host, replaceFile, unchanged } from 'tsible/sdk';
import { namesIn, withJob, withoutHeader, withVariable } from './crontab.ts';
import { flag, runTool } from './steps.ts';
import { warned } from './warnings.ts';

const options = {
  name: { type: 'string', description: 'What the job is known by; with `env`, the variable.' },
  job: { type: 'string', aliases: ['value'], description: "The command; with `env`, the variable's value." },
  state: { type: 'string', enum: ['absent', 'present'], default: 'present', description: 'Whether the entry should exist.' },
  user: { type: 'string', description: 'Whose crontab it is, or who runs a job in `cron_file`.' },
  cron_file: {
    type: 'string',
    format: 'path',
    description: "A file in /etc/cron.d, or an absolute path, to use instead of a user's crontab.",
  },
  backup: { type: 'boolean', default: false, description: 'Keep the old crontab in a temporary file.' },
  minute: { type: 'string', default: '*', description: 'At which minutes the job runs.' },
  hour: { type: 'string', default: '*', description: 'In which hours.' },
  day: { type: 'string', default: '*', aliases: ['dom'], description: 'On which days of the month.' },
  month: { type: 'string', default: '*', description: 'In which months.' },
  weekday: { type: 'string', default: '*', aliases: ['dow'], description: 'On which days of the week.' },
  special_time: {
    type: 'string',
    enum: ['annually', 'daily', 'hourly', 'monthly', 'reboot', 'weekly', 'yearly'],
    description: 'A named schedule, in place of the five fields.',
  },
  disabled: { type: 'boolean', default: false, description: 'Write the job as a comment.' },
  env: { type: 'boolean', default: false, description: 'The entry is a variable, not a job.' },
  insertafter: { type: 'string', description: 'The variable that a new one follows.' },
  insertbefore: { type: 'string', description: 'The variable that a new one precedes.' },
} as const;

type Args = Arguments<typeof options, 'name'>;

interface Table {
  readonly title: string;
  readonly text: string;
  save(text: string): Promise<unknown>;
}

async function openFile(host: Host, path: string): Promise<Table> {
  const [text = '', current] = await Promise.all([host.readText(path), host.stat(path, { follow: true }), host.requireProgram('crontab')]);
  // Cron ignores a file that others may write, whatever the umask.
  return {
    title: path,
    text,
    save: (content) => replaceFile(host, { path, content, current, attributes: current ? {} : { mode: 0o644 } }),
  };
}

async function openCrontab(host: Host, user: string | undefined): Promise<Table> {
  // Only root may name a user, even the user's own name.
  const whose = flag('-u', user && user !== (await host.identity()).user ? user : undefined);
  const listed = await runTool(host, ['crontab', ...whose, '-l']);
  if (listed.rc !== 0 && listed.rc !== 1) fail(`Unable to read crontab: ${listed.stderr}`);
  return {
    title: user ? `crontab for user "${user}"` : 'crontab',
    text: withoutHeader(decodeText(listed.stdoutBytes)),
    async save(text) {
      // Going through a file keeps a transfer that is cut short from becoming the crontab.
      const path = `${await host.temporaryDirectory()}/crontab-${randomUUID()}`;
      const [, { rc, stdout, stderr }] = await Promise.all([
        host.write(path, text),
        host.script('f=$1; shift; exec crontab "$@" - <"$f"', [path, ...whose]),
      ]);
      if (rc !== 0) fail(`Failed to install new cronfile: ${stderr.trim()}`, { rc, stdout, stderr });
    },
  };
}

const fieldsOf = ({ minute, hour, day, month, weekday }: Args) => [minute, hour, day, month, weekday];

function check(args: Args): void {
  if (args.cron_file === '/etc/crontab') fail('Will not manage /etc/crontab via cron_file, see documentation.');
  if (args.special_time && fieldsOf(args).some((field) => field !== '*')) {
    fail('You cannot combine special_time with any of the time or day/date parameters.');
  }
  if (/[\r\n]/.test(args.name)) fail('The name of a cron entry cannot hold a line break.');
  if (args.env && args.name.includes(' ')) fail('Invalid name for environment variable');
  if (args.state === 'absent') return;
  if (args.cron_file && !args.user) fail('To use cron_file=... parameter you must specify user=... as well');
  if (args.job === undefined) fail("You must specify 'job' to install a new cron job or variable");
  if ((args.insertafter || args.insertbefore) && !args.env) fail('Insertafter and insertbefore parameters are valid only with env=yes');
}

function edit(lines: readonly string[], args: Args): string[] {
  const value = args.state === 'present' ? args.job : undefined;
  if (args.env) return withVariable(lines, args.name, value, args);
  const schedule = args.special_time ? `@${args.special_time}` : fieldsOf(args).join(' ');
  const command = value?.replace(/^[\r\n]+|[\r\n]+$/g, '');
  const job = `${args.disabled ? '#' : ''}${schedule} ${args.cron_file ? `${args.user} ` : ''}${command}`;
  return withJob(lines, args.name, value === undefined ? undefined : job);
}

function warningsFor({ cron_file, job = '', env }: Args): string[] {
  const file = posix.basename(cron_file || 'none');
  const warnings = [
    ...(/^[\w-]+$/.test(file) ? [] : [`Filename portion of cron_file ("${file}") should hold only letters, digits, _ and -`]),
    ...(!env && /[\r\n]/.test(job.trim()) ? ['Job should not contain line breaks'] : []),
  ];
  return warnings;
}

async function keepCopy(host: Host, text: string): Promise<string> {
  const path =
    (await host.script('mktemp "${TMPDIR:-/tmp}/crontabXXXXXXXX"')).stdout.trim() || fail('Could not make a file for the backup.');
  await host.write(path, text);
  return path;
}

export default defineModule({
  name: 'cron',
  summary: 'Add, change or remove a job or a variable in a crontab.',
  options,
  required: ['name'],
  mutuallyExclusive: [['insertafter', 'insertbefore']],
  returns: { jobs: 'The names of all its jobs.', envs: 'The names of all its variables.', backup_file: 'The copy that `backup` made.' },
  examples: `- cron:
    name: nightly backup
    hour: 2
    minute: 30
    job: /usr/local/bin/backup`,

  async plan({ args, host }) {
    check(args);
    const { cron_file, state } = args;
    const table = await (cron_file ? openFile(host, posix.resolve('/etc/cron.d', cron_file)) : openCrontab(host, args.user));
    const { title, text: before } = table;
    const lines = before === '' ? [] : before.replace(/\r?\n$/, '').split(/\r?\n/);
    const edited = edit(lines, args);
    const result = { ...namesIn(edited), cron_file, ...warned(warningsFor(args)) };
    // Cron ignores a last line that has no line break.
    if (edited.join('\n') === lines.join('\n') && /^$|[\r\n]$/.test(before)) return unchanged(result);
    const after = edited.join('\n').replace(/(?<=[^])\n*$/, '\n');
    const emptied = cron_file && !args.env && after.trim() === '';
    return change({
      diff: { before, before_header: title, after: emptied ? '' : after, after_header: emptied ? '/dev/null' : title },
      result: emptied ? { cron_file, state } : result,
      async apply() {
        const backup = args.backup ? await keepCopy(host, before) : undefined;
        await (emptied ? host.remove(title) : table.save(after));
        return { backup_file: backup };
      },
    });
  },
});
