import { posix } from 'node:path';
import { type Arguments, compileRegex, defineModule, fail, fnmatch, type Host, resolveMode, unchanged } from 'tsible/sdk';
import { filterByContent } from './finding/contents.ts';
import { type Found, walkFolders } from './finding/walk.ts';
import { checksumAlgorithmOption, statRecord } from './stat-record.ts';

const SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const BYTES = { b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 };

const options = {
  paths: { type: 'array', items: { type: 'string', format: 'path' }, aliases: ['name', 'path'], description: 'The folders to search.' },
  patterns: { type: 'array', items: { type: 'string' }, default: [], aliases: ['pattern'], description: 'Shell patterns for names.' },
  excludes: { type: 'array', items: { type: 'string' }, aliases: ['exclude'], description: 'Names to leave out.' },
  use_regex: { type: 'boolean', default: false, description: '`patterns` and `excludes` are regular expressions.' },
  contains: { type: 'string', description: 'A regular expression that some line of the file must start with.' },
  read_whole_file: { type: 'boolean', default: false, description: 'Look for `contains` anywhere in the whole text.' },
  encoding: { type: 'string', description: 'The encoding in which `contains` reads files.' },
  file_type: { type: 'string', enum: ['any', 'directory', 'file', 'link'], default: 'file', description: 'What to look for.' },
  age: { type: 'string', description: 'At least this old, or if negative, at most: a number with `s`, `m`, `h`, `d` or `w`.' },
  age_stamp: { type: 'string', enum: ['atime', 'ctime', 'mtime'], default: 'mtime', description: 'The time that `age` goes by.' },
  size: { type: 'string', description: 'At least this large, or if negative, at most: a number with `b`, `k`, `m`, `g` or `t`.' },
  mode: { description: 'The permissions to look for, as octal or symbolic text.' },
  exact_mode: { type: 'boolean', default: true, description: 'The permissions must equal `mode`. Otherwise any one of its bits will do.' },
  recurse: { type: 'boolean', default: false, description: 'Search subfolders too.' },
  depth: { type: 'integer', description: 'How many levels `recurse` goes down.' },
  hidden: { type: 'boolean', default: false, description: 'Take names that start with a dot.' },
  follow: { type: 'boolean', default: false, description: 'Search the folders that symbolic links lead to.' },
  get_checksum: { type: 'boolean', default: false, description: "Give each file's checksum." },
  checksum_algorithm: checksumAlgorithmOption,
  limit: { type: 'integer', description: 'Stop after this many matches.' },
} as const;

type FindArguments = Arguments<typeof options, 'paths'>;

/** The test for an `age` or `size`, in which a minus sign means "at most". */
function threshold(name: string, text: string | undefined, units: Readonly<Record<string, number>>): (value: number) => boolean {
  if (text === undefined) return () => true;
  const [, digits, unit] = /^(-?\d+)([a-z]?)$/.exec(text.toLowerCase()) ?? [];
  const bound = Number(digits) * (unit ? (units[unit] ?? NaN) : 1);
  if (Number.isNaN(bound)) fail(`failed to process ${name}`, { [name]: text });
  return (value) => (bound >= 0 ? value >= bound : value <= -bound);
}

async function hostTime(host: Host): Promise<number> {
  // A `date` without %N gives whole seconds, so the end of that second keeps a file made just now from being in the future.
  const { stdout } = await host.run(['date', '+%s.%N']);
  return Number(stdout) && /\.\d/.test(stdout) ? Number(stdout) : parseInt(stdout, 10) + 1;
}

async function criteria(host: Host, args: FindArguments): Promise<(found: Found) => boolean> {
  if (args.mode && typeof args.mode !== 'string') fail("argument 'mode' is not a string and conversion is not allowed");
  const oldEnough = threshold('age', args.age, SECONDS);
  const largeEnough = threshold('size', args.size, BYTES);
  const [now, { umask }] = await Promise.all([args.age === undefined ? 0 : hostTime(host), host.identity()]);
  const mode = args.mode ? resolveMode(args.mode, { mode: 0, isDirectory: false, umask }) : undefined;
  const named = (name: string, patterns: readonly string[] = []): boolean =>
    patterns.some((pattern) => (args.use_regex ? compileRegex(pattern).match(name) : fnmatch(name, pattern)));
  return ({ stat, name, depth }) =>
    (args.hidden || !name.startsWith('.')) &&
    (!args.depth || depth <= args.depth) &&
    (args.file_type === 'any' || args.file_type === stat.type) &&
    (!args.patterns.length || named(name, args.patterns)) &&
    !named(name, args.excludes) &&
    oldEnough(now - stat[args.age_stamp]) &&
    (stat.type !== 'file' || largeEnough(stat.size)) &&
    (mode === undefined || (args.exact_mode ? stat.mode === mode : (stat.mode & mode) !== 0));
}

export default defineModule({
  name: 'find',
  summary: 'List the files on the host that meet some conditions.',
  options,
  required: ['paths'],
  returns: {
    files: 'The matches, each described as by `stat`.',
    matched: 'How many there are.',
    examined: 'How many paths were looked at.',
    skipped_paths: 'The paths that could not be searched, each with the reason.',
  },
  examples: "- find:\n    paths: /var/log\n    patterns: '*.gz'\n    age: 4w\n  register: old_logs",

  async plan({ args, host, task }) {
    const { contains, limit = Infinity, checksum_algorithm: checksum } = args;
    if (limit <= 0) fail(`limit cannot be ${limit} (use None for unlimited)`);
    const skipped = new Map<string, string>();
    const onUnreadable = (path: string): void => void skipped.set(path, `[Errno 13] Permission denied: '${path}'`);
    // Ansible counts one level past `depth` as examined.
    const walk = { depth: args.recurse ? (args.depth || Infinity) + 1 : 1, follow: args.follow, onUnreadable };
    const [walks, meets] = await Promise.all([walkFolders(host, args.paths, walk), criteria(host, args)]);
    let warned = false;
    const passOver = (path: string, reason: string): void => {
      skipped.set(path, reason);
      task.warn(`Skipped '${path}' path due to this access issue: ${reason}\n`);
      warned = true;
    };
    for (const [index, path] of args.paths.entries()) if (!walks[index]) passOver(path, `'${path}' is not a directory`);

    const examined = walks.flatMap((found) => found ?? []);
    let matches = examined.filter(meets).map(({ stat }) => stat);
    if (contains !== undefined && args.file_type === 'file') {
      const folderOf = (file: string): string => args.paths.find((path) => file.startsWith(path)) ?? file;
      const onUndecodable = (file: string, reason: string): void => passOver(folderOf(file), reason);
      matches = await filterByContent(host, matches, { ...args, contains, onUndecodable });
    }
    const files = await Promise.all(
      matches.slice(0, limit).map(async (stat) => {
        const record = statRecord((args.get_checksum && (await host.stat(stat.path, { checksum }))) || stat);
        record.pw_name ??= '';
        record.gr_name ??= '';
        return Object.assign(record, { path: posix.normalize(stat.path) });
      }),
    );
    const outcome = files.length === limit ? 'Limit of matches reached' : 'All paths examined';
    const msg = warned ? 'Not all paths examined, check warnings for details' : outcome;
    return unchanged({ files, msg, matched: files.length, examined: examined.length, skipped_paths: skipped });
  },
});
