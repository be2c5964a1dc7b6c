import { diagnose, type Origin, ParseError } from '../errors/errors.ts';
import { entriesOf } from '../playbook/keywords.ts';
import { type Playbook, type Step, type Task, tasksOf } from '../playbook/model.ts';
import { statementOf } from '../playbook/read-action.ts';
import { matchesTags } from '../playbook/select.ts';
import type { Located } from '../plugins/find/located.ts';
import { missingCore } from '../plugins/python/python-plugins.ts';
import { startsByItself } from '../plugins/self-starting.ts';
import { mentions } from '../template/mentions.ts';
import { str } from '../values/text.ts';
import { isDict, TemplateText, type Value } from '../values/value.ts';
import type { Project } from './project.ts';
import { orElse } from './task-info.ts';

interface Use {
  readonly kind: 'module' | 'filter' | 'test' | 'lookup';
  readonly name: string;
  readonly origin: Origin | undefined;
  /** It is in a branch, which need not be taken. */
  readonly guarded?: boolean;
}

function* usesIn(value: Value | undefined, isExpression = false, origin?: Origin): Generator<Use> {
  if (Array.isArray(value) || isDict(value)) for (const item of value.values()) yield* usesIn(item);
  else if (value instanceof TemplateText || (isExpression && typeof value === 'string')) {
    const options = value instanceof TemplateText ? { origin: value.origin } : { origin, expression: true };
    // A syntax error is reported by the task, if it runs.
    for (const { kind, ...mention } of orElse(() => mentions(str(value), options), [])) {
      if (kind !== 'variable' && kind !== 'template') yield { kind, ...mention };
    }
  }
}

function* usesOf(task: Task, readsTemplates: boolean): Generator<Use> {
  const { action, origin, loop } = task;
  if (!task.statement && typeof action.name === 'string' && !statementOf(action.name)) yield { kind: 'module', name: action.name, origin };
  if (loop?.lookup) yield { kind: 'lookup', name: loop.lookup, origin };
  if (!readsTemplates) return;
  yield* usesIn([action.args, action.moreArgs ?? null, loop?.value ?? null]);
  const conditions = ['changed_when', 'failed_when', 'until'].flatMap((keyword) => entriesOf(task.keywords.get(keyword)));
  for (const condition of [...task.when, ...conditions]) yield* usesIn(condition.value, true, condition.origin);
}

/** The tasks outside `rescue` sections. */
function* mainLine(steps: readonly Step[]): Generator<Task> {
  for (const step of steps) {
    if (step.kind === 'task') yield step;
    else yield* mainLine(step.kind === 'block' ? [...step.steps, ...step.always] : step.steps);
  }
}

/**
 * Before any host is touched: names the Python callbacks that will not run, and stops a run that is sure to need an
 * ansible-core that is not there. A task that may well be skipped is only warned of.
 */
export function checkPythonNeeds(project: Project, playbooks: readonly Playbook[]): void {
  const { registry, reporter, options } = project;
  for (const { file } of registry.list('output', { installed: false }).filter(startsByItself)) {
    reporter.warn({ message: `The callback ${file} is not supported, and will not run.` });
  }
  const readsTemplates = registry.mayHavePythonFunctions();
  const named = new Set<string>();
  const check = ({ kind, name, origin, guarded }: Use, collections: readonly string[], isSure: () => boolean): void => {
    if (kind === 'module' && !registry.locate('task', name, collections) && registry.hasModule(name, collections) && isSure()) {
      throw new ParseError(`couldn't resolve module/action '${name}'. ${registry.explainMissingModule(name, collections)}`, { origin });
    }
    if (!orElse(() => registry.needsPython(kind, name, collections), false) || registry.core()) return;
    const plugin = registry.locate(kind === 'module' ? 'task' : kind, name, collections) as Located;
    const error = Object.assign(missingCore(plugin), { origin });
    if (!guarded && isSure()) throw error;
    if (!named.has(`${kind} ${name}`)) reporter.warn(diagnose(error));
    named.add(`${kind} ${name}`);
  };
  for (const play of playbooks.flatMap(({ plays }) => plays)) {
    const patterns = entriesOf(play.keywords.get('hosts')).map(({ value }) => str(value));
    const hasHosts = (): boolean => patterns.some((pattern) => pattern.includes('{')) || project.inventory.match(patterns).length > 0;
    const sure = new Set(options.startAtTask === undefined ? mainLine(play.sections.flat()) : []);
    for (const task of [...tasksOf(play.sections.flat()), ...play.roster.handlers.flat()]) {
      if (!task.handler && !matchesTags(task.tags.flatMap(({ value }) => [value].flat()).map(str), project.tags)) continue;
      for (const use of usesOf(task, readsTemplates)) {
        check(use, use.kind === 'module' ? task.collections : [], () => sure.has(task) && task.when.length === 0 && hasHosts());
      }
    }
  }
}
