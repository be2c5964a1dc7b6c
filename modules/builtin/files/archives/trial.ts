import { type FileStat, fnmatch } from 'tsible/sdk';
import { scratchPath } from '../../network/http/scratch.ts';
import { joinPath } from '../folders.ts';
import type { Comparison, Unpacking, Unreadable } from './archive.ts';
import { refuseParentSteps } from './containment.ts';
import { execHeld } from './held-output.ts';

/** A tool that cannot compare an archive with a folder. */
export interface Tool {
  readonly list: readonly string[];
  names(listing: string): string[];
  /** `spared` names members to leave out, as patterns. */
  unpack(folder: string, spared: readonly string[]): string[];
}

export function unzipTool({ src, args }: Unpacking): Tool {
  return {
    list: ['unzip', '-l', src],
    names: (listing) => Array.from(listing.matchAll(/^ *\d+ +[\d-]{8,10} +\d\d:\d\d {3}(.*)$/gm), ([, name]) => name!),
    unpack(folder, spared) {
      const excluded = [...args.exclude, ...spared];
      return ['unzip', '-o', ...args.extra_opts, src, ...args.include, ...(excluded.length ? ['-x', ...excluded] : []), '-d', folder];
    },
  };
}

const DECOMPRESSION: Readonly<Record<string, string>> = { '\x1f\x8b': 'z', BZ: 'j', '\xfd7': 'J' };

/** The tar of BusyBox or BSD, which may not see from the file's first two bytes how it is compressed. */
export function plainTarTool({ src, args }: Unpacking, program: string, magic: string): Tool {
  const flag = DECOMPRESSION[magic] ?? '';
  return {
    list: [program, `-t${flag}f`, src],
    names: (listing) => listing.split('\n').filter(Boolean),
    unpack: (folder, spared) => [
      program,
      `-x${flag}f`,
      src,
      '-C',
      folder,
      ...args.extra_opts,
      ...[...args.exclude, ...spared].map((pattern) => `--exclude=${pattern}`),
      ...args.include,
    ],
  };
}

/** The difference in rsync's shorthand, as Ansible shows it; nothing if there is none. */
function itemize({ args }: Unpacking, packed: FileStat, held: FileStat | undefined): string | undefined {
  const kind = packed.type === 'directory' ? 'd' : packed.type === 'link' ? 'L' : 'f';
  if (held?.type !== packed.type) return `${held ? 'c' : '>'}${kind}++++++.??`;
  const isFile = kind === 'f';
  // BusyBox's unzip gives a file the time of unpacking, which says nothing.
  const dated = isFile && Math.abs(packed.ctime - packed.mtime) > 1;
  const flags = [
    held.checksum !== packed.checksum || held.linkTarget !== packed.linkTarget ? 'c' : '.',
    isFile && held.size !== packed.size ? 's' : '.',
    dated && held.mtime !== packed.mtime ? 't' : '.',
    isFile && !args.mode && held.mode !== packed.mode ? 'p' : '.',
    isFile && !args.owner && held.uid !== packed.uid ? 'o' : '.',
  ].join('');
  return /\w/.test(flags) ? `.${kind}${flags}..??` : undefined;
}

/** Whether the listing alone tells what unpacking writes, and none of that is there. Tools garble some characters in a listing. */
async function isAllNew({ host, task, dest, args }: Unpacking, names: readonly string[]): Promise<boolean> {
  const isWhole = [args.extra_opts, args.include, args.exclude].every((words) => words.length === 0);
  if (task.diffMode || !isWhole || !names.length || names.some((name) => /[^\w /.,+=@$()-]/.test(name))) return false;
  const tops = new Set(names.map((name) => name.split('/')[0]!));
  return (await Promise.all(Array.from(tops, (top) => host.stat(joinPath(dest, top))))).every((stat) => !stat);
}

/** Unpacks the archive in the shell's private folder, and compares that with the destination. */
export async function compareByTrial(unpacking: Unpacking, tool: Tool): Promise<Comparison | Unreadable> {
  const { host, dest, args } = unpacking;
  const listing = await execHeld(host, tool.list);
  if (listing.rc === 127) return { reason: `Unable to find required '${tool.list[0]}' binary in the path.` };
  if (listing.rc) return { reason: `Command "${tool.list[0]}" could not handle archive: ${listing.stderr}` };
  const matches = (name: string, patterns: readonly string[]): boolean => patterns.some((pattern) => fnmatch(name, pattern));
  const names = tool
    .names(listing.stdout)
    .filter((name) => (args.include.length ? matches(name, args.include) : !matches(name, args.exclude)));
  // BusyBox lists such a name without its leading steps, and only remarks on them.
  refuseParentSteps([...names, ...(listing.stderr.match(/(?<=removing leading ')[^']*/g) ?? [])]);
  if (await isAllNew(unpacking, names)) {
    const differences = names.map((name) => `>${name.endsWith('/') ? 'd' : 'f'}++++++.?? ${name}`);
    return { names, members: names, differences, command: tool.unpack(dest, []) };
  }

  const trial = await scratchPath(host);
  const [, unpacked, entries = []] = await Promise.all([
    host.makeDirectory(trial),
    host.script('exec "$@" >/dev/null', tool.unpack(trial, [])),
    host.list(trial, { depth: Infinity, checksum: 'sha1' }),
    host.script('rm -rf "$1" 2>/dev/null || { chmod -R u+rwX "$1"; rm -rf "$1"; }', [trial]),
  ]);
  if (unpacked.rc) return { reason: `Command "${tool.list[0]}" could not handle archive: ${unpacked.stderr}` };

  const listed = new Map(names.map((name, place) => [name.replace(/^\.\//, ''), place]));
  const compared = await Promise.all(
    entries.map(async (packed) => {
      const isFolder = packed.type === 'directory';
      const name = packed.path.slice(trial.length + 1) + (isFolder ? '/' : '');
      const held = await host.stat(joinPath(dest, name), { follow: isFolder, checksum: 'sha1' });
      const newer = args.keep_newer && held?.type === 'file' && held.mtime > packed.mtime;
      return { name, newer, isMember: !isFolder || listed.has(name), difference: newer ? undefined : itemize(unpacking, packed, held) };
    }),
  );
  compared.sort((a, b) => (listed.get(a.name) ?? names.length) - (listed.get(b.name) ?? names.length));
  return {
    names,
    members: compared.filter(({ isMember }) => isMember).map(({ name }) => name),
    differences: compared.flatMap(({ name, isMember, difference }) => (difference && isMember ? `${difference} ${name}` : [])),
    command: tool.unpack(
      dest,
      compared.filter(({ newer }) => newer).map(({ name }) => name.replace(/[*?[\\]/g, '\\$&')),
    ),
  };
}
