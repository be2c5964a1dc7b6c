import { change, describeFile, type FileStat, type Plan, reviewAttributes, settleAttributes, unchanged } from 'tsible/sdk';
import { joinPath } from '../folders.ts';
import { makeLinks } from '../links.ts';
import { addToDiff, planAdjustment, refuse, type StateDiff, stateDiff, stateOf, type Subject } from './subject.ts';
import { setTimes } from './timestamps.ts';

const DANGLING = 'Cannot set fs attributes on a non-existent symlink target. follow should be set to False to avoid this.';

/** Where a symbolic link at `path` that holds `src` leads. */
export function linkDestination(path: string, src: string): string {
  return joinPath(path.slice(0, path.lastIndexOf('/') + 1), src);
}

async function planNewLink(
  subject: Subject,
  target: string,
  kind: 'symbolic' | 'hard',
  diff: StateDiff,
  source: FileStat | undefined,
): Promise<Plan> {
  const { host, task, path, own, followed, args, times } = subject;
  if (own?.type === 'link') [diff.before.src, diff.after.src] = [own.linkTarget, args.src];
  // Check mode makes no link, so it shows the change to what is there now.
  const adjusted = task.checkMode ? followed && (args.follow ? followed : own) : (args.follow || kind === 'hard') && source;
  if (task.diffMode && adjusted) addToDiff(diff, await reviewAttributes(subject, adjusted, args));
  return change({
    diff,
    result: { dest: path, src: args.src, ...(task.checkMode && followed && describeFile(own)) },
    async apply() {
      const [, link, behind] = await Promise.all([
        makeLinks(host, [{ path, target }], kind),
        host.stat(path),
        host.stat(path, { follow: true }),
      ]);
      if (args.follow && !behind) task.warn(DANGLING);
      if (behind) await setTimes(host, [path], times);
      const [settled] = await settleAttributes(host, [args.follow ? behind : link], args);
      return behind && describeFile(args.follow && kind === 'symbolic' ? link : settled);
    },
  });
}

/** `source` is what the link would lead to. */
export async function planSymbolicLink(subject: Subject, source: FileStat | undefined): Promise<Plan> {
  const {
    host,
    task,
    path,
    own,
    followed,
    args: { force, follow },
  } = subject;
  const src = subject.args.src ?? (follow && followed ? own?.linkTarget : undefined);
  const state = stateOf(own);
  if (!force && subject.args.src !== undefined && !source) {
    const absent = linkDestination(path, subject.args.src);
    refuse(subject, `src file does not exist, use 'force=yes' if you really want to create the link: ${absent}`, { src });
  }
  if (own && state !== 'link' && !force) refuse(subject, `refusing to convert from ${state} to symlink for ${path}`);
  if (state === 'directory' && (await host.list(path))?.length) {
    refuse(subject, `the directory ${path} is not empty, refusing to convert it`);
  }

  const diff = stateDiff(path, state, 'link');
  if (own?.type !== 'link' || (src !== undefined && src !== own.linkTarget)) {
    return planNewLink(subject, src ?? refuse(subject, 'src is required for creating new symlinks'), 'symbolic', diff, source);
  }
  const result = { dest: path, src: src ?? null };
  const stat = follow ? followed : own;
  if (stat) return planAdjustment(subject, { stat, diff, result, described: followed && own });
  if (!task.checkMode) task.warn(DANGLING);
  return unchanged(result);
}

/** `source` is what `src` leads to. */
export async function planHardLink(subject: Subject, source: FileStat | undefined): Promise<Plan> {
  const {
    path,
    own,
    followed,
    args: { src, force, follow },
  } = subject;
  const state = stateOf(own);
  const result = { dest: path, src: src ?? null };
  if (src === undefined && state !== 'hard') refuse(subject, 'src is required for creating new hardlinks');
  if (src !== undefined && !source) refuse(subject, 'src does not exist', { path: undefined, ...result });

  const diff = stateDiff(path, state, 'hard');
  const same = !source || (own?.type === 'link' ? own.linkTarget === src : own?.inode === source.inode && own.device === source.device);
  if (own && same) return planAdjustment(subject, { stat: (follow && followed) || own, diff, result, described: own });
  if (state === 'directory') refuse(subject, 'Cannot link: different hard link exists at destination', { path: undefined, ...result });
  if (!force && (state === 'hard' || state === 'file')) {
    const obstacle = state === 'hard' ? 'different hard link' : state;
    refuse(subject, `Cannot link, ${obstacle} exists at destination`, { path: undefined, ...result });
  }
  return planNewLink(subject, (follow && source!.resolved) || src!, 'hard', diff, source);
}
