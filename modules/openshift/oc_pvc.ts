import { defineModule } from 'tsible/sdk';
import { overlay } from './cluster/compare.ts';
import { newObject, textAt, withFields } from './cluster/objects.ts';
import { Oc } from './cluster/oc.ts';
import { namespaceWithoutDefault, objectOptions, returning, stringMap } from './cluster/options.ts';
import { planObject } from './cluster/plan-object.ts';
import { textMap } from './cluster/text-map.ts';
import { originals } from './originals.ts';

export default defineModule({
  name: 'oc_pvc',
  summary: 'Create or delete a persistent volume claim.',
  description: 'A claim that is bound to a volume is left as it is.',
  examples: `- oc_pvc:
    name: registry
    namespace: default
    volume_capacity: 20Gi`,
  ports: originals.oc_pvc,
  options: {
    ...objectOptions,
    namespace: namespaceWithoutDefault,
    volume_capacity: { type: 'string', default: '1G', description: 'How much storage to ask for.' },
    access_modes: { type: 'array', items: { type: 'string' }, default: ['ReadWriteOnce'], description: 'How it may be mounted.' },
    storage_class_name: { type: 'string', description: 'The storage class to take the volume from.' },
    selector: { ...stringMap, description: 'Labels that the volume must have.' },
  },
  required: ['name', 'namespace'],
  returns: returning(),

  async plan(context) {
    const { state, name, volume_capacity, access_modes, storage_class_name, selector } = context.args;
    const oc = new Oc(context);
    const spec = withFields(
      {},
      {
        accessModes: access_modes.length > 0 ? access_modes : ['ReadWriteOnce'],
        resources: { requests: { storage: volume_capacity } },
        storageClassName: storage_class_name || undefined,
        selector: withFields({}, { matchLabels: textMap(selector) }),
      },
    );
    return planObject(oc, await oc.get({ kind: 'persistentvolumeclaim', name }), {
      state,
      create: { ...newObject('v1', 'PersistentVolumeClaim', name), spec },
      update: (live) => (textAt(live, 'spec', 'volumeName') ? undefined : overlay(live, { spec })),
      report: ({ reply }) => (state === 'list' ? reply.results : reply),
    });
  },
});
