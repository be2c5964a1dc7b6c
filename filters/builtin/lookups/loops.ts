import { randomInt } from 'node:crypto';
import {
  defineLookup,
  type Dialect,
  dict,
  type Dict,
  expectDict,
  expectEntry,
  expectList,
  expectText,
  isDict,
  isIterable,
  iterate,
  type Lookup,
  toBoolean,
  TsibleError,
  tuple,
  type Value,
} from 'tsible/sdk';
import { product, zip } from '../filters/lists.ts';

/** Extra keywords are let through, as Ansible does for lookups that have no options. */
function loop(name: string, summary: string, run: (terms: Value[], dialect: Dialect) => Value[]): Lookup {
  return defineLookup({ name, summary, exact: true, openEnded: true, run: (terms, _args, { dialect }) => run(terms, dialect) });
}

function flattenOnce(items: Value[]): Value[] {
  return items.flatMap((item) => item);
}

function listsOf(terms: Value[], name: string, dialect: Dialect): Value[][] {
  if (terms.length === 0) throw new TsibleError(`with_${name} requires at least one list.`);
  // Older releases took a lone value for a list of one. 2.20 refuses a number or None, and spells text out.
  return terms.map((term) => (isIterable(term) && !(typeof term === 'string' && dialect === 'classic') ? iterate(term) : [term]));
}

function nested(terms: Value[], dialect: Dialect): Value[] {
  const lists = listsOf(terms, 'nested', dialect);
  if (lists.length === 1) return lists[0]!.map((item) => flattenOnce(iterate(item)));
  return product(lists).map((row) => flattenOnce(flattenOnce(row)));
}

/** The item without the list at `path`, and that list. */
function detach(item: Dict, [key = '', ...deeper]: string[], skipMissing: boolean): [Dict, Value[]] {
  const inner = skipMissing ? item.get(key) : expectEntry(item, key, 'subelements');
  if (inner === undefined || (skipMissing && deeper.length > 0 && !isDict(inner))) return [item, []];
  const rest = new Map(item);
  if (deeper.length > 0) {
    const [remainder, elements] = detach(expectDict(inner, `The key '${key}' of subelements`), deeper, skipMissing);
    return [rest.set(key, remainder), elements];
  }
  rest.delete(key);
  return [rest, expectList(inner, `The key '${key}' of subelements`)];
}

function subelements(terms: Value[]): Value[] {
  const [source, path, flags = dict(), extra] = terms;
  if (source === undefined || path === undefined || extra !== undefined) {
    throw new TsibleError('subelements lookup expects a list of two or three items: the items, a key, and optionally flags.');
  }
  const wasSkipped = (result: Dict) => (result.get('skipped') ?? false) !== false;
  if (isDict(source) && wasSkipped(source)) return [];
  const skipMissing = toBoolean(expectDict(flags, 'The third term of subelements').get('skip_missing') ?? false) ?? false;
  const keys = expectText(path, 'The second term of subelements').split('.');
  const items = (isDict(source) ? [...source.values()] : expectList(source, 'subelements')).map((item) => expectDict(item, 'subelements'));
  return items.flatMap((item) => {
    const [owner, elements] = wasSkipped(item) ? [item, []] : detach(item, keys, skipMissing);
    return elements.map((element) => tuple([owner, element]));
  });
}

export const lookups = [
  loop('list', 'The terms as they are.', (terms) => terms),
  loop('items', 'The terms, with each list replaced by its items.', flattenOnce),
  loop('indexed_items', 'The items, each paired with its position.', (terms) =>
    flattenOnce(terms).map((item, index) => tuple([BigInt(index), item])),
  ),
  loop('dict', 'The entries of dictionaries, each with a key and a value.', (terms) =>
    terms.flatMap((term) => Array.from(expectDict(term, "The 'dict' lookup"), ([key, value]) => dict({ key, value }))),
  ),
  loop('nested', 'Every way to take one item from each list.', nested),
  loop('together', 'The items at each position of several lists.', (terms, dialect) =>
    zip(listsOf(terms, 'together', dialect), null).map(flattenOnce),
  ),
  loop('subelements', 'Each item paired with each element of a list inside it.', subelements),
  loop('random_choice', 'One of the terms, at random.', (terms) => (terms.length > 0 ? [terms[randomInt(terms.length)]!] : [])),
];
