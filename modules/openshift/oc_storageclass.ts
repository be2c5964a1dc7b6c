import { isDeepStrictEqual } from 'node:util';
import { defineModule } from 'tsible/sdk';
import { type KubeObject, newObject, withFields, withFieldsAt } from './cluster/objects.ts';
import { Oc } from './cluster/oc.ts';
import { nameUnlessListing, objectOptions, returning, stringMap } from './cluster/options.ts';
import { planObject } from './cluster/plan-object.ts';
import { textMap } from './cluster/text-map.ts';
import { originals } from './originals.ts';

const IMMUTABLE = ['provisioner', 'parameters', 'reclaimPolicy'];

export default defineModule({
  name: 'oc_storageclass',
  summary: 'Create, update or delete a storage class.',
  description: 'A new provisioner, parameters or reclaim policy make the class anew, which leaves its volumes as they are.',
  examples: `- oc_storageclass:
    name: fast
    provisioner: aws-ebs
    parameters: {type: io1}`,
  ports: originals.oc_storageclass,
  options: {
    ...objectOptions,
    provisioner: { type: 'string', description: 'What makes the volumes. A name with no slash or dot gets `kubernetes.io/` in front.' },
    parameters: { ...stringMap, description: 'Settings for the provisioner; `type: gp2` if not given.' },
    annotations: { ...stringMap, description: 'Annotations to set. Others are kept.' },
    default_storage_class: { type: 'string', default: 'false', description: '`true` makes it the class for claims that name none.' },
    mount_options: { type: 'array', items: { type: 'string' }, description: 'Options for mounting its volumes.' },
    reclaim_policy: { type: 'string', description: '`Delete` or `Retain`.' },
    api_version: { type: 'string', default: 'v1', description: 'The version of `storage.k8s.io`.' },
  },
  required: ['provisioner'],
  requiredIf: nameUnlessListing,
  returns: returning(),

  async plan(context) {
    const { args } = context;
    const oc = new Oc(context);
    const annotations = {
      ...textMap(args.annotations),
      'storageclass.kubernetes.io/is-default-class': args.default_storage_class.toLowerCase(),
    };
    const update = (storageClass: KubeObject) =>
      withFields(withFieldsAt(storageClass, ['metadata', 'annotations'], annotations), {
        provisioner: /[/.]/.test(args.provisioner) ? args.provisioner : `kubernetes.io/${args.provisioner}`,
        parameters: args.parameters ? textMap(args.parameters) : { type: 'gp2' },
        mountOptions: args.mount_options,
        reclaimPolicy: args.reclaim_policy || storageClass.reclaimPolicy,
      });
    return planObject(oc, await oc.get({ kind: 'storageclass', name: args.name }), {
      state: args.state,
      create: update(newObject(`storage.k8s.io/${args.api_version}`, 'StorageClass', args.name)),
      update,
      recreate: (live, wanted) => IMMUTABLE.some((key) => !isDeepStrictEqual(live[key], wanted[key])),
      report: ({ reply }) => (args.state === 'list' ? reply.results : reply),
    });
  },
});
