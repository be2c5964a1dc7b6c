import { defineModule } from 'tsible/sdk';
import { type KubeObject, newObject } from './cluster/objects.ts';
import { Oc } from './cluster/oc.ts';
import { namespaceWithoutDefault, objectOptions, returning } from './cluster/options.ts';
import { planObject } from './cluster/plan-object.ts';
import { withSecrets } from './cluster/secret-references.ts';
import { originals } from './originals.ts';

export default defineModule({
  name: 'oc_serviceaccount',
  summary: 'Create or delete a service account.',
  examples: `- oc_serviceaccount:
    name: deployer
    namespace: web
    image_pull_secrets: [registry]`,
  ports: originals.oc_serviceaccount,
  options: {
    ...objectOptions,
    namespace: namespaceWithoutDefault,
    secrets: { type: 'array', items: { type: 'string' }, description: 'Secrets that it must list. Others are kept.' },
    image_pull_secrets: {
      type: 'array',
      items: { type: 'string' },
      description: 'Secrets that it must pull images with. Others are kept.',
    },
  },
  required: ['name', 'namespace'],
  returns: returning(),

  async plan(context) {
    const { state, name, secrets, image_pull_secrets } = context.args;
    const oc = new Oc(context);
    const update = (account: KubeObject) => withSecrets(withSecrets(account, 'secrets', secrets), 'imagePullSecrets', image_pull_secrets);
    return planObject(oc, await oc.get({ kind: 'serviceaccount', name }), {
      state,
      create: update(newObject('v1', 'ServiceAccount', name)),
      update,
      report: ({ reply }) => (state === 'list' ? reply.results : reply),
    });
  },
});
