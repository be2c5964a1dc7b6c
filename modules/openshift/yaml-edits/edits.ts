import { type Dict, equals, fail, isDict, parseJson, parseYaml, repr, str, toBoolean, type Value } from 'tsible/sdk';
import { parseKey, type Step, valueAt, withoutValueAt, withValueAt } from './key-path.ts';

export const editOptions = {
  separator: { type: 'string', default: '.', description: 'What stands between the parts of a key, for names with dots in them.' },
  edits: {
    type: 'array',
    exact: true,
    description:
      'Several changes, each with `key` and `value`, and perhaps `action` (`put`, `append` or `update`), `value_type`, ' +
      '`index`, `curr_value` and `curr_value_format`.',
  },
} as const;

/** Text is read as YAML, so that `"5"` is a number, unless the type says `str`. */
export function typedValue(value: Value, type = ''): Value {
  if (type.includes('str')) return typeof value === 'boolean' ? str(value) : value;
  if (typeof value !== 'string' || value === '') return value;
  if (type.includes('bool')) return toBoolean(value) ?? fail(`Not a boolean type. str=[${value}] vtype=[${type}]`);
  return parseYaml(value, { file: '<value>' });
}

function currentValue(edit: Dict): Value {
  const [value = null, format] = [edit.get('curr_value'), edit.get('curr_value_format')];
  if (typeof value !== 'string' || format === 'str') return value;
  return format === 'json' ? parseJson(value) : typedValue(value);
}

function updated(entry: Value | undefined, value: Value, edit: Dict): Value | undefined {
  if (isDict(entry)) return isDict(value) ? new Map([...entry, ...value]) : fail('A map can be updated only with a map.');
  if (!Array.isArray(entry)) return undefined;
  const [current, index = null] = [currentValue(edit), edit.get('index')];
  if (current !== null) {
    const position = entry.findIndex((item) => equals(item, current));
    return position < 0 ? undefined : entry.with(position, value);
  }
  if (index !== null) return withValueAt(entry, [Number(str(index))], value);
  return entry.some((item) => equals(item, value)) ? undefined : [...entry, value];
}

/** The document after one edit, given by the keys that `edits` takes. */
export function applyEdit(document: Value, edit: Value, separator: string): Value {
  if (!isDict(edit) || !edit.has('key') || !edit.has('value')) fail("Each edit needs a 'key' and a 'value'.");
  const key = str(edit.get('key') ?? '');
  const path = parseKey(key, separator);
  const value = typedValue(edit.get('value') ?? null, str(edit.get('value_type') ?? ''));
  const entry = valueAt(document, path) ?? [];
  const action = edit.get('action') ?? 'put';
  if (action === 'put') return withValueAt(document, path, value);
  if (action === 'append') {
    return withValueAt(document, path, Array.isArray(entry) ? [...entry, value] : fail(`Cannot append to '${key}', which is not a list.`));
  }
  if (action !== 'update') fail(`An edit's action is put, append or update, not ${repr(action)}.`);
  const next = updated(valueAt(document, path), value, edit);
  return next === undefined ? document : withValueAt(document, path, next);
}

/** The document without one member of the map or list at the path. */
export function withoutMember(document: Value, path: readonly Step[], member: Value): Value {
  const entry = valueAt(document, path);
  if (isDict(entry)) return withoutValueAt(document, [...path, str(member)]);
  const position = Array.isArray(entry) ? entry.findIndex((item) => equals(item, member)) : -1;
  return position < 0 ? document : withoutValueAt(document, [...path, position]);
}
