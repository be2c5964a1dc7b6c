import { entryOf } from '../values/compare.ts';
import { repr, typeName, wrongType } from '../values/text.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';

function refuse(user: string, wanted: string, value: Value): never {
  return wrongType(`${user} expects ${wanted}, got ${typeName(value)} instead.`, value);
}

/** For an exact plugin's input. `user` is the plugin's name, for the error. */
export function expectText(value: Value, user: string): string {
  return typeof value === 'string' ? value : refuse(user, 'a string', value);
}

export function expectList(value: Value, user: string): Value[] {
  return Array.isArray(value) ? value : refuse(user, 'a list', value);
}

export function expectDict(value: Value, user: string): Dict {
  return isDict(value) ? value : refuse(user, 'a dictionary', value);
}

export function expectNumber(value: Value, user: string): number {
  return typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean'
    ? Number(value)
    : refuse(user, 'a number', value);
}

/** `container[key]`, which must be there. */
export function expectEntry(container: Value, key: Value, user: string): Value {
  const byIndex = Array.isArray(container) && typeof key === 'bigint';
  const entry = byIndex ? container.at(Number(key)) : entryOf(expectDict(container, user), key);
  return entry === undefined ? wrongType(`${user} could not find the key ${repr(key)} in an item.`) : entry;
}
