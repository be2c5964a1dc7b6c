import { defineModule } from 'tsible/sdk';
import { field, withFieldsAt } from './cluster/objects.ts';
import { Oc } from './cluster/oc.ts';
import { namespace, objectOptions, returning } from './cluster/options.ts';
import { planEdit } from './cluster/plan-object.ts';
import { originals } from './originals.ts';

export default defineModule({
  name: 'oc_scale',
  summary: 'Set the number of replicas of a workload.',
  examples: `- oc_scale:
    name: router
    replicas: 3`,
  ports: originals.oc_scale,
  options: {
    ...objectOptions,
    namespace,
    state: { ...objectOptions.state, enum: ['present', 'list'] },
    kind: { type: 'string', enum: ['dc', 'rc', 'deployment', 'statefulset'], default: 'dc', description: 'The kind of workload.' },
    replicas: { type: 'integer', minimum: 0, description: 'How many pods it should have.' },
  },
  required: ['name'],
  requiredIf: [{ option: 'state', value: 'present', requires: ['replicas'] }],
  returns: { ...returning('A list that holds the number of replicas.'), result: 'The same again, as older releases named it.' },

  async plan(context) {
    const { state, kind, name, replicas } = context.args;
    const oc = new Oc(context);
    return planEdit(oc, await oc.get({ kind, name }), {
      state,
      update: (live) => withFieldsAt(live, ['spec'], { replicas }),
      report: ({ object }) => [field(object, 'spec', 'replicas')],
      olderKey: 'result',
    });
  },
});
