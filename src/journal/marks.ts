import { createHash } from 'node:crypto';
import { relative } from 'node:path';
import { titleOf } from '../engine/task-info.ts';
import type { Keyword, Keywords, Play, PlayHead, Task } from '../playbook/model.ts';
import { isDict, type Value } from '../values/value.ts';
import type { TaskMark } from './records.ts';
import { Encoder } from './values.ts';

/** The same whatever the order of keys, and whether or not YAML's anchors were used. */
function canonical(value: Value): string {
  if (isDict(value))
    return `{${Array.from(value, ([key, item]) => `${canonical(key)}:${canonical(item)}`)
      .toSorted()
      .join()}}`;
  return Array.isArray(value) ? `[${value.map(canonical).join()}]` : JSON.stringify(new Encoder().encode(value));
}

export function digestOf(value: Value): string {
  return createHash('sha256').update(canonical(value)).digest('base64url').slice(0, 22);
}

function contentOf(task: Task): Value {
  const values = (list: readonly Keyword[]): Value => list.map(({ value }) => value);
  const named = (keywords: Keywords): Value => new Map(Array.from(keywords, ([name, { value }]) => [name, value]));
  const { name, args, moreArgs } = task.action;
  return [
    titleOf(task),
    name,
    args,
    moreArgs ?? null,
    task.register ?? null,
    task.loop?.lookup ?? null,
    task.loop?.value ?? null,
    named(task.loopControl),
    named(task.keywords),
    values(task.when),
    values(task.environment),
    values(task.moduleDefaults),
    [...task.vars],
  ];
}

const marks = new WeakMap<Task, TaskMark>();

export function markOf(task: Task, play: PlayHead & Partial<Play>): TaskMark {
  let mark = marks.get(task);
  if (!mark) {
    const { file = '', line } = task.origin ?? {};
    const role = task === play.gatherFacts ? 'gathering' : task.statement ? 'include' : undefined;
    mark = {
      title: titleOf(task),
      file: file.startsWith('/') ? relative(play.directory, file) : file,
      line,
      digest: digestOf(contentOf(task)),
      role,
    };
    marks.set(task, mark);
  }
  return mark;
}

/** Whether the two may be one task before and after an edit. */
export const isAlike = (one: TaskMark, other: TaskMark): boolean => one.title === other.title && one.file === other.file;

export const describeMark = ({ title, file, line }: TaskMark): string => `'${title}' (${file}${line ? `:${line}` : ''})`;
