import type { Inherited, Role } from '../playbook/model.ts';
import { type Layer, LayerStack, layersOf, NO_LAYERS } from './layers.ts';

/** What a task's place in the playbook gives it, for every host alike. */
export interface TaskLayers {
  readonly defaults: LayerStack;
  readonly vars: LayerStack;
  readonly parameters: LayerStack;
}

export const NO_TASK: TaskLayers = { defaults: NO_LAYERS, vars: NO_LAYERS, parameters: NO_LAYERS };

const defaultsOf = (role: Role): Layer[] => layersOf('role defaults', role.defaults);
const variablesOf = (role: Role): Layer[] => layersOf('role vars', role.variables);
const entryVarsOf = (role: Role): Layer[] => layersOf('role vars', role.entryVars);

export const exportedDefaults = (role: Role): Layer[] => [...role.dependencies, role].flatMap(defaultsOf);
export const exportedVariables = (role: Role): Layer[] => [...role.dependencies, role].flatMap(variablesOf);

interface RoleLayers {
  readonly defaults: LayerStack;
  readonly vars: readonly Layer[];
  readonly params: readonly Layer[];
}

const byRole = new WeakMap<Role, RoleLayers>();

function roleLayers(role: Role): RoleLayers {
  let layers = byRole.get(role);
  if (!layers) {
    const { parents, dependencies } = role;
    layers = {
      defaults: new LayerStack([...dependencies, ...parents, role].flatMap(defaultsOf)),
      vars: [
        ...parents.flatMap((parent) => [...entryVarsOf(parent), ...variablesOf(parent)]),
        ...exportedVariables(role),
        ...entryVarsOf(role),
      ],
      params: layersOf(
        'role params',
        [...parents, role].map(({ params }) => params),
      ),
    };
    byRole.set(role, layers);
  }
  return layers;
}

export function taskLayers({ role, vars, parameters }: Inherited): TaskLayers {
  const own = role && roleLayers(role);
  const passed = parameters.map(({ vars: passedVars, isAuthored }) => ({ level: 'include params', vars: passedVars, isAuthored }));
  return {
    defaults: own?.defaults ?? NO_LAYERS,
    vars: new LayerStack([...(own?.vars ?? []), ...layersOf('task vars', vars)]),
    parameters: new LayerStack([...(own?.params ?? []), ...passed]),
  };
}
