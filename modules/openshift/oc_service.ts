import { defineModule, type PlainObject } from 'tsible/sdk';
import { field, type KubeObject, listAt, newObject, textAt, withFields, withFieldsAt } from './cluster/objects.ts';
import { Oc } from './cluster/oc.ts';
import { namespace, nameUnlessListing, objectOptions, returning, stringMap } from './cluster/options.ts';
import { planObject } from './cluster/plan-object.ts';
import { textMap } from './cluster/text-map.ts';
import { originals } from './originals.ts';

/** A port as the server would complete it. It keeps the node port that it was given before. */
function completed(port: PlainObject, service: KubeObject, type: string): PlainObject {
  const protocol = port.protocol ?? 'TCP';
  const live = listAt(service, 'spec', 'ports').find((other) => other.port === port.port && other.protocol === protocol);
  const nodePort = port.nodePort || (type === 'NodePort' || type === 'LoadBalancer' ? field(live, 'nodePort') : undefined);
  return withFields(port, { protocol, targetPort: port.targetPort ?? port.port, nodePort });
}

export default defineModule({
  name: 'oc_service',
  summary: 'Create, update or delete a service.',
  examples: `- oc_service:
    name: web
    selector: {app: web}
    ports:
      - {name: http, port: 80, targetPort: 8080}`,
  ports: originals.oc_service,
  options: {
    ...objectOptions,
    namespace,
    labels: { ...stringMap, description: 'Labels to set. Others are kept.' },
    annotations: { ...stringMap, description: 'Annotations to set. Others are kept.' },
    selector: { ...stringMap, description: 'The labels of the pods behind it.' },
    ports: { type: 'array', items: { type: 'object' }, description: 'Its ports, as in a manifest.' },
    clusterip: { type: 'string', description: 'The address of a new service, or `None` for a headless one.' },
    portalip: { type: 'string', description: 'The old name for `clusterip`.' },
    session_affinity: { type: 'string', default: 'None', description: '`ClientIP` keeps each client on one pod.' },
    service_type: { type: 'string', default: 'ClusterIP', description: '`ClusterIP`, `NodePort` or `LoadBalancer`.' },
    external_ips: { type: 'array', items: { type: 'string' }, description: 'Other addresses that lead to it.' },
  },
  requiredIf: nameUnlessListing,
  returns: returning('The last `oc` call, whose `results` is a list that holds the service, with its address as `clusterip`.'),

  async plan(context) {
    const { args } = context;
    const oc = new Oc(context);
    const type = args.service_type || 'ClusterIP';
    const update = (service: KubeObject) => {
      const labelled = withFieldsAt(service, ['metadata', 'labels'], textMap(args.labels));
      return withFieldsAt(withFieldsAt(labelled, ['metadata', 'annotations'], textMap(args.annotations)), ['spec'], {
        type,
        ports: args.ports?.map((port) => completed(port, service, type)),
        selector: textMap(args.selector),
        sessionAffinity: args.session_affinity || 'None',
        externalIPs: args.external_ips,
        clusterIP: textAt(service, 'spec', 'clusterIP') ?? (args.clusterip || args.portalip || undefined),
      });
    };
    return planObject(oc, await oc.get({ kind: 'service', name: args.name }), {
      state: args.state,
      create: update(newObject('v1', 'Service', args.name)),
      update,
      report: ({ reply, object }) => ({ ...reply, clusterip: textAt(object, 'spec', 'clusterIP') ?? '' }),
    });
  },
});
