import { change, describeFile, fail, operand, permissionsFor, type Plan, reviewNewPath, settleAttributes, unchanged } from 'tsible/sdk';
import { addToDiff, planAdjustment, refuse, stateDiff, stateOf, type Subject } from './subject.ts';
import { setTimes } from './timestamps.ts';

export async function planAbsent({ host, task, path, own }: Subject): Promise<Plan> {
  if (!own) return unchanged({ path, state: 'absent' });
  const diff = stateDiff(path, stateOf(own), 'absent');
  if (task.diffMode && own.type === 'directory') {
    const inside = (await host.list(path, { depth: Infinity })) ?? [];
    const paths = (folders: boolean): string[] => inside.flatMap((entry) => ((entry.type === 'directory') === folders ? entry.path : []));
    diff.before.path_content = { directories: paths(true), files: paths(false) };
  }
  return change({ diff, result: { path, ...(task.checkMode ? describeFile(own) : { state: 'absent' }) }, apply: () => host.remove(path) });
}

export async function planExistingFile(subject: Subject): Promise<Plan> {
  const { host, own, followed, args } = subject;
  const through = args.follow && own?.type === 'link';
  const stat = through ? followed : own;
  const path = through ? (followed?.resolved ?? (await host.realPath(subject.path))) : subject.path;
  const state = stateOf(stat);
  if (!stat || (state !== 'file' && state !== 'hard')) {
    refuse({ ...subject, path, own: stat }, `file (${path}) is ${state}, cannot continue`, { state });
  }
  return planAdjustment(subject, { stat, diff: stateDiff(path, state, 'file'), result: { path }, described: stat });
}

export async function planTouch(subject: Subject): Promise<Plan> {
  const { host, path, own, followed, args, times } = subject;
  const diff = stateDiff(path, stateOf(own), 'touch');
  if (own) {
    const stat = args.follow ? followed : own;
    if (!stat) refuse(subject, `Error while updating modification or access time: ${path} leads nowhere`);
    return planAdjustment(subject, { stat, diff, result: { dest: path }, described: own });
  }
  if (subject.task.diffMode) addToDiff(diff, await reviewNewPath(subject, path, 'file', args));
  return change({
    diff: subject.task.checkMode ? undefined : diff,
    result: { dest: path },
    async apply() {
      const permissions = await permissionsFor(host, args);
      const { rc, stderr } = await host.script('true >>"$1"', [operand(path)]);
      if (rc) fail(`Error, could not touch target: ${stderr.trim()}`, { path });
      try {
        const [, , made] = await Promise.all([
          setTimes(host, [path], times),
          host.setPermissions([{ path, ...permissions }]),
          host.stat(path),
        ]);
        return describeFile((await settleAttributes(host, [made], { ...args, mode: permissions.mode }))[0]);
      } catch (error) {
        await host.remove(path);
        throw error;
      }
    },
  });
}
