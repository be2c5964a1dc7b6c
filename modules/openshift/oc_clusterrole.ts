import { isDeepStrictEqual } from 'node:util';
import { defineModule, fail, type PlainObject } from 'tsible/sdk';
import { listAt, newObject, withFields } from './cluster/objects.ts';
import { Oc } from './cluster/oc.ts';
import { nameUnlessListing, objectOptions, returning } from './cluster/options.ts';
import { planObject } from './cluster/plan-object.ts';
import { originals } from './originals.ts';

const RULE_KEYS = new Set(['apiGroups', 'resources', 'resourceNames', 'nonResourceURLs', 'verbs']);

function rbacRule(given: PlainObject): PlainObject {
  const rule = withFields({}, given);
  // The server would drop a key that it does not know, and with it a restriction.
  const unknown = Object.keys(rule).find((key) => !RULE_KEYS.has(key));
  if (unknown) fail(`A rule cannot have '${unknown}'. Its keys are ${[...RULE_KEYS].join(', ')}.`);
  return rule.nonResourceURLs ? rule : { apiGroups: [''], ...rule };
}

function includesAll(rules: PlainObject[], others: PlainObject[]): boolean {
  return others.every((other) => rules.some((rule) => isDeepStrictEqual(rule, other)));
}

export default defineModule({
  name: 'oc_clusterrole',
  summary: 'Create, update or delete a cluster role.',
  examples: `- oc_clusterrole:
    name: event-reader
    rules:
      - {resources: [events], verbs: [get, list, watch]}`,
  ports: originals.oc_clusterrole,
  options: {
    ...objectOptions,
    rules: {
      type: 'array',
      items: { type: 'object' },
      description: 'All its rules, in any order. `apiGroups` defaults to the core group.',
    },
  },
  requiredIf: nameUnlessListing,
  returns: returning('The last `oc` call, whose `results` is the cluster role.'),

  async plan(context) {
    const { state, name } = context.args;
    const oc = new Oc(context);
    const rules = context.args.rules?.map(rbacRule);
    return planObject(oc, await oc.get({ kind: 'clusterroles.rbac.authorization.k8s.io', name }), {
      state,
      create: withFields(newObject('rbac.authorization.k8s.io/v1', 'ClusterRole', name), { rules }),
      update(live) {
        const current = listAt(live, 'rules');
        return !rules || (includesAll(current, rules) && includesAll(rules, current)) ? undefined : { ...live, rules };
      },
      report: ({ reply, object }) => ({ ...reply, results: object ?? reply.results }),
    });
  },
});
