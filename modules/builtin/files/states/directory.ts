import {
  change,
  describeFile,
  type FileStat,
  type Host,
  labelsOf,
  permissionsFor,
  type Plan,
  reviewNewPath,
  settleAttributes,
} from 'tsible/sdk';
import { missingFolders } from '../folders.ts';
import { addToDiff, planAdjustment, refuse, stateDiff, stateOf, type Subject } from './subject.ts';
import { setTimes } from './timestamps.ts';

/** Everything below a folder, and with `follow`, whatever its links lead to. Each is given once, so a loop of links ends. */
async function descendants(host: Host, root: FileStat, follow: boolean): Promise<FileStat[]> {
  const identity = ({ device, inode }: FileStat): string => `${device}:${inode}`;
  const seen = new Map([[identity(root), root]]);
  const unseen = (stat: FileStat | undefined): stat is FileStat => stat !== undefined && seen.size < seen.set(identity(stat), stat).size;
  for (let folders = [root]; folders.length;) {
    const inside = (await Promise.all(folders.map(({ path }) => host.list(path, { depth: Infinity })))).flat().filter(unseen);
    const links = follow ? inside.filter(({ type }) => type === 'link') : [];
    const targets = await Promise.all(links.map(({ path }) => host.stat(path, { follow: true })));
    folders = targets.filter(unseen).filter(({ type }) => type === 'directory');
  }
  return [...seen.values()].slice(1);
}

async function planNewDirectory(subject: Subject, path: string, missing: readonly string[]): Promise<Plan> {
  const { host, task, args, times } = subject;
  const diff = stateDiff(path, 'absent', 'directory');
  if (task.diffMode) addToDiff(diff, await reviewNewPath(subject, path, 'directory', args));
  return change({
    diff,
    result: { path },
    async apply() {
      const permissions = await permissionsFor(host, args, 'directory');
      // A symbolic mode starts from the folder as it is made, which may have inherited the set-group-ID bit.
      const symbolic = typeof args.mode === 'string' && !/^\d+$/.test(args.mode);
      const [, , ...made] = await Promise.all([
        host.makeDirectories(missing.map((folder) => ({ path: folder, ...permissions, ...(symbolic && { mode: undefined }) }))),
        setTimes(host, [path], times),
        ...missing.map((folder) => host.stat(folder)),
      ]);
      return describeFile((await settleAttributes(host, made, { ...labelsOf(args), mode: symbolic ? args.mode : undefined })).at(-1));
    },
  });
}

/** `missing` holds the folders on the way to the path that do not exist. */
export async function planDirectory(subject: Subject, missing: readonly string[]): Promise<Plan> {
  const { host, own, followed, args } = subject;
  const through = args.follow && own?.type === 'link';
  const stat = through ? followed : own;
  const path = through ? (followed?.resolved ?? (await host.realPath(subject.path))) : subject.path;
  if (!stat && !path) refuse(subject, 'There was an issue creating  as requested: the path is empty');
  if (!stat) return planNewDirectory(subject, path, through ? await missingFolders(host, path) : missing);
  if (stat.type !== 'directory') refuse({ ...subject, path, own: stat }, `${path} already exists as a ${stateOf(stat)}`);
  const others = args.recurse ? await descendants(host, stat, args.follow) : [];
  return planAdjustment(subject, { stat, others, diff: stateDiff(path, 'directory', 'directory'), result: { path }, described: stat });
}
