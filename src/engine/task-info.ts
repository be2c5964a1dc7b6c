import { TsibleError } from '../errors/errors.ts';
import type { Task } from '../playbook/model.ts';
import { includedRoleOf } from '../playbook/read-steps.ts';
import { statementArgs } from '../playbook/read-task.ts';
import { matchesTags } from '../playbook/select.ts';
import { str } from '../values/text.ts';
import { OMIT, TemplateText, type Value } from '../values/value.ts';
import type { PlayVariables } from '../variables/play-variables.ts';
import type { TaskInfo } from './events.ts';
import type { Project } from './project.ts';
import { TaskView } from './task-view.ts';

/** What Ansible calls a task: its role, then its name or else its action. */
export function titleOf(task: Task, name: Value | undefined = task.name, roleName = task.role?.fullName): string {
  const own = name === undefined || name === null || name === OMIT ? '' : str(name);
  if (task.statement === 'include_role') return own || `${str(task.action.name)} : ${str(includedRoleOf(statementArgs(task.action)))}`;
  return (roleName ? `${roleName} : ` : '') + (own || str(task.action.name));
}

/** A keyword that cannot be evaluated yet fails the task later, where the error can be rescued. */
export function orElse<T>(evaluate: () => T, fallback: T): T {
  try {
    return evaluate();
  } catch (error) {
    if (error instanceof TsibleError) return fallback;
    throw error;
  }
}

/** A `no_log` that cannot be evaluated counts as true. */
export function isHidden(view: TaskView): boolean {
  return orElse(() => view.keywords.flag('no_log') ?? view.project.config.get('DEFAULT_NO_LOG'), true);
}

export function isCheckMode(view: TaskView): boolean {
  return view.keywords.flag('check_mode') ?? Boolean(view.project.options.check);
}

/** `early` leaves the name as it is written and the keywords unread, since their templates must wait for the task's turn. */
export function describeTask(view: TaskView, { early = false } = {}): TaskInfo {
  const { task, project } = view;
  const { name: written } = task;
  const name =
    written instanceof TemplateText && !early
      ? orElse(() => view.leniently((options) => view.templar.resolve(written, options), written.origin), written)
      : written;
  const action = str(task.action.name);
  const module = orElse(() => str(view.templar.resolve(task.action.name)), action);
  const noLog = early || isHidden(view);
  return {
    id: task.id,
    name: titleOf(task, name),
    action,
    resolvedAction: task.statement
      ? `ansible.builtin.${task.statement}`
      : (project.registry.module(module, task.collections)?.fullName ?? module),
    role: task.role?.fullName,
    args: noLog ? new Map() : task.action.args,
    handler: task.handler,
    checkMode: !early && orElse(() => isCheckMode(view), false),
    noLog,
    loopWith: task.loop?.lookup,
    origin: task.origin,
  };
}

export function tagsOf(project: Project, play: PlayVariables, task: Task): string[] {
  const tags = task.tags.map(({ value }) =>
    typeof value === 'string' ? value : new TaskView(project, play, task, undefined).templar.resolve(value),
  );
  return [...new Set((tags as unknown[]).flat(2).map((tag) => str(tag as Value)))];
}

export function isSelected(project: Project, play: PlayVariables, task: Task): boolean {
  return matchesTags(tagsOf(project, play, task), project.tags);
}
