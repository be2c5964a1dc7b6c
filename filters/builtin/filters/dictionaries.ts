import {
  contains,
  defineFilter,
  type Dict,
  entryOf,
  equals,
  expectDict,
  expectEntry,
  expectList,
  firstMarker,
  isDict,
  isGrowing,
  isScope,
  iterate,
  keyIn,
  repr,
  str,
  truthy,
  TsibleError,
  tuple,
  Undefined,
  type Value,
  withEntries,
} from 'tsible/sdk';
import { flatten } from './lists.ts';
import { select } from './sets.ts';

const LIST_MERGES = {
  replace: (_older, newer) => newer,
  keep: (older) => older,
  append: (older, newer) => [...older, ...newer],
  prepend: (older, newer) => [...newer, ...older],
  append_rp: (older, newer) => [...select(older, newer, false), ...newer],
  prepend_rp: (older, newer) => [...newer, ...select(older, newer, false)],
} satisfies Record<string, (older: Value[], newer: Value[]) => Value[]>;

type ListMerge = keyof typeof LIST_MERGES;

/** Ansible does not append a dictionary's lists to those of an equal one. */
function isRepeat(older: Dict, newer: Dict, recursive: boolean, lists: ListMerge): boolean {
  return (recursive || lists !== 'replace') && alike(older, newer);
}

function merge(older: Dict, newer: Dict, recursive: boolean, lists: ListMerge): Dict {
  if (isRepeat(older, newer, recursive, lists)) return newer;
  const entries = Array.from(newer, ([name, value]) => {
    const key = keyIn(older, name);
    return [key, mergeValues(older.get(key), value, recursive, lists)] as const;
  });
  return withEntries(older, entries);
}

function mergeValues(old: Value | undefined, value: Value, recursive: boolean, lists: ListMerge): Value {
  if (recursive && isDict(old) && isDict(value)) return merge(old, value, recursive, lists);
  return Array.isArray(old) && Array.isArray(value) ? LIST_MERGES[lists](old, value) : value;
}

/** What merging the layers in pairs from the last would give, without a copy of the result for each of them. */
function mergeMany(layers: Dict[], recursive: boolean, lists: ListMerge): Dict {
  const values: Dict = new Map();
  const used: Dict[] = [];
  for (const layer of layers.toReversed()) {
    if (isRepeat(layer, values, recursive, lists)) continue;
    used.push(layer);
    for (const [name, old] of layer) {
      const key = keyIn(values, name);
      values.set(key, values.has(key) ? mergeValues(old, values.get(key)!, recursive, lists) : old);
    }
  }
  const merged: Dict = new Map();
  for (const layer of used.reverse()) for (const name of layer.keys()) merged.set(keyIn(merged, name), entryOf(values, name)!);
  return merged;
}

/** Equality that does not trip over an undefined entry deep inside, which may never be read. */
function alike(a: Value, b: Value | undefined): boolean {
  if (b === undefined || a instanceof Undefined || b instanceof Undefined) return false;
  if (isDict(a) && isDict(b)) return a.size === b.size && [...a.keys()].every((key) => b.has(key) && alike(a.get(key)!, b.get(key)));
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, index) => alike(item, b[index]));
  return equals(a, b);
}

/** As in Ansible, an undefined entry makes the whole result undefined. */
function definedDict(value: Value, user: string): Dict {
  const entries = expectDict(value, user);
  if (!isGrowing(entries)) firstMarker(entries.values())?.fail();
  return entries;
}

export const combine = defineFilter({
  name: 'combine',
  summary: 'Merge dictionaries, with later ones winning.',
  description: `Takes \`recursive\` (false) and \`list_merge\` (${Object.keys(LIST_MERGES).join(', ')}).`,
  exact: true,
  variadic: true,
  openEnded: true,
  apply(input, { rest, keywords }) {
    if ([...keywords.keys()].some((name) => name !== 'recursive' && name !== 'list_merge')) {
      throw new TsibleError("'recursive' and 'list_merge' are the only valid keyword arguments");
    }
    const layers = flatten([input, ...rest], 1, true);
    if (layers.length < 2) return layers[0] ?? new Map();
    const [recursive, lists] = [truthy(keywords.get('recursive') ?? false), str(keywords.get('list_merge') ?? 'replace')];
    if (!Object.hasOwn(LIST_MERGES, lists)) throw new TsibleError(`'list_merge' must be one of ${Object.keys(LIST_MERGES).join(', ')}.`);
    const dicts = layers.map((layer) => definedDict(layer, 'combine'));
    return dicts.length === 2
      ? merge(dicts[0]!, dicts[1]!, recursive, lists as ListMerge)
      : mergeMany(dicts, recursive, lists as ListMerge);
  },
});

const ENTRY_NAMES = {
  key_name: { default: 'key', description: 'The field that holds the key.' },
  value_name: { default: 'value', description: 'The field that holds the value.' },
} as const;

export const dict2items = defineFilter({
  name: 'dict2items',
  summary: "A list of a dictionary's entries, each with a key and a value.",
  exact: true,
  options: ENTRY_NAMES,
  apply: (input, { key_name, value_name }) =>
    Array.from(
      // An undefined variable of a host fails only if it is read.
      isDict(input) && isScope(input) ? input : definedDict(input, 'dict2items'),
      ([key, value]) =>
        new Map([
          [key_name, key],
          [value_name, value],
        ]),
    ),
});

export const items2dict = defineFilter({
  name: 'items2dict',
  summary: 'A dictionary from a list of entries, each with a key and a value.',
  exact: true,
  options: ENTRY_NAMES,
  apply(input, { key_name, value_name }) {
    const made: Dict = new Map();
    for (const item of expectList(input, 'items2dict')) {
      made.set(keyIn(made, expectEntry(item, key_name, 'items2dict')), expectEntry(item, value_name, 'items2dict'));
    }
    return made;
  },
});

export const extract = defineFilter({
  name: 'extract',
  summary: 'Use the input as a key or index into a container.',
  examples: "{{ groups.web | map('extract', hostvars, 'ansible_host') }}",
  exact: true,
  options: {
    container: { description: 'The list or dictionary to read.' },
    morekeys: { description: 'A key, or keys, to follow from there.' },
  },
  required: ['container'],
  apply(input, { container, morekeys = null }, context) {
    const path = Array.isArray(morekeys) ? morekeys : morekeys === null ? [] : [morekeys];
    return [input, ...path].reduce((value, key) => context.item(value, key), container);
  },
});

function membersOf(input: Value, user: string): Value[] {
  return isDict(input) ? [...input.values()] : expectList(input, user);
}

export const subelements = defineFilter({
  name: 'subelements',
  summary: 'Pair each item with each element of a list inside it.',
  exact: true,
  options: {
    subelements: { description: 'The path to the inner list: dotted text, or a list of keys.' },
    skip_missing: { type: 'boolean', default: false, description: 'Leave out items that lack it.' },
  },
  required: ['subelements'],
  apply(input, args) {
    const path = typeof args.subelements === 'string' ? args.subelements.split('.') : expectList(args.subelements, 'subelements');
    return membersOf(input, 'subelements').flatMap((item) => {
      let inner = item;
      for (const key of path) {
        if (args.skip_missing && isDict(inner) && !contains(inner, key)) return [];
        inner = expectEntry(inner, key, 'subelements');
      }
      return expectList(inner, `The key ${repr(path.at(-1) ?? '')} of subelements`).map((element) => tuple([item, element]));
    });
  },
});

export const rekeyOnMember = defineFilter({
  name: 'rekey_on_member',
  summary: 'A dictionary of items, keyed by one of their fields.',
  exact: true,
  strict: true,
  options: {
    key: { description: 'The field to use as the key.' },
    duplicates: { type: 'string', enum: ['error', 'overwrite'], default: 'error', description: 'What a repeated key does.' },
  },
  required: ['key'],
  apply(input, { key, duplicates }) {
    const made: Dict = new Map();
    for (const item of membersOf(isDict(input) || typeof input === 'string' ? input : iterate(input), 'rekey_on_member')) {
      const name = expectEntry(expectDict(item, 'rekey_on_member'), key, 'rekey_on_member');
      if (duplicates === 'error' && entryOf(made, name) !== undefined) {
        throw new TsibleError(`Key ${repr(name)} is not unique, cannot convert to dict.`);
      }
      made.set(keyIn(made, name), item);
    }
    return made;
  },
});
