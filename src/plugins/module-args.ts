import type { ErrorObject } from 'ajv';
import { messageOf } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import type { Module } from '../sdk/module.ts';
import type { Option, Options } from '../sdk/options.ts';
import { TaskFailure } from '../sdk/plan.ts';
import { toBoolean } from '../values/convert.ts';
import { fromPlain, toPlain } from '../values/plain.ts';
import { str, typeName } from '../values/text.ts';
import type { Dict, Value } from '../values/value.ts';
import { type ArgumentType, coerce } from './coerce.ts';
import { brokenConstraints } from './constraints.ts';
import type { Validator } from './option-schema.ts';

const TYPES: Record<NonNullable<Option['type']>, ArgumentType> = {
  string: 'str',
  integer: 'int',
  number: 'float',
  boolean: 'bool',
  array: 'list',
  object: 'dict',
};

/** Ansible runs these as action plugins, which word the refusal of an option differently. */
const ACTIONS = new Set(['fail', 'group_by', 'set_stats', 'reboot', 'wait_for_connection']);

/** A task's arguments do not fit the module. `option` is the name at fault, as the task wrote it. */
export class ArgumentError extends TaskFailure {
  readonly option: string | undefined;

  constructor(message: string, option?: string) {
    super(message);
    this.option = option;
  }
}

/** What every call needs to know of a set of options, worked out once. */
interface OptionIndex {
  /** Each option's name, by that name and by its aliases. */
  readonly names: ReadonlyMap<string, string>;
  readonly withDefault: readonly string[];
  /** Paths and expressions, which need a last step once they are checked. */
  readonly unfinished: readonly string[];
  readonly hasSecrets: boolean;
}

const indexes = new WeakMap<Options, OptionIndex>();

export function indexOptions(options: Options): OptionIndex {
  let index = indexes.get(options);
  if (!index) {
    const entries = Object.entries(options);
    const having = (test: (option: Option) => unknown): string[] => entries.filter(([, option]) => test(option)).map(([name]) => name);
    index = {
      names: new Map(entries.flatMap(([name, { aliases = [] }]) => [name, ...aliases].map((alias) => [alias, name] as const))),
      withDefault: having((option) => option.default !== undefined),
      unfinished: having((option) => option.expression ?? option.format ?? option.items?.format),
      hasSecrets: having((option) => option.secret ?? option.properties ?? option.items?.properties).length > 0,
    };
    indexes.set(options, index);
  }
  return index;
}

export const optionNames = (options: Options): ReadonlyMap<string, string> => indexOptions(options).names;

/** YAML reads `yes` as true, so a choice such as `yes` has to be found again. */
function asChoice(text: string, choices: Option['enum']): string {
  if (!choices || choices.includes(text) || (text !== 'True' && text !== 'False')) return text;
  const alike = choices.filter((choice) => typeof choice === 'string' && toBoolean(choice) === (text === 'True'));
  return alike.length === 1 ? String(alike[0]) : text;
}

function convert(value: Value, option: Option, name: string): unknown {
  if (option.exact || option.expression) return value;
  if (!option.type) return toPlain(value);
  let converted: Value;
  try {
    converted = value === null && option.type === 'string' ? '' : coerce(value, TYPES[option.type]);
  } catch (error) {
    throw new ArgumentError(
      `argument '${name}' is of type ${typeName(value)} and we were unable to convert to ${TYPES[option.type]}: ${messageOf(error)}`,
      name,
    );
  }
  if (Array.isArray(converted)) return converted.map((item) => convert(item, option.items ?? {}, name));
  if (option.properties) return convertAll(converted as Dict, option.properties).args;
  return typeof converted === 'string' ? asChoice(converted, option.enum) : toPlain(converted);
}

function convertAll(given: Dict, options: Options, openEnded = false): { args: Record<string, unknown>; named: Set<string> } {
  const { names, withDefault } = indexOptions(options);
  const args: Record<string, unknown> = {};
  const named = new Set<string>();
  given.forEach((value, key) => {
    const written = str(key);
    const name = names.get(written);
    if (name === undefined) {
      // It is kept for the schema to refuse, and may be called `__proto__`.
      if (!openEnded) Object.defineProperty(args, written, { value: null, enumerable: true, configurable: true });
    } else if (value !== null || options[name]!.nullable) {
      // An alias beats the option's own name, whichever comes first.
      if (written !== name || !named.has(name)) args[name] = convert(value, options[name]!, written);
      named.add(name);
    }
  });
  for (const name of withDefault) {
    if (named.has(name)) continue;
    const { default: fallback, exact } = options[name]!;
    args[name] = exact ? fromPlain(fallback) : typeof fallback === 'object' ? toPlain(fromPlain(fallback)) : fallback;
  }
  return { args, named };
}

function describe(errors: readonly ErrorObject[], module: Module, action: string, args: Record<string, unknown>): ArgumentError {
  const ofKind = (keyword: string, param: string): string[] =>
    errors
      .filter((error) => error.keyword === keyword)
      .map((error) => [...error.instancePath.split('/').slice(1), String(error.params[param])].join('.'));
  const unknown = ofKind('additionalProperties', 'additionalProperty').toSorted();
  if (unknown.length > 0) {
    const known = [...optionNames(module.options).keys()].toSorted();
    if (ACTIONS.has(module.name))
      return new ArgumentError(
        `Invalid options for ${action}: ${unknown.join(',')}${didYouMean(unknown[0]!, known).replace(/^ /, '. ')}`,
        unknown[0],
      );
    const message = `Unsupported parameters for (${action}) module: ${unknown.join(', ')}.${didYouMean(unknown[0]!, known)}`;
    return new ArgumentError(`${message} Supported parameters include: ${known.join(', ')}.`, unknown[0]);
  }
  const missing = ofKind('required', 'missingProperty').toSorted();
  if (missing.length > 0) return new ArgumentError(`missing required arguments: ${missing.join(', ')}`);
  const { keyword, instancePath, params } = errors[0]!;
  const path = instancePath.split('/').slice(1);
  const got = str(fromPlain(path.reduce<unknown>((holder, key) => (holder as Record<string, unknown>)[key], args)));
  const choices = keyword === 'enum' ? (params['allowedValues'] as unknown[]).map(String) : undefined;
  const rule = choices
    ? `be one of: ${choices.join(', ')}`
    : keyword === 'pattern'
      ? `match ${String(params['pattern'])}`
      : keyword === 'type'
        ? `be of type ${String(params['type'])}`
        : `be ${String(params['comparison'])} ${String(params['limit'])}`;
  const hint = choices && didYouMean(got, choices);
  return new ArgumentError(
    `value of ${path.filter((part) => !/^\d+$/.test(part)).join('.')} must ${rule}, got: ${got}${hint ? `.${hint}` : ''}`,
    path[0],
  );
}

/** A task's arguments as the module takes them: by their main names, converted, with defaults, and checked. */
export function checkArguments(module: Module, validate: Validator, given: Dict, action: string): Record<string, unknown> {
  const { args, named } = convertAll(given, module.options, module.openEnded);
  if (!validate(args)) throw describe(validate.errors ?? [], module, action, args);
  const [fault] = brokenConstraints(module, args, named);
  if (fault !== undefined) throw new ArgumentError(fault);
  return args;
}
