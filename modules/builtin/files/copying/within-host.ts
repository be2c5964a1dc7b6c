import { posix } from 'node:path';
import {
  attributeChange,
  change,
  describeFile,
  fail,
  type FileStat,
  groupBy,
  type Host,
  inRuns,
  operand,
  type Plan,
  planAttributes,
  settleAttributes,
  unchanged,
} from 'tsible/sdk';
import { joinPath } from '../folders.ts';
import type { CopyContext } from './options.ts';
import { findDestination, makeFolders, planSingleFile, withoutDiff } from './single-file.ts';
import { applyTree, compareTree, type TreeEntry } from './tree.ts';

/** Takes a folder, and the files whose namesakes it holds. Only GNU's `cp` can do it in one go. */
const COPY_TIMES = `to=$1; shift
cp --attributes-only --preserve=timestamps "$@" "$to" 2>/dev/null || for from do touch -c -r "$from" "$to\${from##*/}"; done`;

async function copyTimes(host: Host, entries: readonly TreeEntry[]): Promise<void> {
  const copies = entries.flatMap((entry) => (entry.type === 'file' ? [{ ...entry, ...(entry.content as { hostFile: string }) }] : []));
  await Promise.all(
    Array.from(groupBy(copies, ({ path }) => `${posix.dirname(operand(path))}/`)).flatMap(([folder, inside]) => {
      const sources = inside.map(({ hostFile }) => operand(hostFile));
      return inRuns(sources, (source) => source.length).map((run) => host.script(COPY_TIMES, [folder, ...run]));
    }),
  );
}

/** Takes pairs of a folder and the path of its copy, which must not lie inside it. Only GNU's `cp` can keep times alone. */
const COPY_FOLDERS = `while [ $# -gt 0 ]; do
  (cd -P "$1" && from=\${PWD%/} && cd "$OLDPWD" && cd -P "\${2%/*}/" && case $PWD/ in "$from"/*) false; esac) || exit
  cp -RPT --preserve=timestamps "$1/." "$2" || exit
  shift 2
done`;

/** Has `cp` make the folders that are wholly new, and gives the entries that are then still to be made. */
async function copyNewFolders<Entry extends TreeEntry>(host: Host, stale: Entry[], sourceOf: (path: string) => string): Promise<Entry[]> {
  const bare = (path: string): string => path.replace(/\/+$/, '');
  const folders = new Set(stale.filter(({ type }) => type === 'directory').map(({ path }) => bare(path)));
  const isInside = (path: string): boolean => folders.has(bare(posix.dirname(path)));
  const pairs = [...folders].filter((path) => !isInside(path)).map((path) => [operand(sourceOf(path)), operand(path)]);
  const replies = await Promise.all(inRuns(pairs, (pair) => pair.join().length).map((run) => host.script(COPY_FOLDERS, run.flat())));
  return replies.some(({ rc }) => rc) ? stale : stale.filter(({ type, path }) => type !== 'directory' && !isInside(path));
}

/** Files and folders bring their own modes. `mode` is for `dest` itself, whereas the owner and group are for all that it holds. */
async function planFolder(context: CopyContext, source: FileStat, follow: boolean, missing: readonly string[]): Promise<Plan> {
  const { host, args } = context;
  if (missing.length && !args.dest.endsWith('/')) fail(`Destination directory ${posix.dirname(args.dest)} does not exist`);
  const { owner, group } = args;
  const src = joinPath(source.path, '');
  const root = joinPath(args.dest, source.path.endsWith('/') ? '' : posix.basename(source.path));
  const enforced = { owner, group };
  const [inside = [], outer, inner, existing = []] = await Promise.all([
    host.list(src, { depth: Infinity, checksum: 'sha1', follow }),
    host.stat(args.dest, { follow: true }),
    host.stat(root, { follow: true }),
    (owner ?? group) === undefined ? undefined : host.list(root, { depth: Infinity }),
  ]);
  const [dest, top] = outer?.type === 'directory' || args.dest.endsWith('/') ? [root, inner] : [args.dest, outer];
  if (top && !args.force) return unchanged({ msg: 'file already exists', src: source.path, dest, ...describeFile(top) });
  const result = { dest, src: source.path, md5sum: null, checksum: null };
  if (top && top.type !== 'directory') fail(`Cannot copy the folder ${source.path} onto the file ${dest}`, result);

  const entries = inside.map(({ path: hostFile, type, mode, checksum, linkTarget }): TreeEntry => {
    const entry = { path: joinPath(root, hostFile.slice(src.length)), attributes: { owner, group, mode } };
    if (type === 'directory') return { ...entry, type };
    if (type === 'link') return { ...entry, type, target: linkTarget! };
    if (type === 'file') return { ...entry, type, content: { hostFile }, checksum };
    return fail(`Cannot copy invalid source '${hostFile}': not a file`);
  });
  entries.unshift({ type: 'directory', path: root, attributes: { owner, group, mode: source.mode }, enforced });
  const { stale = [], adjustments = [] } = (await compareTree(host, entries, true)) ?? {};
  const replaced = new Set(stale.map(({ path }) => path));
  const owned = await Promise.all(existing.filter(({ path }) => !replaced.has(path)).map((stat) => attributeChange(host, stat, enforced)));
  const changes = { stale, adjustments: [...adjustments, ...owned.filter((needed) => needed !== undefined)] };

  const attributes = { ...args, mode: args.mode === 'preserve' ? source.mode : args.mode };
  if (top && !stale.length && !changes.adjustments.length) {
    return withoutDiff(await planAttributes(context, { current: top, attributes, result }));
  }
  return change({
    result: { ...result, ...describeFile(top) },
    async apply() {
      // A `dest` that ends in a slash is made first, and so does not take its source's mode.
      await makeFolders(context, missing);
      const needed = stale.filter(({ path }) => !missing.includes(path.replace(/\/$/, '')));
      const sourceOf = (path: string): string => src + path.slice(joinPath(root, '').length);
      const rest = follow ? needed : await copyNewFolders(host, needed, sourceOf);
      const left = new Set(rest);
      const made = needed.filter((entry) => !left.has(entry));
      // If `cp` kept the modes, it would also drop the ACLs that the copies inherit.
      await host.setPermissions(
        made.map(({ path, type, attributes }) => ({ path, ...enforced, mode: type === 'link' ? undefined : Number(attributes.mode) })),
      );
      await applyTree(host, { ...changes, stale: rest }, { force: true });
      await copyTimes(
        host,
        rest.filter(({ current }) => !current),
      );
      return describeFile((await settleAttributes(host, [await host.stat(dest, { follow: true })], attributes))[0]);
    },
  });
}

export async function planWithinHost(context: CopyContext, src: string, localFollow: boolean): Promise<Plan> {
  const { host } = context;
  const [destination, source, md5] = await Promise.all([
    findDestination(context, posix.basename(src)),
    host.stat(src, { follow: true, checksum: 'sha1' }),
    // Hosts in FIPS mode have no MD5, which only the result would show.
    host.script('[ -f "$1" ] && md5sum <"$1"', [operand(src)]),
  ]);
  if (!source) fail(`Source ${src} not found`);
  if (source.type === 'directory') return planFolder(context, source, localFollow, destination.missing);
  if (source.type !== 'file') fail(`Cannot copy invalid source '${src}': not a file`);
  const checksum = source.checksum ?? fail(`Source ${src} not readable`);
  const md5sum = md5.stdout.split(' ')[0] || undefined;
  return planSingleFile(context, { content: { hostFile: src }, path: src, checksum, md5sum, mode: () => source.mode }, destination);
}
