import { defineFilter, expectNumber, iterate, Range, toIndex, TsibleError, tuple, Undefined, type Value, within } from 'tsible/sdk';

const isNested = (item: Value): boolean => Array.isArray(item) || item instanceof Range;

export function flatten(items: Value[], levels: number, skipNulls: boolean, flat: Value[] = []): Value[] {
  for (const item of items) {
    if (item instanceof Undefined) item.fail();
    if (isNested(item) && levels >= 1) flatten(iterate(item), levels - 1, skipNulls, flat);
    else if (!skipNulls || (item !== null && item !== 'None' && item !== 'null')) flat.push(item);
  }
  return flat;
}

export function product(lists: Value[][]): Value[][] {
  if (lists.some((list) => list.length === 0)) return [];
  within(
    'items in a list',
    lists.reduce((count, list) => count * list.length, lists.length),
  );
  return lists.reduce<Value[][]>((rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])), [[]]);
}

/** Rows across the lists. With a filler, as many as the longest has. */
export function zip(lists: Value[][], filler?: Value): Value[][] {
  const lengths = lists.map((list) => list.length);
  const length = filler === undefined ? Math.min(...lengths) : Math.max(...lengths);
  return Array.from({ length }, (_, index) => lists.map((list) => (index < list.length ? list[index]! : (filler ?? null))));
}

function selections(items: Value[], size: number, ordered: boolean): Value[] {
  if (size < 0) throw new TsibleError('r must be non-negative');
  if (size > items.length) return [];
  let count = 1;
  for (let taken = 0; taken < size; taken++) count *= (items.length - taken) / (ordered ? 1 : taken + 1);
  within('items in a list', count * size);
  const found: Value[] = [];
  const extend = (chosen: number[]): void => {
    if (chosen.length === size) return void found.push(tuple(chosen.map((index) => items[index]!)));
    const end = ordered ? items.length : items.length - (size - chosen.length) + 1;
    for (let index = ordered ? 0 : (chosen.at(-1) ?? -1) + 1; index < end; index++) if (!chosen.includes(index)) extend([...chosen, index]);
  };
  extend([]);
  return found;
}

function onlyKeyword(keywords: Map<string, Value>, name: string, user: string): Value | undefined {
  const stray = [...keywords.keys()].find((key) => key !== name);
  if (stray !== undefined) throw new TsibleError(`${user}() got an unexpected keyword argument '${stray}'.`);
  return keywords.get(name);
}

const MANY_LISTS = { exact: true, variadic: true, openEnded: true } as const;
const SIZE = { r: { type: 'integer', description: 'How many items each one has.' } } as const;

export const filters = [
  defineFilter({
    name: 'flatten',
    summary: 'Replace the lists inside a list by their items.',
    exact: true,
    strict: true,
    options: {
      levels: { description: 'How deep to go; all the way by default.' },
      skip_nulls: { type: 'boolean', default: true, description: "Drop None and the words 'None' and 'null'." },
    },
    apply(input, { levels = null, skip_nulls }) {
      const items = iterate(input);
      // Ansible looks at the levels only when it meets a list.
      const isLimited = levels !== null && items.some(isNested);
      return flatten(items, isLimited ? expectNumber(levels, 'The levels of flatten') : Infinity, skip_nulls);
    },
  }),
  defineFilter({
    name: 'zip',
    summary: 'Tuples of the items at each position, up to the end of the shortest list.',
    ...MANY_LISTS,
    apply(input, { rest, keywords }) {
      const lists = [input, ...rest].map(iterate);
      if (onlyKeyword(keywords, 'strict', 'zip') && lists.some((list) => list.length !== lists[0]!.length)) {
        throw new TsibleError('zip() was given lists of different lengths.');
      }
      return zip(lists).map(tuple);
    },
  }),
  defineFilter({
    name: 'zip_longest',
    summary: 'Tuples of the items at each position, with `fillvalue` where a list has ended.',
    ...MANY_LISTS,
    apply: (input, { rest, keywords }) =>
      zip([input, ...rest].map(iterate), onlyKeyword(keywords, 'fillvalue', 'zip_longest') ?? null).map(tuple),
  }),
  defineFilter({
    name: 'product',
    summary: 'Every way to take one item from each list, with the lists used `repeat` times.',
    ...MANY_LISTS,
    apply(input, { rest, keywords }) {
      const repeat = onlyKeyword(keywords, 'repeat', 'product');
      const length = repeat === undefined ? 1 : toIndex(repeat);
      if (length < 0) throw new TsibleError('repeat argument cannot be negative');
      within('items in a list', length);
      return product(Array.from({ length }, () => [input, ...rest].map(iterate)).flat()).map(tuple);
    },
  }),
  defineFilter({
    name: 'permutations',
    summary: 'Every ordering of the items, or of some of them.',
    exact: true,
    strict: true,
    options: SIZE,
    apply: (input, { r }) => selections(iterate(input), r ?? iterate(input).length, true),
  }),
  defineFilter({
    name: 'combinations',
    summary: 'Every choice of some of the items.',
    exact: true,
    strict: true,
    options: SIZE,
    required: ['r'],
    apply: (input, { r }) => selections(iterate(input), r, false),
  }),
];
