import { type Origin, TsibleError } from '../errors/errors.ts';
import { entriesOf } from '../playbook/keywords.ts';
import type { Keyword } from '../playbook/model.ts';
import { optionNames } from '../plugins/module-args.ts';
import type { FoundModule } from '../plugins/registry.ts';
import type { Expression } from '../sdk/options.ts';
import { putEntry, withMark } from '../values/marks.ts';
import { originOf } from '../values/origins.ts';
import { repr, str, typeName } from '../values/text.ts';
import { type Dict, isDict, OMIT, Opaque, TemplateText, type Value } from '../values/value.ts';
import { orElse } from './task-info.ts';
import { isAllTemplate, type TaskView } from './task-view.ts';

/** Arguments from one place. `template` is what gave them, if the task did not spell them out. */
interface Source {
  readonly args: Dict;
  readonly template?: Value;
}

/** The expressions of one option, on their way to the module. */
export class Expressions extends Opaque {
  readonly typeName = 'list';
  readonly list: Expression[];

  constructor(list: Expression[]) {
    super();
    this.list = list;
  }

  override repr(): string {
    return repr(this.data());
  }

  override data(): Value {
    return this.list.map(({ source }) => source);
  }
}

function expression(view: TaskView, keyword: Keyword, template: Value | undefined): Expression {
  const { value, origin } = keyword;
  const checked = (): void => {
    if (template !== undefined && typeof value === 'string') view.expectAuthored(template, value, origin);
  };
  return {
    source: value instanceof TemplateText ? value.source : value,
    holds() {
      checked();
      return view.holds(keyword);
    },
    inspect() {
      checked();
      const text = view.templar.resolve(value);
      if (typeof text !== 'string')
        throw new TsibleError(`An expression must be text, not ${typeName(text)}. Leave out the {{ }}.`, { origin });
      if (value !== text) view.expectAuthored(value, text, origin);
      return { text, value: view.leniently((options) => view.templar.evaluate(text, origin, options), origin) };
    },
  };
}

function expressionsOf(view: TaskView, value: Value, origin: Origin | undefined, template: Value | undefined): Value {
  const given = isAllTemplate(value) ? orElse(() => view.templar.lazy(value), value) : value;
  if (given === OMIT) return given;
  const [list, from] = Array.isArray(given) && given !== value ? [view.templar.resolve(value), value] : [value, template];
  return new Expressions(entriesOf({ value: list, origin }).map((keyword) => expression(view, keyword, from)));
}

function sourceOf(view: TaskView, written: Value, what: string, origin: Origin | undefined): Source[] {
  if (isDict(written)) return [{ args: written }];
  const args = view.templar.resolve(written);
  if (args === OMIT || args === null) return [];
  if (!isDict(args)) throw new TsibleError(`${what} must be a mapping, not ${typeName(args)}.`, { origin });
  return [{ args, template: written }];
}

/** An inner `module_defaults` entry replaces an outer one of the same name, and a module's own beats its group's. */
function defaultsFor(view: TaskView, { fullName }: FoundModule): Source[] {
  const {
    project: { registry },
    task,
  } = view;
  if (task.moduleDefaults.length === 0) return [];
  const [groups, own] = [new Map<string, Source[]>(), new Map<string, Source[]>()];
  for (const { value, origin } of task.moduleDefaults) {
    for (const { args: entries, template } of sourceOf(view, value, 'module_defaults', origin)) {
      for (const [key, args] of entries) {
        const name = str(key);
        const isGroup = name.startsWith('group/');
        if (!registry.defaultsApply(name, fullName)) continue;
        const sources = sourceOf(view, args, `The defaults of ${name}`, origin).map((source) => ({ template, ...source }));
        (isGroup ? groups : own).set(isGroup ? name : fullName, sources);
      }
    }
  }
  return [...groups.values(), ...own.values()].flat();
}

function ownSources(view: TaskView, freeForm: string | undefined, action: string): Source[] {
  const { args, moreArgs } = view.task.action;
  const { origin } = view.task;
  const more = moreArgs === undefined ? [] : sourceOf(view, moreArgs, 'The `args` keyword', origin);
  const raw = args.get('_raw_params');
  if (raw === undefined || freeForm !== undefined) return [...more, { args }];
  if (!isAllTemplate(raw)) {
    throw new TsibleError(`Action '${action}' does not support raw params.`, {
      origin: originOf(args, '_raw_params'),
      help: 'Give each option as name=value, or as a mapping.',
    });
  }
  return [
    ...more,
    ...sourceOf(view, raw, `The arguments of ${action}`, origin),
    { args: new Map([...args].filter(([key]) => key !== '_raw_params')) },
  ];
}

function finalize(view: TaskView, sources: readonly Source[], found: FoundModule | undefined, deferred: readonly string[]): Dict {
  const { options = {}, freeForm = '_raw_params' } = found?.module ?? {};
  const names = optionNames(options);
  const given: Dict = new Map();
  for (const { args, template } of sources.toReversed()) {
    for (const [key, written] of args) {
      const name = key === '_raw_params' ? freeForm : typeof key === 'string' ? key : view.templar.resolve(key);
      if (given.has(name)) {
        if (name === freeForm && args.has('_raw_params') && args.has(freeForm) && name !== '_raw_params')
          throw new TsibleError(`Give either free-form text or '${freeForm}', not both.`);
        continue;
      }
      try {
        const value = options[names.get(str(name)) ?? '']?.expression
          ? expressionsOf(view, written, originOf(args, key), template)
          : typeof written !== 'object' || template !== undefined || deferred.includes(str(name))
            ? withMark(args, key, written)
            : view.templar.resolveMarked(written);
        putEntry(given, name, value);
      } catch (cause) {
        throw new TsibleError(`Error while resolving value for '${str(key)}'.`, { origin: originOf(args, key), cause });
      }
    }
  }
  // An omitted argument hides its module default too.
  for (const [name, value] of given) if (value === OMIT) given.delete(name);
  return given;
}

/** The task's arguments with their templates evaluated, over its `args` and `module_defaults`. */
export function moduleArguments(view: TaskView, found: FoundModule): Dict {
  try {
    return finalize(view, [...defaultsFor(view, found), ...ownSources(view, found.module.freeForm, found.fullName)], found, []);
  } catch (cause) {
    throw new TsibleError(`Finalization of task args for '${found.fullName}' failed.`, { origin: view.task.origin, cause });
  }
}

/** What `module_defaults` add when one module hands over to another, as `package` does to `apt`. */
export function withModuleDefaults(view: TaskView, found: FoundModule, args: Dict): Dict {
  return view.task.moduleDefaults.length === 0 ? args : finalize(view, [...defaultsFor(view, found), { args, template: null }], found, []);
}

/** The options of an include. What is under `apply` is left for the included tasks to evaluate. */
export function includeArguments(view: TaskView): Dict {
  return finalize(view, ownSources(view, '_raw_params', str(view.task.action.name)), undefined, ['apply']);
}
