import { decodeEscapes, decodeText, fnmatch } from 'tsible/sdk';
import type { Comparison, Unpacking, Unreadable } from './archive.ts';

const ENGLISH = { LC_ALL: 'C', LANGUAGE: 'C' };
const ALWAYS_DIFFERENT = /: (Mod time differs|Symlink differs|Contents differ|Size differs|File type differs)$|: Invalid (owner|group)/;
// Stripped components leave an empty name, which is missing for ever.
const MISSING = /(?<!: ): Warning: Cannot stat: No such file or directory$/;

/** GNU tar compares an archive with a folder by itself. */
export async function compareByTar({ host, src, dest, args }: Unpacking, program: string): Promise<Comparison | Unreadable> {
  const excluded = args.exclude.map((pattern) => pattern.replace(/\/+$/, ''));
  const command = (action: string, ...extra: string[]): string[] => [
    program,
    action,
    '-C',
    dest,
    ...(args.extra_opts.length ? ['--show-transformed-names', ...args.extra_opts] : []),
    ...extra,
    ...excluded.map((pattern) => `--exclude=${pattern}`),
    '--force-local',
    '-f',
    src,
    ...args.include,
  ];
  const owners = [...(args.owner ? [`--owner=${args.owner}`] : []), ...(args.group ? [`--group=${args.group}`] : [])];
  const how = [...owners, ...(args.keep_newer ? ['--keep-newer-files'] : [])];
  const [listing, compared, { uid }] = await Promise.all([
    host.exec([...command('--list'), '--quoting-style=escape'], { cwd: dest, env: ENGLISH }),
    host.exec(command('--diff', ...how), { cwd: dest, env: ENGLISH }),
    host.identity(),
  ]);
  if (listing.rc) return { reason: `Command "${program}" failed. Unable to list files in the archive: ${listing.stderr}` };

  // In the C locale every byte outside ASCII is an octal escape.
  const names = listing.stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => decodeText(Buffer.from(decodeEscapes(line), 'latin1')).replace(/^\/+/, ''))
    .filter((name) => !excluded.some((pattern) => fnmatch(name, pattern)));
  if (!names.length) return { reason: `Command "${program}" found no files in archive. Empty archive files are not supported.` };

  const counts = (line: string): boolean =>
    ALWAYS_DIFFERENT.test(line) ||
    MISSING.test(line) ||
    (uid === 0 && !args.owner && line.endsWith(': Uid differs')) ||
    (uid === 0 && !args.group && line.endsWith(': Gid differs')) ||
    (!args.mode && line.endsWith(': Mode differs'));
  const differences = `${compared.stdout}\n${compared.stderr}`.split('\n').filter(counts);
  return { names, members: names, differences, command: command('--extract', ...how), replacesLinks: true };
}
