import { change, defineModule, fail, unchanged } from 'tsible/sdk';
import { field, type KubeObject, listAt, nameOf } from './cluster/objects.ts';
import { flags, Oc } from './cluster/oc.ts';
import { accessOptions, outcome, returning } from './cluster/options.ts';
import { existing } from './cluster/plan-object.ts';
import { originals } from './originals.ts';

function isSchedulable(node: KubeObject): boolean {
  return field(node, 'spec', 'unschedulable') !== true;
}

/** A drain leaves the pods of daemon sets and those that the node itself starts. */
function isEvictable(pod: KubeObject): boolean {
  return (
    !listAt(pod, 'metadata', 'ownerReferences').some(({ kind }) => kind === 'DaemonSet') &&
    field(pod, 'metadata', 'annotations', 'kubernetes.io/config.mirror') === undefined
  );
}

export default defineModule({
  name: 'oc_adm_manage_node',
  summary: 'Open or close nodes to new pods, list their pods, or evacuate them.',
  examples: `- oc_adm_manage_node:
    node: [node3]
    schedulable: true`,
  ports: originals.oc_adm_manage_node,
  options: {
    ...accessOptions,
    node: { type: 'array', items: { type: 'string' }, description: 'The nodes, by name.' },
    selector: { type: 'string', description: 'The nodes, by their labels.' },
    schedulable: { type: 'boolean', description: 'Whether new pods may be placed on them.' },
    list_pods: { type: 'boolean', default: false, description: 'Give the pods on each node.' },
    evacuate: { type: 'boolean', default: false, description: 'Close the nodes and evict their pods, with `oc adm drain`.' },
    pod_selector: { type: 'string', description: 'List or evict only the pods with these labels.' },
    dry_run: { type: 'boolean', default: false, description: 'Only say what `evacuate` would evict.' },
    force: { type: 'boolean', default: false, description: 'Also evict pods that nothing would restart, or that hold `emptyDir` data.' },
    grace_period: { type: 'integer', description: 'Seconds that each evicted pod has to stop.' },
  },
  mutuallyExclusive: [['node', 'selector']],
  requiredOneOf: [['node', 'selector']],
  returns: returning('`nodes`: a list of `name` and `schedulable`, or with `list_pods`, a map from each name to its pods.'),

  async plan(context) {
    const { node, selector, schedulable, list_pods, evacuate, pod_selector, dry_run, force, grace_period } = context.args;
    if (list_pods === (evacuate || schedulable !== undefined)) fail("Give either 'list_pods', or 'schedulable' or 'evacuate'.");
    if (!list_pods && selector?.trim() === '') fail('An empty selector would change every node.');
    const oc = new Oc(context);
    const everywhere = new Oc({ ...context, args: { ...context.args, all_namespaces: true } });
    const nodes = node
      ? await Promise.all(node.map(async (name) => existing(await oc.get({ kind: 'node', name }))))
      : (await oc.get({ kind: 'node', selector })).items;
    const names = nodes.map(nameOf);
    const pods = await Promise.all(
      (list_pods || evacuate ? names : []).map(
        async (name) => (await everywhere.get({ kind: 'pods', selector: pod_selector, fieldSelector: `spec.nodeName=${name}` })).items,
      ),
    );
    if (list_pods)
      return unchanged(outcome('present', { returncode: 0, nodes: Object.fromEntries(names.map((name, i) => [name, pods[i]])) }));

    const wanted = evacuate && !dry_run ? false : schedulable;
    if (wanted === false && schedulable) fail('A node that is evacuated cannot be schedulable.');
    const stale = nodes.filter((one) => wanted !== undefined && isSchedulable(one) !== wanted).map(nameOf);
    const drains = pods.flat().some(isEvictable);
    const summary = { returncode: 0, nodes: nodes.map((one) => ({ name: nameOf(one), schedulable: wanted ?? isSchedulable(one) })) };
    const drain = () =>
      oc.run(
        [
          'adm',
          'drain',
          '--ignore-daemonsets',
          ...flags({
            force,
            'delete-emptydir-data': force,
            'pod-selector': pod_selector,
            'grace-period': grace_period,
            'dry-run': dry_run ? 'client' : undefined,
          }),
        ],
        { operands: names, output: 'text' },
      );
    if (stale.length === 0 && (!drains || dry_run)) return unchanged(outcome('present', { ...summary, ...(drains && (await drain())) }));
    return change({
      result: outcome('present', summary),
      async apply() {
        const marked = stale.length > 0 && (await oc.run(['adm', wanted ? 'uncordon' : 'cordon'], { operands: stale, output: 'text' }));
        return outcome('present', { ...summary, ...(drains ? await drain() : marked) });
      },
    });
  },
});
