import { change, defineModule, type PlainObject, unchanged } from 'tsible/sdk';
import { field, type KubeObject, listAt, nameOf, textAt, withFields } from './cluster/objects.ts';
import { flags, type Found, Oc, type Reply } from './cluster/oc.ts';
import { accessOptions, namespace, outcome, returning } from './cluster/options.ts';
import { existing, replace } from './cluster/plan-object.ts';
import { originals } from './originals.ts';

const CLUSTER_BINDINGS = 'clusterrolebindings.rbac.authorization.k8s.io';
const BINDINGS = 'rolebindings.rbac.authorization.k8s.io';

/** One place where the user is granted the role, and how to take it away there. */
type Grant = () => Promise<Reply>;

function userOf(subject: PlainObject, binding: KubeObject): string | undefined {
  const name = textAt(subject, 'name');
  if (subject.kind !== 'ServiceAccount') return subject.kind === 'User' ? name : undefined;
  return `system:serviceaccount:${textAt(subject, 'namespace') ?? textAt(binding, 'metadata', 'namespace')}:${name}`;
}

function bindingGrants(oc: Oc, { query, reply, items }: Found, user: string, applies: (binding: KubeObject) => boolean): Grant[] {
  const others = (binding: KubeObject) => listAt(binding, 'subjects').filter((subject) => userOf(subject, binding) !== user);
  return items
    .filter((binding) => applies(binding) && others(binding).length < listAt(binding, 'subjects').length)
    .map((object) => async () => {
      const one = { kind: query.kind, name: nameOf(object) };
      // Like oc, leave no empty binding behind, unless it is marked to keep the server from restoring its default subjects.
      const pinned = textAt(object, 'metadata', 'annotations', 'rbac.authorization.kubernetes.io/autoupdate') === 'false';
      if (others(object).length === 0 && !pinned) return oc.delete(one);
      const update = (live: KubeObject) => withFields(live, { subjects: others(live) });
      return (await replace(oc, { query: one, reply, object, items: [object] }, { state: 'absent', update })).reply;
    });
}

/** OpenShift 3 lists the user in the SCC itself. */
function listedGrants(oc: Oc, scc: Found, user: string): Grant[] {
  const users = (object: KubeObject | undefined) => [field(object, 'users') ?? []].flat();
  const update = (live: KubeObject) => ({ ...live, users: users(live).filter((other) => other !== user) });
  return users(scc.object).includes(user) ? [async () => (await replace(oc, scc, { state: 'absent', update })).reply] : [];
}

export default defineModule({
  name: 'oc_adm_policy_user',
  summary: 'Give a user a role, a cluster role or a security context constraint, or take it away.',
  examples: `- oc_adm_policy_user:
    user: system:serviceaccount:monitoring:agent
    resource_kind: scc
    resource_name: privileged`,
  ports: originals.oc_adm_policy_user,
  options: {
    ...accessOptions,
    namespace,
    state: { type: 'string', enum: ['present', 'absent'], default: 'present', description: 'Whether the user has it.' },
    user: { type: 'string', description: 'A user, or `system:serviceaccount:NAMESPACE:NAME`.' },
    resource_kind: {
      type: 'string',
      enum: ['role', 'cluster-role', 'scc'],
      description: 'What is granted; a `role` holds in `namespace` alone.',
    },
    resource_name: { type: 'string', description: 'The name of the role or constraint.' },
    role_namespace: { type: 'string', description: 'The namespace of the role, if it is not a cluster role.' },
    rolebinding_name: { type: 'string', description: 'The binding to use.' },
  },
  required: ['user', 'resource_kind', 'resource_name'],
  returns: returning('The `oc` call that made the change, if there was one.'),

  async plan(context) {
    const { state, user, resource_kind: kind, resource_name: name, role_namespace, rolebinding_name } = context.args;
    const isScc = kind === 'scc';
    const cluster = new Oc(context).within(undefined);
    // A binding to a constraint helps a service account only in the account's own namespace.
    const home = (isScc ? /^system:serviceaccount:([^:]+):/.exec(user)?.[1] : undefined) ?? context.args.namespace;
    const local = cluster.within(home);
    const applies = (binding: KubeObject) =>
      textAt(binding, 'roleRef', 'name') === (isScc ? `system:openshift:scc:${name}` : name) &&
      textAt(binding, 'roleRef', 'kind') === (role_namespace ? 'Role' : 'ClusterRole') &&
      (rolebinding_name === undefined || nameOf(binding) === rolebinding_name);
    const bound = async (oc: Oc, bindings: string) => bindingGrants(oc, await oc.get({ kind: bindings }), user, applies);

    const [scc, ...found] = await Promise.all([
      isScc ? cluster.get({ kind: 'securitycontextconstraints', name }) : undefined,
      kind === 'role' ? [] : bound(cluster, CLUSTER_BINDINGS),
      kind === 'cluster-role' ? [] : bound(local, BINDINGS),
    ]);
    const grants = [...(scc ? listedGrants(cluster, scc, user) : []), ...found.flat()];
    if (scc && state === 'present') existing(scc);
    if (grants.length > 0 === (state === 'present')) return unchanged({ state });

    const line = `${user} has the ${kind} ${name}\n`;
    const command = [
      'adm',
      'policy',
      `add-${kind}-to-user`,
      ...flags({ 'role-namespace': role_namespace, 'rolebinding-name': rolebinding_name }),
    ];
    const grant = () => (kind === 'role' ? local : cluster).run(command, { operands: [name, user] });
    return change({
      diff: state === 'present' ? { before: '', after: line } : { before: line, after: '' },
      result: { state },
      apply: async () => outcome(state, state === 'present' ? await grant() : (await Promise.all(grants.map((revoke) => revoke()))).at(-1)),
    });
  },
});
