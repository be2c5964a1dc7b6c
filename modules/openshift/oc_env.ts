import { defineModule, fail, isDict, type PlainObject, str } from 'tsible/sdk';
import { type KubeObject, listAt, withFields, withFieldsAt } from './cluster/objects.ts';
import { Oc } from './cluster/oc.ts';
import { namespace, objectOptions, returning, stringMap } from './cluster/options.ts';
import { planEdit } from './cluster/plan-object.ts';
import { originals } from './originals.ts';

function withVariables(current: PlainObject[], given: ReadonlyMap<unknown, string>): PlainObject[] {
  // The server leaves out an empty value.
  const entry = (name: unknown) => withFields({}, { name: String(name), value: given.get(name) || undefined });
  const added = [...given.keys()].filter((name) => !current.some((variable) => variable.name === name));
  return [...current.map((variable) => (given.has(variable.name) ? entry(variable.name) : variable)), ...added.map(entry)];
}

export default defineModule({
  name: 'oc_env',
  summary: "Set or remove environment variables of a workload's first container.",
  examples: `- oc_env:
    kind: dc
    name: router
    env_vars: {ROUTER_LOG_LEVEL: debug}`,
  ports: originals.oc_env,
  options: {
    ...objectOptions,
    namespace,
    kind: {
      type: 'string',
      enum: ['dc', 'rc', 'pods', 'deployment', 'daemonset', 'statefulset'],
      default: 'rc',
      description: 'The kind of workload. The variables of `pods` can only be listed.',
    },
    env_vars: { ...stringMap, description: 'The variables. With `absent`, only their names count.' },
  },
  required: ['name'],
  returns: returning("The container's variables, each with `name` and `value`."),

  async plan(context) {
    const { state, kind, name, env_vars } = context.args;
    const oc = new Oc(context);
    const given = new Map(
      Array.from(isDict(env_vars) ? env_vars : [], ([key, value]): [unknown, string] => [str(key), value === null ? '' : str(value)]),
    );
    const podSpec = kind === 'pods' ? ['spec'] : ['spec', 'template', 'spec'];
    const containers = (object: KubeObject | undefined) => listAt(object, ...podSpec, 'containers');
    return planEdit(oc, await oc.get({ kind, name }), {
      state,
      update(live) {
        const [first = fail(`The ${kind} '${name}' has no container.`), ...others] = containers(live);
        const current = listAt(first, 'env');
        const env = state === 'absent' ? current.filter((variable) => !given.has(variable.name)) : withVariables(current, given);
        return withFieldsAt(live, podSpec, { containers: [withFields(first, { env }), ...others] });
      },
      report: ({ object }) => listAt(containers(object)[0], 'env'),
    });
  },
});
