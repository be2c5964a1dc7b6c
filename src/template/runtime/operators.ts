import { TsibleError } from '../../errors/errors.ts';
import { applySign, concatenate, operate, type Operator } from '../../values/arithmetic.ts';
import { type Comparison, holds, truthy } from '../../values/compare.ts';
import { listOf, setEntry } from '../../values/convert.ts';
import { BLANK } from '../../values/markers.ts';
import { copyMarks, hasMarks, markedEntries, markedItems, Markup, packed, unmarked } from '../../values/marks.ts';
import { escapeFields, escapeHtml } from '../../values/markup.ts';
import { slice } from '../../values/slices.ts';
import { str, typeName, wrongType } from '../../values/text.ts';
import { type Dict, tuple, Undefined, type Value } from '../../values/value.ts';
import { Namespace } from './globals.ts';
import { asMarkup } from './markup-methods.ts';

const items = (value: Value): Value[] => markedItems(listOf(value));

function operateOnMarkup(operator: Operator, a: Value, b: Value): Value {
  const [x, y] = [unmarked(a), unmarked(b)];
  if (operator === '%') return a instanceof Markup ? asMarkup(operate(operator, x, escapeFields(b))) : operate(operator, x, y);
  return asMarkup(
    typeof x === 'string' && typeof y === 'string' ? operate(operator, escapeHtml(a), escapeHtml(b)) : operate(operator, x, y),
  );
}

/** Arithmetic that keeps the marks on `Markup` and on the items of lists. */
export function operateMarked(operator: Operator, a: Value, b: Value): Value {
  if (typeof a !== 'object' && typeof b !== 'object') return operate(operator, a, b);
  if (a instanceof Markup || b instanceof Markup) return operateOnMarkup(operator, a, b);
  const result = operate(operator, unmarked(a), unmarked(b));
  if (!Array.isArray(result) || !(hasMarks(a) || hasMarks(b))) return result;
  if (Array.isArray(a) && Array.isArray(b)) return copyMarks(b, copyMarks(a, result), a.length);
  return packed((Array.isArray(a) ? operate(operator, items(a), b) : operate(operator, a, items(b))) as Value[]);
}

export function sliceMarked(value: Value, start: Value, stop: Value, step?: Value): Value {
  if (value instanceof Undefined) return value;
  const part = slice(unmarked(value), start, stop, step) ?? wrongType(`'${typeName(value)}' object cannot be sliced`);
  return value instanceof Markup ? asMarkup(part) : hasMarks(value) ? packed(slice(items(value), start, stop, step) as Value[]) : part;
}

function dict(pairs: [Value, Value][]): Dict {
  const made: Dict = new Map();
  for (const [key, value] of pairs) setEntry(made, key, value);
  return made;
}

/** What compiled templates call, where nothing about the run matters. */
export const operators = {
  BLANK,
  applySign,
  items,
  packed,
  truthy,

  holds: (operator: Comparison, a: Value, b: Value): boolean => holds(operator, unmarked(a), unmarked(b)),

  tuple: (values: Value[]): Value => packed(tuple(values)),

  concatenate: (a: Value, b: Value): string => concatenate(str(a), str(b)),

  entries: (value: Value): [Value, Value][] =>
    value instanceof Map ? markedEntries(value) : wrongType(`argument after ** must be a mapping, not ${typeName(value)}`, value),

  dict,

  keywords(pairs: [Value, Value][]): Dict {
    const made = dict(pairs);
    if (made.size < pairs.length) throw new TsibleError('got multiple values for a keyword argument');
    return pairs.every(([name]) => typeof unmarked(name) === 'string') ? made : wrongType('keywords must be strings');
  },

  unpack(value: Value, count: number): Value[] {
    const parts = items(value);
    if (parts.length === count) return parts;
    throw new TsibleError(`${parts.length > count ? 'too many' : 'not enough'} values to unpack (expected ${count}, got ${parts.length})`);
  },

  setAttribute(target: Value, name: string, value: Value): void {
    if (!(target instanceof Namespace)) wrongType('cannot assign attribute on non-namespace object', target);
    setEntry(target.entries, name, value);
  },
};
