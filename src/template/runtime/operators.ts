import { TsibleError } from '../../errors/errors.ts';
import { applySign, concatenate, operate } from '../../values/arithmetic.ts';
import { holds, keyIn, truthy } from '../../values/compare.ts';
import { iterate } from '../../values/convert.ts';
import { BLANK } from '../../values/markers.ts';
import { slice } from '../../values/slices.ts';
import { str, typeName, wrongType } from '../../values/text.ts';
import { type Dict, tuple, Undefined, type Value } from '../../values/value.ts';
import { Namespace } from './globals.ts';

/** What compiled templates call, where nothing about the run matters. */
export const operators = {
  BLANK,
  applySign,
  holds,
  iterate,
  operate,
  truthy,
  tuple,

  concatenate: (a: Value, b: Value): string => concatenate(str(a), str(b)),

  entries: (value: Value): Dict =>
    value instanceof Map ? value : wrongType(`argument after ** must be a mapping, not ${typeName(value)}`, value),

  dict(pairs: [Value, Value][]): Dict {
    const made: Dict = new Map();
    for (const [key, value] of pairs) made.set(keyIn(made, key), value);
    return made;
  },

  slice(value: Value, start: Value, stop: Value, step?: Value): Value {
    return value instanceof Undefined
      ? value
      : (slice(value, start, stop, step) ?? wrongType(`'${typeName(value)}' object cannot be sliced`));
  },

  unpack(value: Value, count: number): Value[] {
    const items = iterate(value);
    if (items.length === count) return items;
    throw new TsibleError(`${items.length > count ? 'too many' : 'not enough'} values to unpack (expected ${count}, got ${items.length})`);
  },

  setAttribute(target: Value, name: string, value: Value): void {
    if (!(target instanceof Namespace)) wrongType('cannot assign attribute on non-namespace object', target);
    target.entries.set(name, value);
  },
};
