import type { Project } from '../engine/project.ts';
import { titleOf } from '../engine/task-info.ts';
import { didYouMean } from '../errors/nearest.ts';
import { entriesOf } from '../playbook/keywords.ts';
import { fnmatch } from '../values/regex.ts';
import type { Findings } from './findings.ts';
import type { Outline } from './outline.ts';
import { patternOf } from './plain-names.ts';

export function checkHandlers({ config }: Project, findings: Findings, { play, tasks, unfollowed }: Outline): void {
  const names = new Set(
    play.roster.handlers
      .flat()
      .flatMap((handler) => [
        ...handler.listen,
        ...(handler.name === undefined
          ? []
          : ['', handler.role?.name, handler.role?.fullName].map((role) => titleOf(handler, handler.name, role))),
      ]),
  );
  const patterns = [...names].filter((name) => /\{[{%]/.test(name)).map(patternOf);
  for (const { value, origin } of tasks.flatMap(({ task }) => entriesOf(task.keywords.get('notify')))) {
    if (typeof value !== 'string' || names.has(value) || patterns.some((pattern) => fnmatch(value, pattern))) continue;
    const hint = didYouMean(value, names);
    // A role that is named only during the run brings its own handlers.
    const mayBeAdded = !hint && unfollowed.some(({ task }) => task.statement === 'include_role');
    const message = `This play has no handler that is named '${value}' or listens to it.${hint}`;
    findings.add(config.get('ERROR_ON_MISSING_HANDLER') && !mayBeAdded ? 'error' : 'warning', 'handler', { message, origin });
  }
}
