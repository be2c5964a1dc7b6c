import { MarkedText } from './marks.ts';
import { typeName, wrongType } from './text.ts';
import { type Dict, Opaque, Tuple, type Value } from './value.ts';

export function truthy(value: Value): boolean {
  if (typeof value !== 'object') return Boolean(value) || Number.isNaN(value);
  if (value === null) return false;
  if (value instanceof Opaque) return value.truthy();
  return value instanceof Map ? !value.keys().next().done : value.length > 0;
}

/** An int, a float or a bool as a number. */
export function numeric(value: Value): bigint | number | undefined {
  if (typeof value === 'bigint' || typeof value === 'number') return value;
  return typeof value === 'boolean' ? BigInt(value) : undefined;
}

function sameKindOfSequence(a: Value[], b: Value): b is Value[] {
  return Array.isArray(b) && a instanceof Tuple === b instanceof Tuple;
}

function equalDicts(a: Dict, b: Dict): boolean {
  if (a.size !== b.size) return false;
  for (const [key, item] of a) {
    const other = entryOf(b, key);
    if (other === undefined || !equals(item, other)) return false;
  }
  return true;
}

export function equals(a: Value, b: Value): boolean {
  if (typeof a === typeof b && typeof a !== 'object') return a === b;
  if (a instanceof Opaque) return a instanceof MarkedText ? equals(a.text, b) : a.equals(b);
  if (b instanceof Opaque) return b instanceof MarkedText ? equals(a, b.text) : b.equals(a);
  if (a === b) return true;
  if (Array.isArray(a)) return sameKindOfSequence(a, b) && a.length === b.length && a.every((item, index) => equals(item, b[index]!));
  if (a instanceof Map) return b instanceof Map && equalDicts(a, b);
  if (a instanceof Uint8Array) return b instanceof Uint8Array && Buffer.compare(a, b) === 0;
  const [x, y] = [numeric(a), numeric(b)];
  return x !== undefined && y !== undefined && compare(x, y) === 0;
}

/** By code point, where JavaScript's own order goes by UTF-16 unit. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  let index = 0;
  while (a.charCodeAt(index) === b.charCodeAt(index)) index++;
  return (a.codePointAt(index) ?? -1) < (b.codePointAt(index) ?? -1) ? -1 : 1;
}

/** Negative, zero or positive, and NaN where a float is NaN. Values that have no order are an error naming `operator`. */
export function compare(a: Value, b: Value, operator = '<'): number {
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  const [x, y] = [numeric(a), numeric(b)];
  if (x !== undefined && y !== undefined) return x < y ? -1 : x > y ? 1 : x <= y ? 0 : NaN;
  if (Array.isArray(a) && sameKindOfSequence(a, b)) {
    const index = a.findIndex((item, at) => at >= b.length || !equals(item, b[at]!));
    return index < 0 || index >= b.length ? a.length - b.length : compare(a[index]!, b[index]!, operator);
  }
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  const forward = a instanceof Opaque ? a.compare?.(b) : undefined;
  if (forward !== undefined) return forward;
  const backward = b instanceof Opaque ? b.compare?.(a) : undefined;
  if (backward !== undefined) return -backward;
  return wrongType(`'${operator}' not supported between instances of '${typeName(a)}' and '${typeName(b)}'`, a, b);
}

/** The key under which `dict` holds, or would hold, `key`: to Python 1, 1.0 and True are one key, as are equal tuples. */
export function keyIn(dict: Dict, key: Value): Value {
  if (typeof key === 'string' || key === null || dict.has(key)) return key;
  if (typeof key !== 'object') {
    const number = Number(key);
    const twins: Value[] = Number.isInteger(number) ? [BigInt(number), number, number === 1] : [];
    return twins.find((twin) => dict.has(twin) && equals(twin, key)) ?? key;
  }
  if (key instanceof Map || (Array.isArray(key) && !(key instanceof Tuple))) wrongType(`unhashable type: '${typeName(key)}'`);
  if (key instanceof Opaque) key.equals(key);
  for (const candidate of dict.keys()) if (equals(candidate, key)) return candidate;
  return key;
}

/** `dict[key]` by Python's equality of keys. */
export function entryOf(dict: Dict, key: Value): Value | undefined {
  return dict.get(keyIn(dict, key));
}

/** The first index from `from` up to `to` of an equal item, or -1. */
export function indexOfItem(items: Value[], item: Value, from = 0, to = items.length): number {
  const isText = typeof item === 'string';
  for (let index = from; index < to; index++) {
    const candidate = items[index]!;
    if (isText && typeof candidate === 'string' ? candidate === item : equals(candidate, item)) return index;
  }
  return -1;
}

/** Python's `item in container`. */
export function contains(container: Value, item: Value): boolean {
  if (typeof container === 'string') {
    if (typeof item === 'string') return container.includes(item);
    return wrongType(`'in <string>' requires string as left operand, not ${typeName(item)}`, item);
  }
  if (container instanceof Map) return container.has(keyIn(container, item));
  const items = Array.isArray(container) ? container : container instanceof Opaque ? container.items?.() : undefined;
  if (items) return indexOfItem(items, item) >= 0;
  if (container instanceof Uint8Array && item instanceof Uint8Array) return Buffer.from(container).includes(Buffer.from(item));
  return wrongType(`argument of type '${typeName(container)}' is not a container or iterable`, container);
}

/** Text that JavaScript puts in Python's order, alone or as the only item of a list. */
function simpleText(key: Value): string | undefined {
  const text = Array.isArray(key) && key.length === 1 ? key[0] : key;
  return typeof text === 'string' && !/[\ud800-\udfff]/.test(text) ? text : undefined;
}

/** A stable sort, as Python's `sorted`. */
export function sorted<T>(items: readonly T[], keyOf: (item: T) => Value, reverse = false): T[] {
  const keyed = items.map((item) => {
    const key = keyOf(item);
    return { item, key, text: simpleText(key) };
  });
  type Keyed = (typeof keyed)[number];
  const isSimple = keyed.every(({ key, text }) => text !== undefined && typeName(key) === typeName(keyed[0]!.key));
  const order = (a: Keyed, b: Keyed): number => (isSimple ? (a.text! < b.text! ? -1 : Number(a.text !== b.text)) : compare(a.key, b.key));
  return keyed.sort((a, b) => (reverse ? order(b, a) : order(a, b))).map(({ item }) => item);
}

export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | 'not in';

/** Whether `a OPERATOR b` is true. */
export function holds(operator: Comparison, a: Value, b: Value): boolean {
  if (operator === '==' || operator === '!=') return equals(a, b) === (operator === '==');
  if (operator === 'in' || operator === 'not in') return contains(b, a) === (operator === 'in');
  const order = compare(a, b, operator);
  return order === 0 ? operator.length === 2 : operator.startsWith('<') ? order < 0 : order > 0;
}
