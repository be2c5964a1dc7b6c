import { posix } from 'node:path';
import { type Arguments, change, defineModule, fail, type Host, replaceFile, unchanged } from 'tsible/sdk';
import { unescapeField } from '../builtin/facts/mounts.ts';
import { lines, survey, words } from '../builtin/facts/survey.ts';
import { checkOperand, flag, mustRun, runTool } from '../builtin/system/steps.ts';
import { type FstabEntry, withEntry, withoutEntry } from './fstab.ts';

const options = {
  path: { type: 'string', format: 'path', aliases: ['name'], description: 'The mount point.' },
  src: { type: 'string', format: 'path', description: 'The device, share or folder to mount.' },
  fstype: { type: 'string', description: 'The type of file system.' },
  opts: { type: 'string', description: 'Mount options, separated by commas.' },
  opts_no_log: { type: 'boolean', default: false, description: 'Keep `opts` out of the result and the diff.' },
  dump: { type: 'string', default: '0', description: "fstab's fifth field." },
  passno: { type: 'string', default: '0', description: "fstab's sixth field: the order in which file systems are checked." },
  boot: { type: 'boolean', default: true, description: 'Whether it is mounted at boot. If not, `noauto` is added.' },
  fstab: { type: 'string', description: 'The file to use instead of /etc/fstab.' },
  backup: { type: 'boolean', default: false, description: 'Keep the old fstab, under a name that ends in the time.' },
  state: {
    type: 'string',
    enum: ['absent', 'absent_from_fstab', 'mounted', 'present', 'unmounted', 'remounted', 'ephemeral'],
    description:
      '`present` and `absent_from_fstab` touch only fstab; `ephemeral`, `unmounted` and `remounted` only the running system; ' +
      '`mounted` and `absent` both.',
  },
} as const;

type Args = Arguments<typeof options, 'path' | 'state'>;

/** The folders that are missing on the way to the mount point come out deepest first. */
const LOOK = `need mount
part real; (cd -P "$1" && printf %s "$PWD") || printf %s "$1"
[ "$1" -ef "$2" ] && part same
part missing-folders; p=$1; while [ "$p" ] && [ ! -e "$p" ]; do printf '%s\\n' "$p"; case $p in */*) p=\${p%/*} ;; *) p=; esac; done`;

interface Point {
  readonly mounted: boolean;
  /** What is mounted there is the task's `src`. */
  readonly sameSource: boolean;
  readonly missing: readonly string[];
}

async function look(host: Host, { path, src = '' }: Args): Promise<Point> {
  const seen = await survey(host, [{ files: ['/proc/self/mounts'], script: LOOK }], [path.replace(/(?<=.)\/+$/, ''), src]);
  const listed = seen.text('/proc/self/mounts') ?? fail('mount needs /proc/self/mounts, which this host does not have.');
  const table = lines(listed).map((line) => words(line).map(unescapeField));
  const top = table.findLast(([, point]) => point === seen.parts.get('real'));
  return {
    mounted: top !== undefined,
    sameSource: top?.[0] === src || seen.parts.has('same'),
    missing: lines(seen.parts.get('missing-folders')),
  };
}

/** The mount and umount commands for one task. */
function commandsFor(host: Host, { state, fstab, opts_no_log }: Args, { name, src = '', fstype = '', opts }: FstabEntry) {
  const custom = opts === 'defaults' ? undefined : opts;
  const source =
    state === 'ephemeral' ? ['-t', fstype, ...flag('-o', custom), src] : flag('-T', fstab === '/etc/fstab' ? undefined : fstab);
  const run = (doing: string, argv: string[]) =>
    mustRun(
      host,
      [...argv, name],
      ({ stdout, stderr }) => `Error ${doing} ${name}: ${opts_no_log ? (stdout + stderr).replaceAll(opts, '********') : stdout + stderr}`,
    );
  const mount = () => run(state === 'remounted' ? 'remounting' : 'mounting', ['mount', ...source]);
  const unmount = () => run('unmounting', ['umount']);
  async function remount(): Promise<void> {
    const withOptions = state === 'remounted' && custom !== undefined;
    const { rc, stderr } = await runTool(host, ['mount', '-o', withOptions ? `remount,${custom}` : 'remount', ...source, name]);
    if (rc === 0) return;
    if (withOptions) fail(`Options were specified with remounted, but the remount command failed: ${opts_no_log ? '' : stderr.trim()}`);
    await unmount();
    await mount();
  }
  return { mount, unmount, remount };
}

function fstabAfter(before: string, { state }: Args, entry: FstabEntry): string {
  if (state === 'mounted' || state === 'present') return withEntry(before, entry);
  return state.startsWith('absent') ? withoutEntry(before, entry) : before;
}

function actionFor(
  { state, opts = '' }: Args,
  { mounted, sameSource }: Point,
  edited: boolean,
): 'mount' | 'remount' | 'unmount' | undefined {
  if (state === 'remounted') return 'remount';
  if (state === 'unmounted' || (state === 'absent' && edited)) return mounted ? 'unmount' : undefined;
  if (state !== 'mounted' && state !== 'ephemeral') return undefined;
  if (!mounted) return 'mount';
  if (state === 'mounted') return !edited ? undefined : /\br?bind\b/.test(opts) && !sameSource ? 'mount' : 'remount';
  return sameSource ? 'remount' : fail('Ephemeral mount point is already mounted with a different source than the specified one.');
}

export default defineModule({
  name: 'mount',
  summary: 'Mount or unmount a file system, and keep its line in fstab.',
  options,
  required: ['path', 'state'],
  requiredIf: ['mounted', 'present', 'ephemeral'].map((value) => ({
    option: 'state' as const,
    value,
    requires: ['src', 'fstype'] as const,
  })),
  examples: `- mount:
    path: /srv/data
    src: LABEL=data
    fstype: ext4
    state: mounted`,

  async plan({ args, host, task }) {
    if (args.opts_no_log && args.opts) task.markSecret(args.opts);
    const { path: name, src, fstype, dump, passno, boot, state, fstab = '/etc/fstab' } = args;
    checkOperand('mount point', name);
    if (src !== undefined) checkOperand('source', src);
    const entry = { name, src, fstype, dump, passno, opts: `${args.opts || 'defaults'}${boot ? '' : ',noauto'}` };
    const shown = args.opts_no_log ? 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER' : entry.opts;
    const result = { ...entry, opts: shown, fstab, boot: boot ? 'yes' : 'no', backup_file: '' };
    const [before = '', current, point] = await Promise.all([host.readText(fstab), host.stat(fstab, { follow: true }), look(host, args)]);
    const after = fstabAfter(before, args, entry);
    const action = actionFor(args, point, after !== before);
    if (after === before && !action) return unchanged(result);
    const save = (content: string, backup = false) => replaceFile(host, { path: fstab, content, current, backup });
    return change({
      diff: args.opts_no_log ? undefined : { before, after, before_header: fstab, after_header: fstab },
      result,
      async apply() {
        if (after !== before && !current) await host.makeDirectory(posix.dirname(fstab));
        const saved = after === before ? undefined : await save(after, args.backup);
        const made = action === 'mount' ? point.missing : [];
        try {
          if (made.length > 0) await host.makeDirectory(name);
          if (action) await commandsFor(host, args, entry)[action]();
        } catch (error) {
          // A line that does not mount could stop the next boot.
          if (saved) await save(before);
          if (made.length > 0) await host.exec(['rmdir', '--', ...made]);
          throw error;
        }
        if (state === 'absent' && point.missing.length === 0)
          await mustRun(host, ['rmdir', name], ({ stderr }) => `Error rmdir ${name}: ${stderr}`);
        return { backup_file: saved?.backupFile ?? '' };
      },
    });
  },
});
