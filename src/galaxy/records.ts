import { readFileSync } from 'node:fs';
import { TsibleError } from '../errors/errors.ts';
import { originOf } from '../values/origins.ts';
import { str } from '../values/text.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';
import { parseYaml } from '../yaml/parse-yaml.ts';

export function readYaml(file: string): Value {
  return parseYaml(readFileSync(file, 'utf8'), { file });
}

function at(record: Value | undefined, path: string[]): Value | undefined {
  return path.reduce<Value | undefined>((value, key) => (isDict(value) ? value.get(key) : undefined), record);
}

/** The scalar below a path of keys, as text. An empty one counts as missing. */
export function textAt(record: Value | undefined, ...path: string[]): string | undefined {
  return str(at(record, path) ?? '').trim() || undefined;
}

export function mapAt(record: Value | undefined, ...path: string[]): Dict {
  const value = at(record, path) ?? new Map();
  if (!isDict(value)) throw new TsibleError(`'${path.join('.')}' must be a map.`, { origin: originOf(record, path[0]) });
  return value;
}

export function listAt(record: Value | undefined, key: string): Value[] {
  const value = at(record, [key]) ?? [];
  if (!Array.isArray(value)) throw new TsibleError(`'${key}' must be a list.`, { origin: originOf(record, key) });
  return value;
}
