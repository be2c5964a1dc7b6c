import { defineFilter, type Dict, iterate, str, type TemplateContext, truthy, TsibleError, type Value } from 'tsible/sdk';
import { reader } from './keys.ts';

const FREE_FORM = { exact: true, variadic: true, openEnded: true } as const;

/** Jinja takes any false value, even None, for an empty list here. */
const itemsOf = (input: Value): Value[] => (truthy(input) ? iterate(input) : []);

const isSimple = (value: Value): boolean => typeof value === 'string' || typeof value === 'bigint';

function mapper([name, ...rest]: Value[], keywords: Dict, context: TemplateContext): (item: Value) => Value {
  if (name !== undefined) return (item) => context.filter(str(name), item, rest, keywords);
  if (!keywords.has('attribute')) throw new TsibleError('map requires a filter argument');
  const unknown = [...keywords.keys()].find((key) => key !== 'attribute' && key !== 'default');
  if (unknown !== undefined) throw new TsibleError(`Unexpected keyword argument '${str(unknown)}'`);
  return reader(context, keywords.get('attribute'), keywords.get('default'));
}

export const map = defineFilter({
  name: 'map',
  summary: 'Apply a filter to every item, or with `attribute` and `default`, read a key from each.',
  ...FREE_FORM,
  apply(input, args, context) {
    const items = itemsOf(input);
    return items.length === 0 ? [] : items.map(mapper(args.rest, args.keywords, context));
  },
});

/** A dict finds text or an integer at once, where a list is searched for each item. */
function indexed(list: Value | undefined): Value[] | undefined {
  return Array.isArray(list) && list.length > 16 && list.every(isSimple) ? [new Map(list.map((member) => [member, null]))] : undefined;
}

function selector(name: string, summary: string, keeps: boolean, byAttribute: boolean) {
  return defineFilter({
    name,
    summary,
    ...FREE_FORM,
    apply(input, args, context) {
      if (byAttribute && args.rest.length === 0 && truthy(input)) throw new TsibleError('Missing parameter for attribute name');
      const read = reader(context, byAttribute ? args.rest[0] : null);
      const [test, ...rest] = args.rest.slice(Number(byAttribute));
      const items = itemsOf(input);
      const index = test === 'in' && rest.length === 1 && items.length > 16 ? indexed(rest[0]) : undefined;
      const passes = (value: Value): boolean =>
        test === undefined ? truthy(value) : context.test(str(test), value, index && isSimple(value) ? index : rest, args.keywords);
      return items.filter((item) => passes(read(item)) === keeps);
    },
  });
}

export const selectors = [
  selector('select', 'Keep the items that pass a test.', true, false),
  selector('reject', 'Drop the items that pass a test.', false, false),
  selector('selectattr', 'Keep the items whose attribute passes a test.', true, true),
  selector('rejectattr', 'Drop the items whose attribute passes a test.', false, true),
];
