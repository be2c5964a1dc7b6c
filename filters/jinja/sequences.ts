import {
  Blank,
  defineFilter,
  equals,
  type Filter,
  isDict,
  iterate,
  lengthOf,
  operate,
  reverseText,
  str,
  toIndex,
  TsibleError,
  tuple,
  Undefined,
  type Value,
  within,
  wrongType,
} from 'tsible/sdk';
import { attribute, reader } from './keys.ts';

const fillWith = { description: 'What to pad short lists with.' } as const;

function simple(name: string, summary: string, apply: (input: Value) => Value, aliases?: string[]): Filter {
  return defineFilter({ name, aliases, summary, exact: true, apply });
}

function end(input: Value, which: 'first' | 'last'): Value {
  const item = iterate(input).at(which === 'first' ? 0 : -1);
  return item === undefined ? new Undefined(() => `No ${which} item, sequence was empty.`) : item;
}

export const basics = [
  simple('length', 'Count the items or characters.', (input) => BigInt(lengthOf(input)), ['count']),
  simple('list', 'Make a list of the items, keys or characters.', (input) => [...iterate(input)]),
  simple('first', 'Give the first item.', (input) => end(input, 'first')),
  simple('last', 'Give the last item.', (input) => end(input, 'last')),
  simple('reverse', 'Reverse text or a list.', (input) => (typeof input === 'string' ? reverseText(input) : [...iterate(input)].reverse())),
  simple('items', "List a dict's keys and values as pairs.", (input) =>
    isDict(input) ? Array.from(input, tuple) : input instanceof Blank ? [] : wrongType('Can only get item pairs from a mapping.'),
  ),
];

export const join = defineFilter({
  name: 'join',
  summary: 'Join items into text.',
  exact: true,
  options: { d: { default: '', description: 'What goes between them.' }, attribute },
  apply(input, args, context) {
    const [texts, separator] = [iterate(input).map(reader(context, args.attribute)).map(str), str(args.d)];
    within(
      'characters of text',
      texts.reduce((total, text) => total + text.length + separator.length, 0),
    );
    return texts.join(separator);
  },
});

/** Since 3.12, Python carries along what each addition of floats rounds away. */
function addFloats(numbers: number[]): number {
  let [total, lost] = [0, 0];
  for (const number of numbers) {
    const next = total + number;
    lost += Math.abs(total) >= Math.abs(number) ? total - next + number : number - next + total;
    total = next;
  }
  return Number.isFinite(lost) ? total + lost : total;
}

export const sum = defineFilter({
  name: 'sum',
  summary: 'Add up numbers, or with `start=[]`, lists.',
  exact: true,
  options: { attribute, start: { default: 0, description: 'What to add the items to.' } },
  apply(input, { start, attribute: path }, context) {
    if (typeof start === 'string') throw new TsibleError("sum() can't sum strings [use the join filter instead]");
    const terms = [start, ...iterate(input).map(reader(context, path))];
    const kinds = new Set(terms.map((term) => typeof term));
    if (context.dialect === 'current' && kinds.has('number') && kinds.size === 1 + Number(kinds.has('bigint')))
      return addFloats(terms.map(Number));
    if (terms.every((term) => Array.isArray(term) && term.constructor === Array)) return terms.flatMap((term) => iterate(term));
    return terms.reduce((total, term) => operate('+', total, term));
  },
});

function padded(items: Value[], length: number, filler: Value = null): Value[] {
  return filler === null ? items : [...items, ...Array.from({ length: within('items in a list', length - items.length) }, () => filler)];
}

export const batch = defineFilter({
  name: 'batch',
  summary: 'Cut a list into lists of a given length.',
  exact: true,
  options: { linecount: { description: 'How many items each list has.' }, fill_with: fillWith },
  required: ['linecount'],
  apply(input, { linecount, fill_with: filler }) {
    const batches: Value[][] = [];
    const row: Value[] = [];
    for (const item of iterate(input)) {
      if (equals(BigInt(row.length), linecount)) batches.push(row.splice(0));
      row.push(item);
    }
    return row.length > 0 ? [...batches, padded(row, (filler ?? null) === null ? 0 : toIndex(linecount), filler)] : batches;
  },
});

export const slice = defineFilter({
  name: 'slice',
  summary: 'Cut a list into a given number of lists.',
  exact: true,
  strict: true,
  options: { slices: { type: 'integer', description: 'How many lists to make.' }, fill_with: fillWith },
  required: ['slices'],
  apply(input, { slices, fill_with: filler }) {
    if (slices === 0) throw new TsibleError('division by zero');
    const items = iterate(input);
    const size = Math.floor(items.length / slices);
    const startOf = (index: number): number => index * size + Math.min(index, items.length % slices);
    return Array.from({ length: within('items in a list', slices) }, (_, index) =>
      padded(items.slice(startOf(index), startOf(index + 1)), size + 1, filler),
    );
  },
});

export const attr = defineFilter({
  name: 'attr',
  summary: "Read an object's attribute, but never a dict's key.",
  exact: true,
  strict: true,
  options: { name: { type: 'string', description: "The attribute's name." } },
  required: ['name'],
  apply: (input, { name }, context) => context.item(isDict(input) && input.has(name) ? new Map() : input, name),
});
