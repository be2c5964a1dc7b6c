export const accessOptions = {
  kubeconfig: { type: 'string', default: '/etc/origin/master/admin.kubeconfig', description: 'The kubeconfig file on the host.' },
  debug: { type: 'boolean', default: false, description: 'Show each `oc` command.' },
} as const;

export const objectOptions = {
  ...accessOptions,
  name: { type: 'string', description: 'The name of the object.' },
  state: { type: 'string', enum: ['present', 'absent', 'list'], default: 'present', description: '`list` only reads.' },
} as const;

export const namespace = { type: 'string', default: 'default', description: 'The namespace to work in.' } as const;

export const namespaceWithoutDefault = { type: 'string', description: namespace.description } as const;

export const stringMap = { type: 'object', exact: true } as const;

export const nameUnlessListing = [
  { option: 'state', value: 'present', requires: ['name'] },
  { option: 'state', value: 'absent', requires: ['name'] },
] as const;

/** The `returns` of a module, given what its `results` hold. */
export function returning(results = 'The last `oc` call: `returncode`, `cmd` and `results`, a list that holds the object.') {
  return {
    results,
    module_results: 'The same as `results`, under the name that openshift-ansible 3.11 uses.',
    state: 'The state asked for.',
  };
}

export function outcome(state: string, results: unknown, olderKey = 'results'): object {
  return { state, results, module_results: results, [olderKey]: results };
}
