import { defineModule } from 'tsible/sdk';
import { mapAt, withFields, withFieldsAt } from './cluster/objects.ts';
import { flags, Oc } from './cluster/oc.ts';
import { nameUnlessListing, objectOptions, returning } from './cluster/options.ts';
import { planObject } from './cluster/plan-object.ts';
import { originals } from './originals.ts';

export default defineModule({
  name: 'oc_project',
  summary: 'Create, describe or delete an OpenShift project.',
  examples: `- oc_project:
    name: monitoring
    node_selector: [region=infra]`,
  ports: originals.oc_project,
  options: {
    ...objectOptions,
    display_name: { type: 'string', description: 'The name that the console shows.' },
    description: { type: 'string', description: 'What the project is for.' },
    node_selector: { type: 'array', items: { type: 'string' }, description: '`key=value` labels of the nodes that its pods may run on.' },
    admin: { type: 'string', description: 'The user who administers a new project.' },
    admin_role: { type: 'string', default: 'admin', description: 'The role that `admin` is given.' },
  },
  requiredIf: nameUnlessListing,
  returns: returning('The last `oc` call, whose `results` is the namespace; with `list`, the namespace itself.'),

  async plan(context) {
    const { state, name, admin, admin_role, display_name, description, node_selector } = context.args;
    const oc = new Oc(context);
    const settings = { 'display-name': display_name, description, 'node-selector': node_selector?.join(',') };
    const annotations = Object.fromEntries(Object.entries(settings).map(([key, value]) => [`openshift.io/${key}`, value]));
    return planObject(oc, await oc.get({ kind: 'namespace', name }), {
      state,
      create: () => oc.run(['adm', 'new-project', ...flags({ admin, 'admin-role': admin_role, ...settings })], { operands: [name ?? ''] }),
      update: (live) =>
        withFieldsAt(live, ['metadata'], { annotations: { ...mapAt(live, 'metadata', 'annotations'), ...withFields({}, annotations) } }),
      report({ reply, object, items }) {
        const results = object ?? items;
        return state === 'list' ? results : { ...reply, results };
      },
    });
  },
});
