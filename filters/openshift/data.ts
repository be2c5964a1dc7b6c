import {
  defineFilter,
  type Dict,
  entryOf,
  equals,
  expectDict,
  expectEntry,
  expectList,
  expectText,
  type Filter,
  isDict,
  iterate,
  keyIn,
  parseLiteral,
  splitText,
  str,
  TsibleError,
  updateDict,
  type Value,
} from 'tsible/sdk';
import { CONFIG_FILTERS, OO_FILTERS, ported } from './origin.ts';

function follow(item: Value, path: string): Value {
  return path.split('.').reduce((value, key) => (isDict(value) ? (value.get(key) ?? null) : null), item);
}

function collect(items: Value[], attribute: string, conditions: Dict): Value[] {
  const inner = items.flatMap((item) => (Array.isArray(item) ? collect(item, attribute, conditions) : []));
  const wanted = items.filter((item) => [...conditions].every(([path, value]) => equals(follow(item, str(path)), value)));
  return [...inner, ...wanted.map((item) => follow(item, attribute)).filter((value) => value !== null)];
}

function keysFilter(name: string, summary: string, sourcesOf: (input: Value) => Value[]): Filter {
  return defineFilter({
    ...ported(name, summary),
    options: { keys: { description: 'The keys, of which missing ones are left out.' } },
    required: ['keys'],
    apply: (input, { keys }) =>
      sourcesOf(input).flatMap((source) => {
        const entries = expectDict(source, name);
        return expectList(keys, name)
          .map((key) => entryOf(entries, key))
          .filter((value) => value !== undefined);
      }),
  });
}

const joinPairs = (entries: Dict, separator: string) => Array.from(entries, (entry) => entry.map(str).join(separator));
const splitPairs = (pairs: Value[], separator: string) =>
  updateDict(
    new Map(),
    pairs.map((pair) => splitText(str(pair), separator)),
  );
const separator = { type: 'string', default: '=', aliases: ['delim'], description: 'What stands between a key and its value.' } as const;

export const filters = [
  keysFilter('oo_select_keys', 'The values of some keys of a dictionary.', (input) => [input]),
  keysFilter('oo_select_keys_from_list', 'The values of some keys of several dictionaries.', (input) =>
    expectList(input, 'oo_select_keys_from_list'),
  ),
  defineFilter({
    ...ported('oo_collect', 'An attribute of each dictionary that has it.'),
    options: {
      attribute: { type: 'string', description: 'A dotted path.' },
      filters: { description: 'Dotted paths, and the values that an item must have there.' },
    },
    required: ['attribute'],
    apply(input, args) {
      if (args.attribute === '') throw new TsibleError('oo_collect expects attribute to be set');
      return collect(expectList(input, 'oo_collect'), args.attribute, expectDict(args.filters ?? new Map(), 'oo_collect'));
    },
  }),
  defineFilter({
    ...ported('oo_prepend_strings_in_list', 'Each text with a prefix.'),
    options: { prepend: { type: 'string', description: 'The prefix.' } },
    required: ['prepend'],
    apply: (input, { prepend }) =>
      expectList(input, 'oo_prepend_strings_in_list').map((item) => prepend + expectText(item, 'oo_prepend_strings_in_list')),
  }),
  defineFilter({
    ...ported('oo_dict_to_list_of_dict', "A list of a dictionary's entries."),
    options: {
      key_title: { default: 'key', description: 'The field for the key.' },
      value_title: { default: 'value', description: 'The field for the value.' },
    },
    apply: (input, { key_title, value_title }, context) => context.filter('ansible.builtin.dict2items', input, [key_title, value_title]),
  }),
  defineFilter({
    ...ported('oo_split', 'The pieces of a text. A list is left as it is.'),
    options: { separator: { type: 'string', default: ',', description: 'Where to split.' } },
    apply: (input, args) => (Array.isArray(input) ? input : splitText(expectText(input, 'oo_split'), args.separator)),
  }),
  defineFilter({
    ...ported('oo_dict_to_keqv_list', 'A dictionary, or text that spells one, as a list of key=value.'),
    apply: (input) =>
      joinPairs(expectDict(typeof input === 'string' ? (parseLiteral(input) ?? input) : input, 'oo_dict_to_keqv_list'), '='),
  }),
  defineFilter({
    ...ported('oo_selector_to_string_list', 'A selector as a list of key=value.'),
    apply: (input) =>
      input === '' || (Array.isArray(input) && input.length === 0) ? [] : joinPairs(expectDict(input, 'oo_selector_to_string_list'), '='),
  }),
  defineFilter({
    ...ported('oo_list_to_dict', 'A dictionary from a list of key=value.'),
    options: { separator },
    apply: (input, args) => splitPairs(iterate(input), args.separator),
  }),
  defineFilter({
    ...ported('oo_list_of_dict_to_dict_from_key', 'A dictionary of items, keyed by one of their fields.'),
    options: { keyname: { description: 'The field.' } },
    required: ['keyname'],
    apply(input, { keyname }) {
      const items = keyname === null ? [] : iterate(input).map((item) => expectDict(item, 'oo_list_of_dict_to_dict_from_key'));
      return updateDict(
        new Map(),
        items.map((item) => [entryOf(item, keyname) ?? null, item]),
      );
    },
  }),
  defineFilter({
    name: 'map_from_pairs',
    summary: 'A dictionary from text such as a=1,b=2.',
    ports: OO_FILTERS,
    exact: true,
    options: { separator },
    apply: (input, args) => splitPairs(input === '' ? [] : expectText(input, 'map_from_pairs').split(','), args.separator),
  }),
  defineFilter({
    name: 'map_to_pairs',
    summary: 'A dictionary as text such as a=1,b=2.',
    ports: OO_FILTERS,
    exact: true,
    options: { separator },
    apply: (input, args) => (input === '' ? '' : joinPairs(expectDict(input, 'map_to_pairs'), args.separator).join(',')),
  }),
  defineFilter({
    name: 'odc_join_files_from_dict',
    summary: "A dictionary with each file's name and path added to it.",
    ports: CONFIG_FILTERS,
    exact: true,
    options: { inc_dict: { description: 'The dictionary to start from.' } },
    required: ['inc_dict'],
    apply(input, { inc_dict }) {
      const user = 'odc_join_files_from_dict';
      const joined = new Map(expectDict(inc_dict, user));
      for (const file of expectList(input, user)) {
        joined.set(keyIn(joined, expectEntry(file, 'name', user)), expectEntry(file, 'path', user));
      }
      return joined;
    },
  }),
];
