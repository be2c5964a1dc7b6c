import { TaskFailure } from '../../sdk/plan.ts';
import type { FileStat, ListOptions } from '../host.ts';
import type { Shell } from '../shell.ts';
import { statPath, wanted } from './looks.ts';
import { inRuns, operand, PRELUDE } from './script.ts';
import { Survey, SURVEY } from './survey.ts';

/** Up to this many folders, a few processes for each cost less than a second round trip. */
const FEW_FOLDERS = 8;

/** Under -L, `find` takes a link to a file for a file, and so cannot vouch for any. */
const LIST = `${PRELUDE}follow=$1 limit=$2 survey=$3 m=$4 a=$5 want=$6; shift 6
[ $# -gt 1 ] || [ -d "$1" ] || exit 3
command -v find >/dev/null || exit 127
[ "$follow" ] && plain= || plain=P
find $follow "$@" -mindepth 1 $limit -type f ! -path '*[\\\\\r\n]*' -exec sh -c "$survey" sh "$m" "$a" "$plain$want" {} + \\
  -o -exec sh -c "$survey" sh "$m" "$a" "$want" {} +
exit 0`;

interface Folder {
  readonly path: string;
  /** How `find` starts the paths inside it. */
  readonly root: string;
  entries?: FileStat[];
}

const withSlash = (path: string): string => (path.endsWith('/') ? path : `${path}/`);
const shown = ({ path, root }: Folder, found: string): string => withSlash(path) + found.slice(root.length).replace(/^\//, '');

/** Fills in the entries of folders that are sorted by their roots, none of which starts with another. */
async function listTogether(shell: Shell, folders: readonly Folder[], options: ListOptions): Promise<void> {
  const { depth = 1, follow, checksum, onUnreadable } = options;
  const survey = new Survey();
  const limit = Number.isFinite(depth) ? `-maxdepth ${depth}` : '';
  const settings = [follow ? '-L' : '', limit, SURVEY, survey.marker, checksum ?? 'sha1', wanted(options)];
  const reply = await shell.script(LIST, [...settings, ...folders.map(({ root }) => root)]);
  if (reply.rc === 3) return;
  if (reply.rc === 127) throw new TaskFailure('Failed to find required executable "find" on the host.');
  const whole = survey.take(reply) || (!reply.stdoutBytes.length && !reply.rc && !/^(?!find: )./m.test(reply.stderr));
  const refusals = Array.from(reply.stderr.matchAll(/^find: '?(.*?)'?: Permission denied$/gm), ([, refused]) => refused!);
  if (!whole || (refusals.length && !onUnreadable)) throw new TaskFailure(`Could not list ${folders[0]!.path}: ${reply.stderr.trim()}`);
  for (const refused of refusals) {
    const folder = folders.length > 1 ? folders.find(({ root }) => withSlash(refused).startsWith(root)) : folders[0];
    onUnreadable!(folder ? shown(folder, refused) : refused);
  }
  const paths = survey.paths().sort();
  let at = 0;
  for (const folder of folders) {
    folder.entries = [];
    for (; at < paths.length && (folders.length === 1 || paths[at]!.startsWith(folder.root)); at++) {
      const stat = survey.stat(paths[at]!, shown(folder, paths[at]!), follow, checksum);
      if (stat) folder.entries.push(stat);
    }
  }
}

/** Groups for `listTogether`. A folder joins the group after that of the one it lies in. */
function unnested(folders: readonly Folder[]): Folder[][] {
  const groups: Folder[][] = [];
  for (const folder of folders.toSorted((a, b) => Number(a.root > b.root) - Number(a.root < b.root))) {
    if (!groups.find((group) => !folder.root.startsWith(group.at(-1)!.root))?.push(folder)) groups.push([folder]);
  }
  return groups.flatMap((group) => inRuns(group, ({ root }) => root.length));
}

export async function listPaths(shell: Shell, paths: readonly string[], options: ListOptions = {}): Promise<(FileStat[] | undefined)[]> {
  const all = paths.map((path): Folder => ({ path, root: operand(withSlash(path)) }));
  let groups = all.map((folder) => [folder]);
  if (all.length > FEW_FOLDERS) {
    const stats = await Promise.all(all.map(({ root }) => statPath(shell, root, { follow: true })));
    // Some `find`s keep only one of several slashes at the end.
    const folders = all.filter(({ root }, index) => stats[index]?.type === 'directory' && !root.endsWith('//'));
    groups = [...unnested(folders), ...groups.filter(([folder]) => folder!.root.endsWith('//'))];
  }
  await Promise.all(groups.map((group) => listTogether(shell, group, options)));
  return all.map(({ entries }) => entries);
}
