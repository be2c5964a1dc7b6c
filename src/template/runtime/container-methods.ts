import { bitLength } from '../../values/arithmetic.ts';
import { contains, entryOf, equals, keyIn, sorted, truthy } from '../../values/compare.ts';
import { iterate, lengthOf, toIndex, updateDict } from '../../values/convert.ts';
import { within } from '../../values/limits.ts';
import { sliceBounds } from '../../values/slices.ts';
import { repr, typeName, wrongType } from '../../values/text.ts';
import { type Dict, tuple, type Value } from '../../values/value.ts';
import { bind, invoke, type Method, methodTable } from './callable.ts';

const CHANGES = { changesData: true };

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
  const [from, to] = sliceBounds(list.length, start, stop);
  const index = list.findIndex((candidate, at) => at >= from && at < to && equals(candidate, item));
  return index < 0 ? wrongType(`${repr(item)} is not in list`) : index;
}

function positionIn(list: Value[], given: Value): number {
  const index = toIndex(given) < 0 ? toIndex(given) + list.length : toIndex(given);
  return index >= 0 && index < list.length ? index : wrongType('list index out of range');
}

export const sequenceMethod = methodTable<Value[]>({
  count: [['value'], (list, item) => BigInt(list.filter((candidate) => equals(candidate, item!)).length)],
  index: [['value', 'start?', 'stop?'], (list, item, start, stop) => BigInt(indexIn(list, item, start, stop))],
  copy: [[], (list) => [...list]],
});

export const listMethod = methodTable<Value[]>(
  {
    append: effect(['object'], (list, item) => within('items in a list', list.push(item))),
    clear: effect([], (list) => (list.length = 0)),
    extend: effect(['iterable'], (list, items) =>
      iterate(items)
        .slice()
        .forEach((item) => within('items in a list', list.push(item))),
    ),
    insert: effect(['index', 'object'], (list, index, item) => list.splice(toIndex(index), 0, item)),
    pop: [['index?'], (list, index = -1n) => list.splice(positionIn(list, index), 1)[0]!],
    remove: effect(['value'], (list, item) => list.splice(indexIn(list, item), 1)),
    reverse: effect([], (list) => list.reverse()),
    sort: effect(['key?', 'reverse?'], (list, key = null, reverse = false) => {
      const keyOf = (item: Value): Value => (key === null ? item : invoke(key, [item], undefined));
      sorted(list, keyOf, truthy(reverse)).forEach((item, index) => (list[index] = item));
    }),
  },
  CHANGES,
);

const keys: Method<Dict> = [[], (dict) => [...dict.keys()]];
const values: Method<Dict> = [[], (dict) => [...dict.values()]];
const items: Method<Dict> = [[], (dict) => Array.from(dict, tuple)];

export const dictMethod = methodTable<Dict>({
  keys,
  values,
  items,
  copy: [[], (dict) => new Map(dict)],
  fromkeys: [
    ['iterable', 'value?'],
    (_, names, value = null) =>
      updateDict(
        new Map(),
        iterate(names!).map((name) => [name, value]),
      ),
  ],
  get: [
    ['key', 'default?'],
    (dict, key, fallback = null) => {
      const value = entryOf(dict, key!);
      return value === undefined ? fallback : value;
    },
  ],
});

function take(dict: Dict, key: Value, fallback?: Value): Value {
  const value = entryOf(dict, key);
  dict.delete(keyIn(dict, key));
  return value !== undefined ? value : fallback !== undefined ? fallback : wrongType(`the dict has no key ${repr(key)}`);
}

/** What `dict(...)` and `update(...)` both do. */
export function updateFromCall(dict: Dict, positional: Value[], keywords: Dict | undefined): Dict {
  const [source = []] = bind('dict', ['mapping?'], positional, undefined);
  return updateDict(updateDict(dict, source), keywords ?? []);
}

export const changingDictMethod = methodTable<Dict>(
  {
    clear: effect([], (dict) => dict.clear()),
    pop: [['key', 'default?'], (dict, key, fallback) => take(dict, key!, fallback)],
    popitem: [
      [],
      (dict) => {
        const key = [...dict.keys()].at(-1);
        return key === undefined ? wrongType('popitem(): dictionary is empty') : tuple([key, take(dict, key)]);
      },
    ],
    setdefault: [
      ['key', 'default?'],
      (dict, key, fallback = null) => {
        if (!contains(dict, key!)) dict.set(key!, fallback);
        return entryOf(dict, key!)!;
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

/** Ansible reached these until 2.18, and hides them since. */
export const classicMethod = methodTable<Dict | Value[]>({
  __contains__: [['key'], (container, key) => contains(container, key!)],
  __len__: [[], (container) => BigInt(lengthOf(container))],
  __setitem__: effect(['key', 'value'], (container, key, value) =>
    container instanceof Map ? container.set(keyIn(container, key), value) : (container[positionIn(container, key)] = value),
  ),
  __delitem__: effect(['key'], (container, key) =>
    container instanceof Map ? take(container, key) : container.splice(positionIn(container, key), 1),
  ),
});

function bitwise(combine: (a: bigint, b: bigint) => bigint): Method<bigint> {
  return [['value'], (a, b = null) => (typeof b === 'bigint' ? combine(a, b) : wrongType(`expected an int, not ${typeName(b)}`, b))];
}

export const integerMethod = methodTable<bigint>({
  bit_length: [[], (value) => BigInt(bitLength(value))],
  bit_count: [[], (value) => BigInt(value.toString(2).replace(/[-0]/g, '').length)],
  is_integer: [[], () => true],
  __and__: bitwise((a, b) => a & b),
  __or__: bitwise((a, b) => a | b),
  __xor__: bitwise((a, b) => a ^ b),
  __lshift__: bitwise((a, b) => a << BigInt(within('bits in an integer', Number(b)))),
  __rshift__: bitwise((a, b) => a >> BigInt(within('bits in an integer', Math.abs(Number(b))))),
});

export const floatMethod = methodTable<number>({ is_integer: [[], Number.isInteger] });
