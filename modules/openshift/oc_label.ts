import { isDeepStrictEqual } from 'node:util';
import { change, defineModule, fail, type PlainObject, unchanged } from 'tsible/sdk';
import { type KubeObject, mapAt, nameOf } from './cluster/objects.ts';
import { type Found, Oc } from './cluster/oc.ts';
import { namespaceWithoutDefault, objectOptions, outcome, returning } from './cluster/options.ts';
import { existing } from './cluster/plan-object.ts';
import { originals } from './originals.ts';

/** The API server puts this one back on every namespace. */
const PERMANENT = 'kubernetes.io/metadata.name';

function labelsOf(object: KubeObject): PlainObject {
  return mapAt(object, 'metadata', 'labels');
}

function summary({ items }: Found) {
  return { labels: items.map(labelsOf), item_count: items.length };
}

export default defineModule({
  name: 'oc_label',
  summary: 'Set, add or remove the labels of nodes, pods or namespaces.',
  examples: `- oc_label:
    name: node3
    state: add
    labels:
      - {key: region, value: infra}`,
  ports: originals.oc_label,
  options: {
    ...objectOptions,
    namespace: namespaceWithoutDefault,
    state: {
      type: 'string',
      enum: ['present', 'absent', 'list', 'add'],
      default: 'present',
      description: '`present` removes all other labels, and `add` keeps them.',
    },
    kind: { type: 'string', enum: ['node', 'pod', 'namespace'], default: 'node', description: 'What to label.' },
    selector: { type: 'string', description: 'Work on all objects with these labels.' },
    labels: {
      type: 'array',
      description: 'The labels.',
      items: {
        type: 'object',
        properties: {
          key: { type: 'string', description: 'Its name.' },
          value: { type: 'string', default: '', description: 'Its value.' },
        },
        required: ['key'],
      },
    },
  },
  mutuallyExclusive: [['name', 'selector']],
  requiredIf: ['present', 'absent', 'add'].flatMap((value) => [
    { option: 'state', value, requires: ['name', 'selector'], any: true } as const,
    { option: 'state', value, requires: ['labels'] } as const,
  ]),
  returns: returning(
    'The last `oc` call, whose `results` has `labels` (a map for each object) and `item_count`; with `list`, those two alone.',
  ),

  async plan(context) {
    const { state, kind, name, selector, labels = [] } = context.args;
    if (state !== 'list' && selector?.trim() === '') fail(`An empty selector would change every ${kind}.`);
    const oc = new Oc(context);
    const found = await oc.get({ kind, name, selector });
    if (state === 'list') return unchanged(outcome(state, summary(found)));
    if (name !== undefined && state !== 'absent') existing(found);

    const given = Object.fromEntries(labels.map(({ key, value }) => [key, value]));
    const set = state === 'absent' ? {} : given;
    const goes = (key: string) => key !== PERMANENT && state !== 'add' && Object.hasOwn(given, key) === (state === 'absent');
    const wanted = (object: KubeObject) => ({
      ...Object.fromEntries(Object.entries(labelsOf(object)).filter(([key]) => !goes(key))),
      ...set,
    });
    const stale = found.items.filter((object) => !isDeepStrictEqual(wanted(object), labelsOf(object)));
    const result = (latest: Found) => outcome(state, { ...latest.reply, results: summary(latest) });
    if (stale.length === 0) return unchanged(result(found));

    const removals = new Set(
      stale.flatMap((object) =>
        Object.keys(labelsOf(object))
          .filter(goes)
          .map((key) => `${key}-`),
      ),
    );
    const operands = [kind, ...stale.map(nameOf), ...removals, ...Object.entries(set).map(([key, value]) => `${key}=${value}`)];
    return change({
      diff: stale.map((object) => ({ before: labelsOf(object), after: wanted(object), after_header: `${kind}/${nameOf(object)}` })),
      result: result(found),
      async apply() {
        const [, after] = await Promise.all([oc.run(['label', '--overwrite'], { operands }), oc.get(found.query)]);
        return result(after);
      },
    });
  },
});
