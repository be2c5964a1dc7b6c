import { existsSync } from 'node:fs';
import { findTaskFile } from '../playbook/find-file.ts';
import { inherit } from '../playbook/keywords.ts';
import { type Inherited, type Keyword, type Play, type Step, type Task, tasksOf } from '../playbook/model.ts';
import { readIncludedRole } from '../playbook/read-role.ts';
import { includedFileOf, includedRoleOf, readTaskFile } from '../playbook/read-steps.ts';
import { statementArgs } from '../playbook/read-task.ts';
import { type PlayReader, readEach, type Reader } from '../playbook/reading.ts';
import { str } from '../values/text.ts';
import { isDict, TemplateText } from '../values/value.ts';
import { missingFile } from './check-files.ts';
import type { Findings } from './findings.ts';
import { plainNames } from './plain-names.ts';

/** A task, with the includes that lead to it. */
export interface Placed {
  readonly task: Task;
  readonly play: Play;
  readonly includes: readonly Task[];
}

/** A play with all the tasks that can be found without a host. */
export interface Outline {
  readonly play: Play;
  readonly tasks: readonly Placed[];
  /** The includes whose names only a run can tell. */
  readonly unfollowed: readonly Placed[];
}

export const conditionsOf = ({ task, includes }: Placed): Keyword[] => [...includes, task].flatMap(({ when }) => when);

function readInclude(place: PlayReader, task: Task, name: string, findings: Findings): Step[] {
  const args = statementArgs(task.action);
  const apply = args.get('apply');
  const around: Inherited = { ...task.enclosing, collections: task.collections, vars: task.vars, parameters: task.parameters };
  const outer = isDict(apply) ? inherit(around, apply) : around;
  if (task.statement === 'include_role')
    return readIncludedRole(place, new Map(args).set('name', name), outer, { vars: [], dynamic: true, origin: task.origin });
  const path = findTaskFile(name, task, place.directory, true);
  if (existsSync(path)) return readTaskFile(place, path, outer, true, task.origin);
  findings.add('error', 'file', { message: missingFile('task file', name, [path]), origin: task.origin });
  return [];
}

/** `readerFor` gives the reader of the files that an include brings in. */
export function outlineOf(play: Play, findings: Findings, readerFor: (include: Placed) => Reader): Outline {
  const tasks: Placed[] = [];
  const unfollowed: Placed[] = [];
  const followed = new Set<string>();
  const add = (found: Iterable<Task>, includes: readonly Task[]): void => {
    for (const task of found) {
      const placed = { task, play, includes };
      tasks.push(placed);
      if (task.statement !== 'include_tasks' && task.statement !== 'include_role') continue;
      const args = statementArgs(task.action);
      const written = task.statement === 'include_role' ? includedRoleOf(args) : includedFileOf(args);
      const isOpen =
        task.action.moreArgs instanceof TemplateText ||
        [...args].some(([key, value]) => str(key).endsWith('_from') && value instanceof TemplateText);
      const names = isOpen ? undefined : plainNames(written, task, play.directory);
      if (!names) unfollowed.push(placed);
      for (const name of names ?? []) {
        // Following each statement once keeps a file that includes itself from going on for ever.
        const key = `${task.origin?.file}:${task.origin?.line} ${task.role?.path} ${name}`;
        if (followed.has(key)) continue;
        followed.add(key);
        const place = { reader: readerFor(placed), play, directory: play.directory, roster: play.roster };
        add(tasksOf(readEach(place.reader, [name], () => readInclude(place, task, name, findings))), [...includes, task]);
      }
    }
  };
  add(tasksOf(play.sections.flat()), []);
  // Included roles add their handlers to the roster.
  for (const handlers of play.roster.handlers) add(handlers, []);
  return { play, tasks, unfollowed };
}
