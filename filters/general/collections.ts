import {
  defineFilter,
  defineLookup,
  dict,
  type Dict,
  expectDict,
  expectList,
  expectText,
  iterate,
  keyIn,
  sorted,
  TsibleError,
  updateDict,
  type Value,
  versionKey,
} from 'tsible/sdk';

export const toDict = defineFilter({
  name: 'dict',
  summary: 'A dictionary from a list of pairs.',
  exact: true,
  apply: (input) => updateDict(new Map(), input),
});

export const dictKv = defineFilter({
  name: 'dict_kv',
  summary: 'A dictionary with the input as its one value.',
  exact: true,
  options: { key: { description: 'The key.' } },
  required: ['key'],
  apply: (input, { key }) => updateDict(new Map(), [[key, input]]),
});

export const versionSort = defineFilter({
  name: 'version_sort',
  summary: 'Version numbers in their order.',
  exact: true,
  options: { reverse: { type: 'boolean', default: false, description: 'Newest first.' } },
  apply: (input, { reverse }) => sorted(iterate(input), (item) => versionKey(expectText(item, 'version_sort')), reverse),
});

export const listsMergeby = defineFilter({
  name: 'lists_mergeby',
  summary: 'Merge lists of dictionaries by the field named last, with later lists winning.',
  description: 'Takes `recursive` and `list_merge`, as `combine` does.',
  exact: true,
  variadic: true,
  openEnded: true,
  apply(input, { rest, keywords }, context) {
    const field = rest.at(-1);
    if (typeof field !== 'string') throw new TsibleError('lists_mergeby needs the name of a field after the lists.');
    const given = [input, ...rest.slice(0, -1)].map((list) => expectList(list, 'lists_mergeby'));
    const lists = given.flatMap((list) => (list.every((item) => Array.isArray(item)) ? list : [list]));
    if (lists.length === 0) return [];
    return lists.reduceRight((newer, older) => {
      const merged: Dict = new Map();
      for (const item of [...older, ...newer]) {
        const name = expectDict(item, 'lists_mergeby').get(field);
        if (name === undefined) continue;
        const key = keyIn(merged, name);
        merged.set(key, context.filter('ansible.builtin.combine', merged.get(key) ?? dict(), [item], keywords));
      }
      return sorted([...merged], ([key]) => key).map(([, item]) => item);
    });
  },
});

function flattenTerms(terms: Value[]): Value[] {
  const end = terms.findIndex((term) => term === 'None' || term === 'null');
  return terms.slice(0, end < 0 ? undefined : end).flatMap((term) => (Array.isArray(term) ? flattenTerms(term) : [term]));
}

export const flattened = defineLookup({
  name: 'flattened',
  summary: 'The items of nested lists, as one list.',
  exact: true,
  run: flattenTerms,
});
