import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import {
  change,
  decodeText,
  defineModule,
  describeFile,
  encodeText,
  fail,
  fileOptions,
  type FileStat,
  fnmatch,
  type Host,
  inRuns,
  operand,
  planAttributes,
  settleAttributes,
  unchanged,
} from 'tsible/sdk';

const COMPRESSORS = { gz: ['gzip', '-z'], bz2: ['bzip2', '-j'], xz: ['xz', '-J'], zstd: ['zstd', '--zstd'] } as const;
type Format = keyof typeof COMPRESSORS | 'tar' | 'zip';

const ARGUMENT_CHARACTERS = 100_000;

const GLOB = `IFS=; for path in $1; do if [ -e "$path" ] || [ -L "$path" ]; then printf '%s\\0' "$path"; fi; done`;

/** Succeeds if two archives hold the same, whatever time their compressor wrote into them. */
const SAME = `case $1 in
  zip) held() { unzip -v "$1" | sed -n 's/^.* [0-9][0-9]:[0-9][0-9] \\([0-9a-f]\\{8\\} \\)/\\1/p' | sort; } ;;
  *) tool=$1; held() { $tool <"$1" | sha1sum; } ;;
esac
old=$(held "$2") && [ -n "$old" ] && [ "$old" = "$(held "$3")" ]`;

async function expand(host: Host, patterns: readonly string[]): Promise<string[]> {
  const found = await Promise.all(
    patterns.map(async (pattern) =>
      /[*?]/.test(pattern)
        ? decodeText((await host.script(GLOB, [pattern])).stdoutBytes)
            .split('\0')
            .slice(0, -1)
        : [pattern],
    ),
  );
  return found.flat();
}

/** The deepest folder that all the paths lie in, with its slash. */
function commonFolder(paths: readonly string[]): string {
  const folders = Array.from(paths[0]!.matchAll(/\//g), ({ index }) => paths[0]!.slice(0, index + 1));
  return folders.findLast((folder) => paths.every((path) => path.startsWith(folder))) ?? '';
}

interface Packing {
  readonly format: Format;
  readonly root: string;
  readonly members: readonly FileStat[];
  /** One file is compressed as it is, with no tar around it. */
  readonly bare: boolean;
}

async function pack(host: Host, { format, root, members, bare }: Packing, target: string): Promise<void> {
  const names = members.map(({ path }) => path.slice(root.length));
  const [compressor, flag] = format === 'tar' || format === 'zip' ? [] : COMPRESSORS[format];
  await host.requireProgram(compressor ?? format);
  // BusyBox's tar takes names only as arguments, of which there is a limit, and in which GNU's reads backslashes as escapes.
  const piped = format === 'zip' || names.join().length > ARGUMENT_CHARACTERS || names.some((name) => name.includes('\\'));
  if (format === 'zip' && names.some((name) => name.includes('\n'))) fail('zip cannot archive a name that holds a newline.');
  const stdin = piped ? encodeText(names.map((name) => name + (format === 'zip' ? '\n' : '\0')).join('')) : undefined;
  const inputs = piped || !names.length ? ['--null', '-T', '-'] : ['--', ...names];
  const tar = ['tar', '-c', ...(flag ? [flag] : []), '-f', '-', '--no-recursion', ...inputs];
  const argv = bare ? [compressor!, '-c', '-f', operand(names[0]!)] : format === 'zip' ? ['zip', '-q', '-X', '-nw', target, '-@'] : tar;
  const run = 'umask 077; [ "$3" = zip ] || exec >"$1"; cd "$2" && shift 2 && exec "$@"';
  const { rc, stderr } = await host.script(run, [target, operand(root), ...argv], { stdin });
  // GNU tar has written a whole archive even if a log grew meanwhile.
  if (rc && !(rc === 1 && stderr.includes('changed as we read it'))) fail(`Error when writing ${format} archive: ${stderr.trim()}`);
}

/** Removes what was archived. A folder that still holds something, because that was left out, stays. */
async function removeSources(host: Host, sources: readonly FileStat[]): Promise<void> {
  const runs = (folders: boolean): string[][] => {
    const paths = sources.filter(({ type }) => (type === 'directory') === folders).map(({ path }) => operand(path));
    return inRuns(paths.sort().reverse(), (path) => path.length);
  };
  await Promise.all([
    ...runs(false).map((run) => host.run(['rm', '-f', ...run])),
    ...runs(true).map((run) => host.exec(['rmdir', ...run])),
  ]);
}

export default defineModule({
  name: 'archive',
  summary: 'Pack files on the host into an archive, or compress one file.',
  options: {
    path: { type: 'array', items: { type: 'string', format: 'path' }, description: 'The files, folders or shell patterns to pack.' },
    dest: { type: 'string', format: 'path', description: 'The archive. For one file, it is by default that name with the format added.' },
    format: { type: 'string', enum: ['bz2', 'gz', 'tar', 'xz', 'zip', 'zstd'], default: 'gz', description: 'The kind of archive.' },
    exclude_path: { type: 'array', items: { type: 'string', format: 'path' }, default: [], description: 'Paths to drop from `path`.' },
    exclusion_patterns: { type: 'array', items: { type: 'string' }, default: [], description: 'Members to leave out, as shell patterns.' },
    force_archive: { type: 'boolean', default: false, description: 'Make a tar archive even of one file.' },
    remove: { type: 'boolean', default: false, description: 'Remove what was packed.' },
    ...fileOptions,
  },
  required: ['path'],
  acts: true,
  returns: { archived: 'What was packed.', missing: 'What was not found.', arcroot: 'The folder that names start from.' },
  examples: '- archive:\n    path: /var/log/app\n    dest: /var/backups/app-logs.tar.gz',

  async plan(context) {
    const { args, host, task } = context;
    const { format } = args;
    const [expanded, excluded] = await Promise.all([expand(host, args.path), expand(host, args.exclude_path)]);
    const dropped = new Set(excluded);
    const paths = [...new Set(expanded)].filter((path) => !dropped.has(path)).sort();
    if (!paths.length) fail('Error, no source paths were found', { path: args.path.join(', ') });
    const dest = args.dest ?? `${paths[0]}.${format}`;
    const [current, { cwd, umask }, stats, contents] = await Promise.all([
      host.stat(dest, { follow: true }),
      host.identity(),
      Promise.all(paths.map((path) => host.stat(path))),
      host.listAll(paths, { depth: Infinity }),
    ]);
    const many = args.force_archive || paths.length > 1 || contents[0] !== undefined || args.path.some((path) => /[*?]/.test(path));
    if (current?.type === 'directory') fail(`Path ${dest} is a directory !`);
    if (many && !args.dest) fail('Error, must specify "dest" when archiving multiple files or trees');
    if (args.remove && paths.some((path, index) => contents[index] && dest.startsWith(posix.join(path, '/')))) {
      fail('Error, created archive can not be contained in source paths when remove=true');
    }

    const root = commonFolder(paths);
    const missing = paths.filter((_, index) => !stats[index]);
    const known = {
      archived: [],
      dest,
      dest_state: 'absent',
      arcroot: root,
      missing,
      expanded_paths: expanded,
      expanded_exclude_paths: excluded,
    };
    if (missing.length === paths.length) {
      const result = { ...known, dest_state: /\.(tar(\.(gz|bz2|xz|zst))?|tgz|tbz2|tzst|zip)$/i.test(dest) ? 'archive' : 'compress' };
      return current ? planAttributes(context, { current, attributes: args, result }) : unchanged(known);
    }
    if (task.checkMode && current && !many) return planAttributes(context, { current, attributes: args, result: known });

    const members = stats
      .flatMap((stat, index) => contents[index] ?? stat ?? [])
      .filter(
        ({ path, inode, device }) =>
          !(inode === current?.inode && device === current.device) &&
          !args.exclusion_patterns.some((pattern) => fnmatch(format === 'zip' ? path : path.slice(root.length), pattern)),
      );
    // What an earlier run left behind is no reason to replace its archive with an empty one.
    if (args.remove && current && members.every(({ type }) => type === 'directory')) {
      return planAttributes(context, { current, attributes: args, result: { ...known, dest_state: 'archive' } });
    }
    const bare = !many && format !== 'tar' && format !== 'zip';
    return change({
      result: known,
      async apply() {
        const target = posix.resolve(cwd, current?.resolved ?? dest);
        const temporary = `${posix.dirname(target)}/.tsible-${randomUUID()}.${format}`;
        const reader = format === 'zip' ? format : format === 'tar' ? 'cat' : `${COMPRESSORS[format][0]} -dc`;
        let same = false;
        try {
          await pack(host, { format, root, members, bare }, temporary);
          same = current !== undefined && (await host.script(SAME, [reader, target, temporary])).rc === 0;
          if (!same) {
            await host.setPermissions([{ path: temporary, mode: current?.mode ?? 0o666 & ~umask }]);
            if (current) await host.exec(['chown', `${current.uid}:${current.gid}`, temporary]);
            await settleAttributes(host, [await host.stat(temporary)], { ...args, attributes: undefined });
            await host.run(['mv', '-f', temporary, target]);
          }
        } finally {
          await host.remove(temporary);
        }
        if (args.remove) await removeSources(host, [...members, ...(stats.filter((stat) => stat?.type === 'directory') as FileStat[])]);
        const made = await host.stat(target);
        const [settled] = await settleAttributes(host, [made], args);
        const state = bare ? 'compress' : missing.length ? 'incomplete' : 'archive';
        const archived = members.map(({ path }) => path);
        return { changed: !same || settled !== made, archived, dest_state: state, ...describeFile(settled) };
      },
    });
  },
});
