import { Tuple, type Value } from './value.ts';

/** A tuple whose items can also be read by name. */
export class NamedTuple extends Tuple {
  fields: readonly string[] = [];
}

export function namedTuple(entries: Readonly<Record<string, Value>>): NamedTuple {
  return Object.assign(NamedTuple.from(Object.values(entries)), { fields: Object.keys(entries) });
}
