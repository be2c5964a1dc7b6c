import { dirname, resolve } from 'node:path';
import {
  type Arguments,
  change,
  defineModule,
  dict,
  fail,
  type Host,
  joinWords,
  type ModuleContext,
  splitWords,
  str,
  type TaskContext,
  unchanged,
} from 'tsible/sdk';

const MARKER = '<<CHANGED>>';
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];
const KEPT = ['recursive', 'links', 'perms', 'times', 'owner', 'group'] as const;

const options = {
  src: { type: 'string', description: 'What to copy. A folder that ends in a slash stands for what it holds.' },
  dest: { type: 'string', description: 'Where it goes.' },
  mode: { type: 'string', enum: ['pull', 'push'], default: 'push', description: '`push` copies to the host, and `pull` from it.' },
  dest_port: { type: 'integer', description: "The host's SSH port; by default the inventory's." },
  archive: { type: 'boolean', default: true, description: 'The default for `recursive`, `links`, `perms`, `times`, `owner` and `group`.' },
  recursive: { type: 'boolean', description: 'Go into folders.' },
  links: { type: 'boolean', description: 'Copy symbolic links as links.' },
  perms: { type: 'boolean', description: 'Keep permissions.' },
  times: { type: 'boolean', description: 'Keep modification times.' },
  owner: { type: 'boolean', description: 'Keep owners.' },
  group: { type: 'boolean', description: 'Keep groups.' },
  checksum: { type: 'boolean', default: false, description: 'Compare files by content, not by size and time.' },
  compress: { type: 'boolean', default: true, description: 'Compress what travels.' },
  existing_only: { type: 'boolean', default: false, description: 'Make no new files.' },
  delete: { type: 'boolean', default: false, description: 'Remove from `dest` what `src` lacks.' },
  dirs: { type: 'boolean', default: false, description: 'Copy folders without going into them.' },
  copy_links: { type: 'boolean', default: false, description: 'Copy what links lead to.' },
  partial: { type: 'boolean', default: false, description: 'Keep a file whose transfer was cut short.' },
  delay_updates: { type: 'boolean', default: true, description: 'Put all files in place at the end.' },
  link_dest: { type: 'array', items: { type: 'string' }, description: 'Folders whose identical files are hard-linked, not copied.' },
  rsync_path: { type: 'string', description: 'The command that starts rsync on the host.' },
  rsync_timeout: { type: 'integer', default: 0, description: 'Seconds of silence after which rsync gives up.' },
  rsync_opts: { type: 'array', items: { type: 'string' }, default: [], description: 'More arguments for rsync.' },
  private_key: { type: 'string', description: "The SSH key; by default the inventory's." },
  set_remote_user: { type: 'boolean', default: true, description: 'Name the user in the address. Otherwise ssh decides.' },
  use_ssh_args: { type: 'boolean', default: false, description: "Pass on the connection's own SSH arguments." },
  ssh_connection_multiplexing: { type: 'boolean', default: false, description: 'Let ssh share a connection.' },
  verify_host: { type: 'boolean', default: false, description: "Check the host's key." },
} as const;

type Context = ModuleContext<Arguments<typeof options, 'src' | 'dest'>>;

function firstText(values: readonly unknown[]): string | undefined {
  const value = values.find((one) => one && ['string', 'number', 'bigint'].includes(typeof one));
  return value === undefined ? undefined : String(value as string | number | bigint);
}

function setting(task: TaskContext, ...names: string[]): string | undefined {
  return firstText(names.map((name) => (name.startsWith('ansible_') ? task.variable(name) : task.setting(name))));
}

/** A variable of the task's own host. Under `delegate_to`, the task's `ansible_host` is the delegate's. */
function inventorySetting({ templates, inventoryHostname }: TaskContext, ...names: string[]): string | undefined {
  const own = templates.item(templates.variable('hostvars')!, inventoryHostname);
  return firstText(names.map((name) => templates.item(own, name)));
}

/** A relative path is looked for as a task's files are. */
function controllerPath(task: TaskContext, path: string): string {
  if (/^[/~]|:/.test(path)) return path;
  const found = (task.findFile('files', path) ?? resolve(task.baseDirectory, path)).replace(/\/$/, '');
  return path.endsWith('/') ? `${found}/` : found;
}

function transferFlags({ args, task }: Context): string[] {
  const flags: Record<string, boolean> = {
    '--delay-updates': args.delay_updates,
    '-F': args.delay_updates,
    '--compress': args.compress,
    [`--timeout=${args.rsync_timeout}`]: args.rsync_timeout > 0,
    '--dry-run': task.checkMode,
    '--delete-after': args.delete,
    '--existing': args.existing_only,
    '--checksum': args.checksum,
    '--copy-links': args.copy_links,
    '--archive': args.archive,
    ...Object.fromEntries(KEPT.map((name) => [args.archive ? `--no-${name}` : `--${name}`, args[name] === !args.archive])),
    '--dirs': args.dirs,
    '--partial': args.partial,
  };
  const linked = (args.link_dest ?? []).map((path) => resolve(task.baseDirectory, path));
  if (linked.some((path) => resolve(dirname(args.dest)).startsWith(path))) {
    fail('Hardlinking into a subdirectory of the source would cause recursion.');
  }
  const linking = linked.length ? ['-H', '-vv', ...linked.map((path) => `--link-dest=${path}`)] : [];
  return [...Object.keys(flags).filter((flag) => flags[flag]), ...linking];
}

/** One of the connection's lists of arguments, from the inventory, the environment or ansible.cfg. */
function connectionArguments(task: TaskContext, name: string): string {
  const given = setting(task, `ansible_${name}`) ?? process.env[`ANSIBLE_${name.toUpperCase()}`];
  const file = setting(task, 'CONFIG_FILE');
  if (given !== undefined || !file) return given ?? '';
  if (!/^\[ssh_connection\]/m.test(task.readFile(file).toString())) return '';
  const where = dict({ file, section: 'ssh_connection', default: '', interpolation: false });
  return task.templates
    .query('ansible.builtin.ini', [name], where)
    .map((value) => str(value).replace(/^(["'])(.*)\1$/s, '$2'))
    .join(' ');
}

function sshCommand({ args, host, task }: Context): string {
  const key = args.private_key ?? setting(task, 'ansible_ssh_private_key_file', 'ansible_private_key_file', 'DEFAULT_PRIVATE_KEY_FILE');
  const port = args.dest_port ?? setting(task, 'ansible_port', 'ansible_ssh_port', 'DEFAULT_REMOTE_PORT');
  const own = args.use_ssh_args && host.connection !== 'local' ? ['ssh_args', 'ssh_common_args', 'ssh_extra_args'] : [];
  return [
    joinWords([
      'ssh',
      ...(args.ssh_connection_multiplexing ? [] : ['-S', 'none']),
      ...(key ? ['-i', key] : []),
      ...(port ? ['-o', `Port=${port}`] : []),
      ...(args.verify_host ? [] : ['-o', 'StrictHostKeyChecking=no', '-o', 'UserKnownHostsFile=/dev/null']),
    ]),
    ...own.map((name) => connectionArguments(task, name)).filter(Boolean),
  ].join(' ');
}

interface Route {
  /** Where rsync is started: on the controller, or on the host that the task is delegated to. */
  readonly runner: Host;
  /** What goes before a path on the task's host. */
  readonly prefix: string;
  readonly flags: readonly string[];
}

async function findRoute(context: Context): Promise<Route> {
  const { args, host, task } = context;
  const address = inventorySetting(task, 'ansible_host', 'ansible_ssh_host') ?? task.inventoryHostname;
  const delegated = host.name !== task.inventoryHostname;
  // Delegating to the controller only says where rsync starts: the other end is still the task's host.
  const isLocal = host.connection === 'local' && (!delegated || (LOOPBACK.includes(address) && !inventorySetting(task, 'ansible_port')));
  if (isLocal || (delegated && host.name === address)) return { runner: host, prefix: '', flags: [] };

  const login = task.otherHost('login');
  const [{ user: loginUser }, { user: taskUser }] = await Promise.all([login.identity(), host.identity()]);
  const runner = delegated ? login : task.otherHost('controller');
  const container = delegated ? undefined : /docker|podman/.exec(host.connection)?.[0];
  if (container) {
    return { runner, prefix: `${address}:`, flags: ['--blocking-io', `--rsh=${joinWords([container, 'exec', '-u', taskUser, '-i'])}`] };
  }
  if (!delegated && !/ssh|paramiko/.test(host.connection)) fail(`synchronize cannot reach a host by ${host.connection}.`);

  const user = args.set_remote_user && (delegated ? setting(task, 'ansible_user', 'DEFAULT_REMOTE_USER') : loginUser);
  const target = `${user ? `${user}@` : ''}${address}`;
  const sudo = !args.rsync_path && taskUser !== loginUser ? [`--rsync-path=${joinWords(['sudo', '-u', taskUser, 'rsync'])}`] : [];
  const rsh = args.rsync_opts.some((option) => option.includes('--rsh')) ? [] : [`--rsh=${sshCommand(context)}`];
  return { runner, prefix: address.includes(':') ? `[${target}]:` : `${target}:`, flags: [...rsh, ...sudo] };
}

export default defineModule({
  name: 'synchronize',
  summary: 'Copy a tree with rsync, which both ends must have.',
  options,
  required: ['src', 'dest'],
  acts: true,
  returns: { msg: 'A line for each change.', cmd: 'The command that ran.' },
  examples: '- synchronize:\n    src: site/\n    dest: /var/www/site/\n    delete: true',

  async plan(context) {
    const { args, task } = context;
    const { runner, prefix, flags } = await findRoute(context);
    const near = (path: string): Promise<string> => runner.expandPath(controllerPath(task, path));
    const far = async (path: string): Promise<string> => (path.includes(':') ? path : prefix ? prefix + path : near(path));
    const ends = await Promise.all(args.mode === 'push' ? [near(args.src), far(args.dest)] : [far(args.src), near(args.dest)]);
    const viaDaemon = ends.some((end) => end.startsWith('rsync://'));
    const password = prefix && setting(task, 'ansible_ssh_pass', 'ansible_password');
    const argv = [
      ...(password ? ['sshpass', '-e'] : []),
      setting(task, 'ansible_rsync_path') ?? 'rsync',
      ...transferFlags(context),
      ...(viaDaemon ? [] : flags),
      ...(args.rsync_path ? [`--rsync-path=${args.rsync_path}`] : []),
      ...args.rsync_opts.flatMap((option) => splitWords(option)),
      `--out-format=${MARKER}%i %n%L`,
      ...ends,
    ];

    async function transfer(): Promise<Record<string, unknown>> {
      const { rc, stdout, stderr } = await runner.exec(argv, { env: password ? { SSHPASS: password } : {} });
      const cmd = joinWords(argv);
      if (rc) fail(stderr, { rc, cmd });
      const msg = stdout.replaceAll(MARKER, '');
      const changed = args.link_dest?.length ? !stdout.includes(`${MARKER}.`) : stdout.includes(MARKER);
      return { changed, msg, rc, cmd, stdout_lines: msg.split('\n').filter(Boolean), diff: task.diffMode ? { prepared: msg } : undefined };
    }
    if (!task.checkMode) return change({ apply: transfer });
    const result = await transfer();
    return result.changed ? change({ result, apply() {} }) : unchanged(result);
  },
});
