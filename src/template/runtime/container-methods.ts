import { bitLength } from '../../values/arithmetic.ts';
import { contains, equals, indexOfItem, keyIn, sorted, truthy } from '../../values/compare.ts';
import { lengthOf, listOf, setEntry, toIndex, updateDict } from '../../values/convert.ts';
import { within } from '../../values/limits.ts';
import {
  type Container,
  copyMarks,
  hasMarks,
  markedEntries,
  markedItems,
  MarkedText,
  noted,
  packed,
  unmarked,
  withMark,
} from '../../values/marks.ts';
import { sliceBounds } from '../../values/slices.ts';
import { repr, typeName, wrongType } from '../../values/text.ts';
import { type Dict, tuple, type Value } from '../../values/value.ts';
import { isLazy, markerAmong } from '../lazy.ts';
import { bind, type Callable, invoke, type Method, methodTable } from './callable.ts';

const CHANGES = { changesData: true, takesMarks: true };

/** A method that works by its effect, and gives None. */
function effect<Self>(parameters: string[], body: (self: Self, ...given: Value[]) => unknown): Method<Self> {
  return [
    parameters,
    (self, ...given) => {
      body(self, ...Array.from(given, (value) => value ?? null));
      return null;
    },
  ];
}

function indexIn(list: Value[], item: Value = null, start: Value = null, stop: Value = null): number {
  const index = indexOfItem(list, item, ...sliceBounds(list.length, start, stop));
  return index < 0 ? wrongType(`${repr(item)} is not in list`) : index;
}

function positionIn(list: Value[], given: Value): number {
  const index = toIndex(given) < 0 ? toIndex(given) + list.length : toIndex(given);
  return index >= 0 && index < list.length ? index : wrongType('list index out of range');
}

function append(list: Value[], item: Value): void {
  within('items in a list', list.push(noted(list, list.length, item)));
}

/** Moves a list's items about, and their marks with them. */
function rearrange<T>(list: Value[], move: (items: Value[]) => T, adds?: Value): T {
  if (!hasMarks(list) && !isLazy(list) && !(adds instanceof MarkedText)) return move(list);
  const items = markedItems(list);
  const result = move(items);
  list.length = 0;
  for (const item of items) append(list, item);
  return result;
}

export const sequenceMethod = methodTable<Value[]>({
  count: [['value'], (list, item) => BigInt(list.filter((candidate) => equals(candidate, item!)).length)],
  index: [['value', 'start?', 'stop?'], (list, item, start, stop) => BigInt(indexIn(list, item, start, stop))],
  copy: [[], (list) => copyMarks(list, [...list])],
});

export const listMethod = methodTable<Value[]>(
  {
    append: effect(['object'], append),
    clear: effect([], (list) => (list.length = 0)),
    extend: effect(['iterable'], (list, items) => markedItems(listOf(items)).forEach((item) => append(list, item))),
    insert: effect(['index', 'object'], (list, index, item) => rearrange(list, (items) => items.splice(toIndex(index), 0, item), item)),
    pop: [['index?'], (list, index = -1n) => rearrange(list, (items) => items.splice(positionIn(items, index), 1)[0]!)],
    remove: effect(['value'], (list, item) => rearrange(list, (items) => items.splice(indexIn(items, unmarked(item)), 1))),
    reverse: effect([], (list) => rearrange(list, (items) => items.reverse())),
    sort: effect(['key?', 'reverse?'], (list, key = null, reverse = false) => {
      const keyOf = (item: Value): Value => unmarked(key === null ? item : invoke(key, [item], undefined));
      rearrange(list, (items) => sorted(items, keyOf, truthy(reverse)).forEach((item, index) => (items[index] = item)));
    }),
  },
  CHANGES,
);

/** `dict[key]` by Python's equality of keys, with its mark. */
export function markedEntryOf(dict: Dict, key: Value): Value | undefined {
  const slot = keyIn(dict, unmarked(key));
  const entry = dict.get(slot);
  return entry === undefined ? undefined : withMark(dict, slot, entry);
}

const keys: Method<Dict> = [[], listOf];
const values: Method<Dict> = [[], (dict) => markerAmong(dict) ?? packed(markedEntries(dict).map(([, value]) => value))];
const items: Method<Dict> = [[], (dict) => markerAmong(dict) ?? markedEntries(dict).map((entry) => packed(tuple(entry)))];

export const dictMethod = methodTable<Dict>(
  {
    keys,
    values,
    items,
    copy: [[], (dict) => copyMarks(dict, new Map(dict))],
    fromkeys: [
      ['iterable', 'value?'],
      (_, names, value = null) =>
        updateDict(
          new Map(),
          markedItems(listOf(names!)).map((name) => [name, value]),
        ),
    ],
    get: [
      ['key', 'default?'],
      (dict, key, fallback = null) => {
        const value = markedEntryOf(dict, key!);
        return value === undefined ? fallback : value;
      },
    ],
  },
  { takesMarks: true },
);

function take(dict: Dict, key: Value, fallback?: Value): Value {
  const value = markedEntryOf(dict, key);
  dict.delete(keyIn(dict, unmarked(key)));
  return value !== undefined ? value : fallback !== undefined ? fallback : wrongType(`the dict has no key ${repr(key)}`);
}

/** What `dict(...)` and `update(...)` both do. */
export function updateFromCall(dict: Dict, positional: Value[], keywords: Dict | undefined): Dict {
  const [source = []] = bind('dict', ['mapping?'], positional, undefined);
  return updateDict(updateDict(dict, unmarked(source)), keywords ?? []);
}

export const changingDictMethod = methodTable<Dict>(
  {
    clear: effect([], (dict) => dict.clear()),
    pop: [['key', 'default?'], (dict, key, fallback) => take(dict, key!, fallback)],
    popitem: [
      [],
      (dict) => {
        const key = [...dict.keys()].at(-1);
        return key === undefined ? wrongType('popitem(): dictionary is empty') : packed(tuple([key, take(dict, key)]));
      },
    ],
    setdefault: [
      ['key', 'default?'],
      (dict, key, fallback = null) => {
        if (!contains(dict, unmarked(key!))) setEntry(dict, key!, fallback);
        return markedEntryOf(dict, key!)!;
      },
    ],
    update: (dict, positional, keywords) => {
      updateFromCall(dict, positional, keywords);
      return null;
    },
  },
  CHANGES,
);

/** Python 2's, which old roles still call. A key of the same name comes first. */
export const oldDictMethod = methodTable<Dict>({
  iterkeys: keys,
  itervalues: values,
  iteritems: items,
  has_key: [['key'], (dict, key) => contains(dict, key!)],
});

const classicReadingMethod = methodTable<Container>({
  __contains__: [['key'], (container, key) => contains(container, key!)],
  __len__: [[], (container) => BigInt(lengthOf(container))],
});

const classicChangingMethod = methodTable<Container>(
  {
    __setitem__: effect(['key', 'value'], (container, key, value) => {
      if (container instanceof Map) return setEntry(container, key, value);
      const index = positionIn(container, key);
      return (container[index] = noted(container, index, value));
    }),
    __delitem__: effect(['key'], (container, key) =>
      container instanceof Map ? take(container, key) : rearrange(container, (list) => list.splice(positionIn(list, key), 1)),
    ),
  },
  CHANGES,
);

/** Ansible reached these until 2.18, and hides them since. */
export function classicMethod(container: Container, name: string): Callable | undefined {
  return classicReadingMethod(container, name) ?? classicChangingMethod(container, name);
}

function bitwise(combine: (a: bigint, b: bigint) => bigint): Method<bigint> {
  return [['value'], (a, b = null) => (typeof b === 'bigint' ? combine(a, b) : wrongType(`expected an int, not ${typeName(b)}`, b))];
}

export const integerMethod = methodTable<bigint>({
  bit_length: [[], (value) => BigInt(bitLength(value))],
  bit_count: [[], (value) => BigInt(value.toString(2).replace(/[-0]/g, '').length)],
  is_integer: [[], () => true],
  to_bytes: [
    ['length?', 'byteorder?'],
    (value, length = 1n, order = 'big') => {
      const digits = 2 * within('characters of text', toIndex(length));
      if (value < 0n || bitLength(value) > 4 * digits) wrongType('the int does not fit in that many bytes');
      const bytes = Buffer.from(value.toString(16).padStart(digits, '0'), 'hex');
      return order === 'little' ? bytes.reverse() : bytes;
    },
  ],
  __and__: bitwise((a, b) => a & b),
  __or__: bitwise((a, b) => a | b),
  __xor__: bitwise((a, b) => a ^ b),
  __lshift__: bitwise((a, b) => a << BigInt(within('bits in an integer', Number(b)))),
  __rshift__: bitwise((a, b) => a >> BigInt(within('bits in an integer', Math.abs(Number(b))))),
});

export const floatMethod = methodTable<number>({ is_integer: [[], Number.isInteger] });
