import {
  compare,
  contains,
  expectDict,
  expectList,
  expectText,
  formatJson,
  isDict,
  lengthOf,
  parseFloatText,
  parseInteger,
  reverseText,
  sorted,
  TsibleError,
  type Value,
} from 'tsible/sdk';

/** `apply(index)` gives the argument at that index as a function, where it was written with `&`. */
type QueryFunction = (args: Value[], apply: (index: number) => (item: Value) => Value) => Value;

export const isNumber = (value: Value): value is number | bigint => typeof value === 'number' || typeof value === 'bigint';

const USER = 'A JMESPath function';
const list = (value: Value = null) => expectList(value, USER);
const text = (value: Value = null) => expectText(value, USER);

function number(value: Value = null): number | bigint {
  if (isNumber(value)) return value;
  throw new TsibleError(`${USER} expects a number.`);
}

function typeOf(value: Value): string {
  if (value === null) return 'null';
  return Array.isArray(value)
    ? 'array'
    : isDict(value)
      ? 'object'
      : isNumber(value)
        ? 'number'
        : typeof value === 'boolean'
          ? 'boolean'
          : 'string';
}

function sum(items: Value[]): number | bigint {
  return items.map(number).reduce((a, b) => (typeof a === 'bigint' && typeof b === 'bigint' ? a + b : Number(a) + Number(b)), 0n);
}

function order(items: Value | undefined, keyOf: (item: Value) => Value = (item) => item, reverse = false): Value[] {
  const checked = (key: Value) => (typeof key === 'string' ? key : number(key));
  return sorted(list(items), (item) => checked(keyOf(item)), reverse);
}

function whole(round: (float: number) => number): QueryFunction {
  return ([value]) => (typeof value === 'bigint' ? value : BigInt(round(Number(number(value)))));
}

/** By name, with the number of arguments; none for one or more. */
export const FUNCTIONS = new Map<string, readonly [number | undefined, QueryFunction]>(
  Object.entries({
    abs: [1, ([value]) => (compare(number(value), 0n) < 0 ? -number(value) : number(value))],
    avg: [1, ([items]) => (list(items).length > 0 ? Number(sum(list(items))) / list(items).length : null)],
    ceil: [1, whole(Math.ceil)],
    contains: [2, ([subject, item]) => contains(typeof subject === 'string' ? subject : list(subject), item!)],
    ends_with: [2, ([subject, suffix]) => text(subject).endsWith(text(suffix))],
    floor: [1, whole(Math.floor)],
    join: [2, ([glue, items]) => list(items).map(text).join(text(glue))],
    keys: [1, ([object]) => [...expectDict(object!, USER).keys()]],
    length: [1, ([value]) => BigInt(lengthOf(value!))],
    map: [2, ([, items], apply) => list(items).map(apply(0))],
    max: [1, ([items]) => order(items, undefined, true)[0] ?? null],
    max_by: [2, ([items], apply) => order(items, apply(1), true)[0] ?? null],
    merge: [undefined, (objects) => new Map(objects.flatMap((object) => [...expectDict(object, USER)]))],
    min: [1, ([items]) => order(items)[0] ?? null],
    min_by: [2, ([items], apply) => order(items, apply(1))[0] ?? null],
    not_null: [undefined, (values) => values.find((value) => value !== null) ?? null],
    reverse: [1, ([value]) => (typeof value === 'string' ? reverseText(value) : [...list(value)].reverse())],
    sort: [1, ([items]) => order(items)],
    sort_by: [2, ([items], apply) => order(items, apply(1))],
    starts_with: [2, ([subject, prefix]) => text(subject).startsWith(text(prefix))],
    sum: [1, ([items]) => sum(list(items))],
    to_array: [1, ([value]) => (Array.isArray(value) ? value : [value!])],
    to_number: [
      1,
      ([value]) => (typeof value === 'string' ? (parseInteger(value) ?? parseFloatText(value) ?? null) : isNumber(value!) ? value : null),
    ],
    to_string: [1, ([value]) => (typeof value === 'string' ? value : formatJson(value!, { separators: [',', ':'] }))],
    type: [1, ([value]) => typeOf(value!)],
    values: [1, ([object]) => [...expectDict(object!, USER).values()]],
  } satisfies Record<string, [number | undefined, QueryFunction]>),
);
