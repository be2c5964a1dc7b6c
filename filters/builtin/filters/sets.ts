import { compareText, contains, defineFilter, type Filter, isDict, iterate, keyIn, repr, Tuple, typeName, type Value } from 'tsible/sdk';
import { reader } from '../../jinja/keys.ts';
import { IntegerSet } from './integer-set.ts';

/** Text that two values share exactly when they are equal, so that lists of dictionaries need no pairwise search. */
export function fingerprint(value: Value): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'boolean' || (typeof value === 'number' && Number.isInteger(value))) return String(BigInt(value));
  if (Array.isArray(value)) return `${value instanceof Tuple ? '(' : '['}${value.map(fingerprint).join()}]`;
  if (isDict(value)) {
    return `{${Array.from(value, (entry) => entry.map(fingerprint).join(':'))
      .sort(compareText)
      .join()}}`;
  }
  return repr(value);
}

/** Refuses a list or dictionary, where Ansible would put the item in a set. */
export const hashable = (item: Value): Value => keyIn(new Map(), item);

function distinct(items: Value[], keyOf: (item: Value) => Value = (item) => item): Value[] {
  const seen = new Set<string>();
  return items.filter((item) => seen.size < seen.add(fingerprint(keyOf(item))).size);
}

/** The items that `others` has too, or those that it lacks. */
export function select(items: Value[], others: Value[] | string, shared: boolean): Value[] {
  if (typeof others === 'string') return items.filter((item) => contains(others, item) === shared);
  const known = new Set(others.map(fingerprint));
  return items.filter((item) => known.has(fingerprint(item)) === shared);
}

const isIntegers = (items: Value[]): items is bigint[] => items.every((item) => typeof item === 'bigint');

/** Python orders a set of text differently on each run; here such items keep the order in which they came. */
function setFilter(
  name: string,
  summary: string,
  inOrder: (a: Value[], b: Value[]) => Value[],
  ofIntegers: (a: IntegerSet, b: IntegerSet) => bigint[],
): Filter {
  return defineFilter({
    name,
    summary,
    exact: true,
    options: { b: { description: 'The other list.' } },
    required: ['b'],
    apply(input, args, { dialect }) {
      const [a, b] = [iterate(input), iterate(args.b)];
      // Older releases searched a text for each item of a list, so `hosts | difference(inventory_hostname)` worked.
      if (dialect === 'classic' && Array.isArray(input) && typeof args.b === 'string' && (name === 'intersect' || name === 'difference')) {
        return distinct(select(a, args.b, name === 'intersect'));
      }
      return dialect === 'current' && isIntegers(a) && isIntegers(b)
        ? ofIntegers(new IntegerSet(a), new IntegerSet(b))
        : distinct(inOrder(a, b));
    },
  });
}

export const filters = [
  setFilter(
    'union',
    'The items of both lists, each once.',
    (a, b) => [...a, ...b],
    (a, b) => a.copy().merge(b).list(),
  ),
  setFilter(
    'intersect',
    'The items that both lists have.',
    (a, b) => select(a, b, true),
    (a, b) => new IntegerSet((b.size > a.size ? a : b).list().filter((member) => a.has(member) && b.has(member))).list(),
  ),
  setFilter(
    'difference',
    'The items that the other list lacks.',
    (a, b) => select(a, b, false),
    (a, b) => {
      const remaining = (set: IntegerSet) => set.list().filter((member) => !b.has(member));
      return a.size >> 2 > b.size ? remaining(a.copy()) : new IntegerSet(remaining(a)).list();
    },
  ),
  setFilter(
    'symmetric_difference',
    'The items that only one of the lists has.',
    (a, b) => [...select(a, b, false), ...select(b, a, false)],
    (a, b) => {
      const result = b.copy();
      for (const member of a.list()) result.toggle(member);
      return result.list();
    },
  ),
  defineFilter({
    name: 'unique',
    summary: 'The items without repeats, in their order.',
    exact: true,
    options: {
      case_sensitive: { type: 'boolean', description: 'Tell text apart by case.' },
      attribute: { description: 'Compare this attribute of each item.' },
    },
    apply(input, { case_sensitive, attribute = null }, context) {
      const items = iterate(input);
      const read = reader(context, attribute);
      const needsSet = case_sensitive === false || attribute !== null;
      // Ansible gives up ignoring case once it meets a list or dictionary.
      const keepCase = case_sensitive ?? (attribute === null && items.some((item) => isDict(item) || typeName(item) === 'list'));
      return distinct(items, (item) => {
        const key = needsSet ? hashable(read(item)) : item;
        return typeof key === 'string' && !keepCase ? key.toLowerCase() : key;
      });
    },
  }),
];
