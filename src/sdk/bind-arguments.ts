import { TsibleError } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import { numeric, truthy } from '../values/compare.ts';
import { iterate, parseFloatText, parseInteger, toBoolean } from '../values/convert.ts';
import { fromPlain, toPlain } from '../values/plain.ts';
import { str, typeName } from '../values/text.ts';
import { type Dict, isDict, Undefined, type Value } from '../values/value.ts';
import type { Option } from './options.ts';
import type { Signature } from './template-plugins.ts';

type Called = Signature & { readonly kind?: string };

interface Layout {
  readonly options: readonly { readonly name: string; readonly option: Option }[];
  readonly positions: ReadonlyMap<Value, number>;
}

const layouts = new WeakMap<Signature, Layout>();
const NO_KEYWORDS = new Map<string, never>();

function layoutOf(signature: Signature): Layout {
  let layout = layouts.get(signature);
  if (!layout) {
    const options = Object.entries(signature.options ?? {}).map(([name, option]) => ({ name, option }));
    const names = options.flatMap(({ name, option }, index) => [name, ...(option.aliases ?? [])].map((alias) => [alias, index] as const));
    layouts.set(signature, (layout = { options, positions: new Map(names) }));
  }
  return layout;
}

function asNumber(value: Value, whole: boolean): number | undefined {
  const parsed = typeof value === 'string' ? (whole ? parseInteger(value) : parseFloatText(value)) : value;
  if (typeof parsed !== 'bigint' && typeof parsed !== 'number' && typeof parsed !== 'boolean') return undefined;
  return whole && !Number.isInteger(Number(parsed)) ? undefined : Number(parsed);
}

function hasType(value: Value, { type }: Option): boolean {
  if (type === 'integer') return typeof numeric(value) === 'bigint';
  if (type === 'number') return numeric(value) !== undefined;
  return type !== 'string' || typeof value === 'string';
}

/** Nothing if the value does not fit. A lookup's options are settings, where `'no'` is false; a filter's go by Python's truth. */
function convert(value: Value, option: Option, signature: Called): unknown {
  if (option.exact || !option.type) return option.exact || signature.exact ? value : toPlain(value);
  if (value instanceof Undefined) value.fail();
  if (signature.strict && !hasType(value, option)) return undefined;
  switch (option.type) {
    case 'string':
      return str(value);
    case 'boolean':
      return (signature.kind === 'lookup' ? toBoolean(value) : undefined) ?? truthy(value);
    case 'array':
      return (typeof value === 'string' ? [value] : iterate(value)).map((item) => convert(item, option.items ?? {}, signature) ?? null);
    case 'object':
      return isDict(value) ? toPlain(value) : undefined;
    default:
      return asNumber(value, option.type === 'integer');
  }
}

function argument(signature: Called, name: string, option: Option, value: Value | undefined): unknown {
  const noneIsAbsent = option.type && !option.exact && !(signature.strict && option.default !== undefined);
  if (value === undefined || (value === null && noneIsAbsent)) {
    if (signature.required?.includes(name)) throw new TsibleError(`${signature.name}() needs the argument '${name}'.`);
    const isExact = option.exact ?? (signature.exact && !option.type);
    return isExact && option.default !== undefined ? fromPlain(option.default) : option.default;
  }
  const converted = convert(value, option, signature);
  if (converted === undefined) {
    const help =
      typeof value === 'string' && asNumber(value, option.type === 'integer') !== undefined ? "Convert it with '| int'." : undefined;
    throw new TsibleError(`The argument '${name}' of ${signature.name}() must be of type ${option.type}, not ${typeName(value)}.`, {
      help,
    });
  }
  if (option.enum && !option.enum.includes(converted as string)) {
    throw new TsibleError(`The argument '${name}' of ${signature.name}() must be one of ${option.enum.join(', ')}, not '${str(value)}'.`);
  }
  return converted;
}

/** Matches a call's positional and keyword arguments to a plugin's options, as Python would. */
export function bindArguments(signature: Called, positional: Value[], keywords: Dict | undefined): Record<string, unknown> {
  const { options, positions } = layoutOf(signature);
  const data = (value: Value): unknown => (signature.exact ? value : toPlain(value));
  if (positional.length > options.length && !signature.variadic) {
    throw new TsibleError(
      `${signature.name}() takes at most ${options.length} arguments after its input, but ${positional.length} were given.`,
    );
  }
  const given: (Value | undefined)[] = keywords?.size ? positional.slice(0, options.length) : positional;
  const others: Map<string, unknown> = signature.openEnded ? new Map() : NO_KEYWORDS;
  for (const [key, value] of keywords ?? NO_KEYWORDS) {
    const [name, position] = [str(key), positions.get(key)];
    if (position !== undefined) {
      if (given[position] !== undefined) throw new TsibleError(`${signature.name}() got multiple values for argument '${name}'.`);
      given[position] = value;
    } else if (signature.openEnded) others.set(name, data(value));
    else
      throw new TsibleError(
        `${signature.name}() got an unexpected keyword argument '${name}'.${didYouMean(
          name,
          options.map((known) => known.name),
        )}`,
      );
  }
  const rest = positional.length > options.length ? positional.slice(options.length).map(data) : [];
  const args: Record<string, unknown> = { rest, keywords: others };
  for (let index = 0; index < options.length; index++) {
    const { name, option } = options[index]!;
    args[name] = argument(signature, name, option, given[index]);
  }
  return args;
}
