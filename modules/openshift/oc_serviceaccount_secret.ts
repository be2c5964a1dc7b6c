import { defineModule } from 'tsible/sdk';
import { listAt, withFields } from './cluster/objects.ts';
import { Oc } from './cluster/oc.ts';
import { accessOptions, namespaceWithoutDefault, objectOptions, returning } from './cluster/options.ts';
import { planEdit } from './cluster/plan-object.ts';
import { withSecrets } from './cluster/secret-references.ts';
import { originals } from './originals.ts';

export default defineModule({
  name: 'oc_serviceaccount_secret',
  summary: 'Link a secret to a service account, or unlink it.',
  examples: `- oc_serviceaccount_secret:
    service_account: router
    secret: router-certs
    namespace: default`,
  ports: originals.oc_serviceaccount_secret,
  options: {
    ...accessOptions,
    state: objectOptions.state,
    namespace: namespaceWithoutDefault,
    service_account: { type: 'string', description: 'The service account, which must exist.' },
    secret: { type: 'string', description: 'The name of the secret.' },
  },
  required: ['service_account', 'namespace'],
  requiredIf: [
    { option: 'state', value: 'present', requires: ['secret'] },
    { option: 'state', value: 'absent', requires: ['secret'] },
  ],
  returns: returning('The last `oc` call, whose `results` lists the secrets; with `list`, that list itself.'),

  async plan(context) {
    const { state, service_account, secret = '' } = context.args;
    const oc = new Oc(context);
    return planEdit(oc, await oc.get({ kind: 'serviceaccount', name: service_account }), {
      state,
      update: (live) =>
        state === 'present'
          ? withSecrets(live, 'secrets', [secret])
          : withFields(live, { secrets: listAt(live, 'secrets').filter(({ name }) => name !== secret) }),
      report({ reply, object }) {
        const results = listAt(object, 'secrets');
        return state === 'list' ? results : { ...reply, results };
      },
    });
  },
});
