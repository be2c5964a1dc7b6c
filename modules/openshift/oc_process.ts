import { change, defineModule, fail, formatJson, isDict, parseYaml, type Plan, str, toPlain, unchanged, type Value } from 'tsible/sdk';
import { overlay } from './cluster/compare.ts';
import { isObject, type KubeObject, listAt, nameOf, textAt, withFields } from './cluster/objects.ts';
import { Oc } from './cluster/oc.ts';
import { accessOptions, namespace, objectOptions, outcome, returning, stringMap } from './cluster/options.ts';
import { existing, planObject } from './cluster/plan-object.ts';
import { originals } from './originals.ts';

function parseTemplate(content: string): KubeObject {
  const template = toPlain(parseYaml(content, { file: '<content>' }));
  return isObject(template) ? template : fail("'content' does not hold a template.");
}

/** The values go into the template, because as arguments of `oc process` every user of the host could read them. */
function withValues(template: KubeObject, params: Value | undefined): KubeObject {
  const values = new Map<unknown, string>();
  const parameters = listAt(template, 'parameters');
  for (const [key, value] of isDict(params) ? params : []) {
    if (!parameters.some(({ name }) => name === str(key))) fail(`The template has no parameter '${str(key)}'.`);
    values.set(str(key), isDict(value) || Array.isArray(value) ? formatJson(value) : str(value));
  }
  return {
    ...template,
    apiVersion: 'template.openshift.io/v1',
    // `oc process --local` refuses a template that names its namespace.
    metadata: { name: nameOf(template) },
    parameters: parameters.map((one) => (values.has(one.name) ? withFields(one, { value: values.get(one.name), generate: null }) : one)),
  };
}

async function planItem(oc: Oc, item: KubeObject): Promise<Plan> {
  const own = textAt(item, 'metadata', 'namespace');
  const scoped = own ? oc.within(own) : oc;
  const group = /^(.*)\//.exec(textAt(item, 'apiVersion') ?? '')?.[1];
  const found = await scoped.get({ kind: [textAt(item, 'kind'), group].filter(Boolean).join('.'), name: nameOf(item) });
  return planObject(scoped, found, { state: 'present', create: item, update: (live) => overlay(live, item) });
}

export default defineModule({
  name: 'oc_process',
  summary: 'Fill in an OpenShift template, and create or update its objects.',
  examples: `- oc_process:
    template_name: eventrouter
    namespace: logging
    params: {REPLICAS: 2}`,
  ports: originals.oc_process,
  options: {
    ...accessOptions,
    namespace,
    state: { ...objectOptions.state, enum: ['present', 'list'] },
    template_name: { type: 'string', description: 'A template in the cluster.' },
    content: { type: 'string', description: 'The template itself, as YAML or JSON.' },
    params: { ...stringMap, description: 'Values for its parameters.' },
    reconcile: { type: 'boolean', default: true, description: 'Create the objects that are missing, and update those that differ.' },
    create: { type: 'boolean', default: false, description: 'Without `reconcile`, create the objects instead of only giving them.' },
  },
  requiredIf: [{ option: 'state', value: 'present', requires: ['template_name', 'content'], any: true }],
  returns: returning('An `oc` call, whose `results` names the objects, or holds them as `items` if they were only to be given.'),

  async plan(context) {
    const { state, template_name: name, content, params, reconcile, create } = context.args;
    const oc = new Oc(context);
    const query = { kind: 'templates', name };
    if (state === 'list') {
      const { reply, object } = await oc.get(query);
      return unchanged(outcome(state, object || name === undefined ? reply : { ...reply, exists: false, results: [] }));
    }

    const template = content ? parseTemplate(content) : existing(await oc.get(query));
    const processed = await oc.run(['process', '--local'], { manifest: withValues(template, params), output: 'json' });
    const items = listAt(processed.results, 'items');
    // The objects may hold generated passwords, so they are given only where that is all that was asked for.
    if (!reconcile && !create) return unchanged(outcome(state, processed));
    const result = outcome(state, { ...processed, results: items.map((item) => ({ kind: item.kind, name: nameOf(item) })) });
    if (!reconcile) {
      return change({
        result,
        async apply() {
          await oc.run(['create'], { manifest: { apiVersion: 'v1', kind: 'List', items } });
        },
      });
    }

    const changes = (await Promise.all(items.map((item) => planItem(oc, item)))).filter((plan) => plan.kind === 'change');
    if (changes.length === 0) return unchanged(result);
    return change({
      diff: changes.flatMap(({ diff }) => diff ?? []),
      result,
      async apply() {
        let changed = false;
        for (const planned of changes) {
          const done = await planned.apply();
          changed ||= !(done && 'changed' in done && done.changed === false);
        }
        return { changed };
      },
    });
  },
});
