import {
  applyAttributes,
  attributeChange,
  change,
  describeFile,
  type Diff,
  exact,
  fail,
  type FileAttributes,
  type FileContext,
  type FileStat,
  type Plan,
  type Result,
  reviewAttributes,
  unchanged,
} from 'tsible/sdk';
import { setTimes, staleTimes, type Times } from './timestamps.ts';

/** The path that a `file` task is about, as it stands, and what is wanted of it. */
export interface Subject extends FileContext {
  readonly path: string;
  readonly own: FileStat | undefined;
  /** What the path leads to. */
  readonly followed: FileStat | undefined;
  readonly args: FileAttributes & { readonly src?: string; readonly follow: boolean; readonly force: boolean; readonly recurse: boolean };
  readonly times: Times;
}

export function stateOf(stat: FileStat | undefined): 'absent' | 'link' | 'directory' | 'hard' | 'file' {
  if (!stat) return 'absent';
  if (stat.type === 'link' || stat.type === 'directory') return stat.type;
  return stat.links > 1 ? 'hard' : 'file';
}

export function refuse({ path, own }: Subject, message: string, result?: Result): never {
  return fail(message, { path, ...result, ...describeFile(own) });
}

export interface StateDiff extends Diff {
  readonly before: Record<string, unknown>;
  readonly after: Record<string, unknown>;
}

export function stateDiff(path: string, before: string, after: string): StateDiff {
  return before === after ? { before: { path }, after: { path } } : { before: { path, state: before }, after: { path, state: after } };
}

export function addToDiff(diff: StateDiff, needed: StateDiff | undefined): void {
  Object.assign(diff.before, needed?.before);
  Object.assign(diff.after, needed?.after);
}

export interface Adjustment {
  /** The path whose attributes the diff shows. */
  readonly stat: FileStat;
  /** More paths that get the same attributes and times. */
  readonly others?: readonly FileStat[];
  readonly diff: StateDiff;
  /** The result's keys, and the path that the rest of it describes. */
  readonly result: Result;
  readonly described: FileStat | undefined;
}

/** The plan that gives existing paths their attributes and times. */
export async function planAdjustment(subject: Subject, { stat, others = [], diff, result, described }: Adjustment): Promise<Plan> {
  const { host, args, times } = subject;
  const [first, rest] = await Promise.all([
    reviewAttributes(subject, stat, args),
    Promise.all(others.map((other) => attributeChange(host, other, args))),
  ]);
  const changes = [first, ...rest].filter((entry) => entry !== undefined);
  const stale = [stat, ...others].filter((entry) => entry.type !== 'link' && staleTimes(entry, times).length);
  const known = { ...result, ...describeFile(described) };
  if (!changes.length && !stale.length) return unchanged({ ...known, diff: subject.task.diffMode ? diff : undefined });

  addToDiff(diff, first);
  for (const key of staleTimes(stat, times)) [diff.before[key], diff.after[key]] = [exact(stat[key]), exact(times[key]!.seconds)];
  return change({
    diff,
    result: known,
    async apply() {
      const [, , after] = await Promise.all([
        setTimes(
          host,
          stale.map(({ path }) => path),
          times,
        ),
        applyAttributes(host, changes),
        described && host.stat(described.resolved ?? described.path),
      ]);
      return describeFile(after);
    },
  });
}
