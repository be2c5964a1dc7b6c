import {
  compare,
  defineFilter,
  equals,
  isDict,
  iterate,
  namedTuple,
  sorted,
  tuple,
  typeName,
  Undefined,
  type Value,
  wrongType,
} from 'tsible/sdk';
import { attribute, caseSensitive, folded, reader } from './keys.ts';

const reverse = { type: 'boolean', default: false, description: 'Put the largest first.' } as const;

export const sort = defineFilter({
  name: 'sort',
  summary: 'Sort items, keeping the order of equal ones.',
  exact: true,
  options: { reverse, case_sensitive: caseSensitive, attribute: { description: 'Paths to sort by, with commas between them.' } },
  apply(input, args, context) {
    const readers = (typeof args.attribute === 'string' ? args.attribute.split(',') : [args.attribute]).map((path) =>
      reader(context, path),
    );
    return sorted(iterate(input), (item) => readers.map((read) => folded(read(item), args.case_sensitive)), args.reverse);
  },
});

export const dictsort = defineFilter({
  name: 'dictsort',
  summary: "List a dict's keys and values as sorted pairs.",
  exact: true,
  strict: true,
  options: {
    case_sensitive: caseSensitive,
    by: { type: 'string', enum: ['key', 'value'], default: 'key', description: 'What to sort by.' },
    reverse,
  },
  apply(input, args) {
    if (!isDict(input)) return wrongType(`'${typeName(input)}' object has no attribute 'items'`);
    return sorted(Array.from(input, tuple), (pair) => folded(pair[args.by === 'key' ? 0 : 1]!, args.case_sensitive), args.reverse);
  },
});

export const groupby = defineFilter({
  name: 'groupby',
  summary: 'Group items by an attribute, as sorted pairs of `grouper` and `list`.',
  exact: true,
  options: { attribute, default: { description: 'The group of items that lack the attribute.' }, case_sensitive: caseSensitive },
  required: ['attribute'],
  apply(input, args, context) {
    const read = reader(context, args.attribute, args.default);
    const keyOf = (item: Value): Value => folded(read(item), args.case_sensitive);
    const groups: Value[][] = [];
    for (const item of sorted(iterate(input), keyOf)) {
      const latest = groups.at(-1);
      if (latest && equals(keyOf(latest[0]!), keyOf(item))) latest.push(item);
      else groups.push([item]);
    }
    return groups.map((list) => namedTuple({ grouper: read(list[0]!), list }));
  },
});

function extreme(name: string, summary: string, direction: number) {
  return defineFilter({
    name,
    summary,
    exact: true,
    options: { case_sensitive: caseSensitive, attribute },
    apply(input, args, context) {
      const items = iterate(input);
      if (items.length === 0) return new Undefined(() => 'No aggregated item, sequence was empty.');
      const read = reader(context, args.attribute);
      const keyOf = (item: Value): Value => folded(read(item), args.case_sensitive);
      return items.reduce((best, item) => (compare(keyOf(item), keyOf(best)) * direction > 0 ? item : best));
    },
  });
}

export const extremes = [extreme('min', 'Give the smallest item.', -1), extreme('max', 'Give the largest item.', 1)];
