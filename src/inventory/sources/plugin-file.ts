import { extname } from 'node:path';
import { inspectPath } from '../../config/paths.ts';
import { ParseError } from '../../errors/errors.ts';
import type { Templar } from '../../template/templar.ts';
import { originOf } from '../../values/origins.ts';
import { str, typeName } from '../../values/text.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import type { SourceContext } from '../source.ts';

export function isPluginFile(source: string, { config }: SourceContext): boolean {
  return inspectPath(source) !== undefined && ['', '.config', ...config.get('YAML_FILENAME_EXTENSIONS')].includes(extname(source));
}

/** A YAML file that holds the options of the named format. */
export function readPluginFile(source: string, name: string, { data }: SourceContext): Dict {
  const options = data(source);
  if (
    isDict(options) &&
    str(options.get('plugin') ?? null)
      .split('.')
      .at(-1) === name
  )
    return options;
  throw new ParseError(`The file does not say 'plugin: ${name}'.`);
}

function mistyped(holder: Dict, key: string, expected: string): ParseError {
  return new ParseError(`'${key}' must be ${expected}, not a ${typeName(holder.get(key)!)}.`, { origin: originOf(holder, key) });
}

export function dictAt(holder: Dict, key: string): Dict {
  const value = holder.get(key) ?? new Map<Value, Value>();
  if (!isDict(value)) throw mistyped(holder, key, 'a dictionary');
  return value;
}

export function dictsAt(holder: Dict, key: string): Dict[] {
  const value = holder.get(key) ?? [];
  if (!Array.isArray(value) || !value.every(isDict)) throw mistyped(holder, key, 'a list of dictionaries');
  return value;
}

export function templarFor(variables: Dict, context: SourceContext): Templar {
  return context.templar({ get: (name) => variables.get(name), names: () => Array.from(variables.keys(), (name) => str(name)) });
}
