import type { Task } from '../playbook/model.ts';
import { ArgumentError, checkArguments, optionNames } from '../plugins/module-args.ts';
import type { Validator } from '../plugins/option-schema.ts';
import type { FoundModule } from '../plugins/registry.ts';
import type { Module } from '../sdk/module.ts';
import { originOf } from '../values/origins.ts';
import { str } from '../values/text.ts';
import { Deferred, type Dict, isDict, TemplateText, type Value } from '../values/value.ts';
import type { Findings } from './findings.ts';

function isLiteral(value: Value): boolean {
  return !(value instanceof Deferred) && (!(Array.isArray(value) || isDict(value)) || [...value.values()].every(isLiteral));
}

/** For one option at a time, which cannot be all that the module requires. */
function withoutRequired(validate: Validator): Validator {
  const partial: Validator = (data) => {
    partial.errors = validate(data)
      ? []
      : validate.errors?.filter(({ keyword, instancePath }) => keyword !== 'required' || instancePath !== '');
    return partial.errors?.length === 0;
  };
  return partial;
}

/** Checks each option's name, and its value unless that is a template. `args` includes those of the `args` keyword. */
export async function checkOptions(findings: Findings, task: Task, args: Dict, found: FoundModule): Promise<void> {
  const { module } = found;
  const action = str(task.action.name);
  const validate = await found.validator();
  const severity = task.keywords.has('ignore_errors') ? 'warning' : 'error';
  const passes = (rules: Module, validator: Validator, given: Dict, key?: Value): boolean => {
    try {
      return Boolean(checkArguments(rules, validator, given, action));
    } catch (error) {
      if (!(error instanceof ArgumentError)) throw error;
      const holder = isDict(task.action.moreArgs) && !task.action.args.has(key ?? null) ? task.action.moreArgs : task.action.args;
      const message = error.message.replace(/(?<=\?) Supported parameters include: .*/s, '');
      findings.add(severity, 'option', { message, origin: (key === undefined ? undefined : originOf(holder, key, 'key')) ?? task.origin });
      return false;
    }
  };
  const raw = args.get('_raw_params');
  if (typeof raw === 'string' && module.freeForm === undefined) {
    findings.add(severity, 'option', {
      message: `${action} takes no free-form text. Give each option as name=value, or as a mapping.`,
      origin: task.origin,
    });
  }
  const given: Dict = new Map(
    [...args].flatMap(([key, value]) => {
      const name = key === '_raw_params' ? module.freeForm : key;
      return typeof name === 'string' ? [[name, value]] : [];
    }),
  );
  const unconstrained: Module = {
    ...module,
    mutuallyExclusive: [],
    requiredTogether: [],
    requiredOneOf: [],
    requiredIf: [],
    requiredBy: {},
  };
  const verdicts = [...given].map(([key, value]) =>
    passes(unconstrained, withoutRequired(validate), new Map([[key, isLiteral(value) ? value : null]]), key),
  );
  const hasMore = given.size < args.size || task.action.moreArgs instanceof TemplateText || task.moduleDefaults.length > 0;
  if (hasMore || verdicts.includes(false)) return;
  if (isLiteral(given)) return void passes(module, validate, given);
  const named = new Set([...given.keys()].map((key) => optionNames(module.options).get(str(key))));
  const missing = module.required?.filter((name) => !named.has(name) && module.options[name]?.default === undefined) ?? [];
  if (missing.length > 0)
    findings.add(severity, 'option', { message: `missing required arguments: ${missing.toSorted().join(', ')}`, origin: task.origin });
}
