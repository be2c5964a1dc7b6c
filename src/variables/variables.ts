import type { Config } from '../config/config.ts';
import type { Diagnostic } from '../errors/errors.ts';
import type { InventoryVariables } from '../inventory/host-variables.ts';
import type { Inventory, InventoryHost } from '../inventory/inventory.ts';
import type { Loader } from '../loader/loader.ts';
import type { Inherited } from '../playbook/model.ts';
import type { Templar } from '../template/templar.ts';
import type { Dict, Value } from '../values/value.ts';
import { VirtualDict } from '../values/virtual-dict.ts';
import { type FactCache, openFactCache } from './fact-cache.ts';
import { HostState } from './host-state.ts';
import { LayerStack, layersOf } from './layers.ts';
import { type Standpoint, VariableScope } from './scope.ts';
import { taskLayers, type TaskLayers } from './task-layers.ts';

export interface VariableSources {
  readonly config: Config;
  readonly loader: Loader;
  readonly inventory: Inventory;
  readonly inventoryVariables: InventoryVariables;
  readonly extraVars: readonly Dict[];
  /** `ansible_check_mode`, `ansible_forks` and the others that tell of the command line. */
  readonly runVariables: Dict;
  /** The Python of the user's own Ansible, if there is one. */
  readonly ansiblePython: () => string | undefined;
  readonly templar: (scope: VariableScope) => Templar;
  readonly warn: (diagnostic: Diagnostic) => void;
}

class HostVars extends VirtualDict {
  readonly #variables: Variables;
  readonly #directory: string;

  constructor(variables: Variables, directory: string) {
    super();
    this.#variables = variables;
    this.#directory = directory;
  }

  override get(name: Value): Value | undefined {
    const host = typeof name === 'string' ? this.#variables.inventory.host(name) : undefined;
    return host && this.#variables.templar(this.#variables.scope({ directory: this.#directory, host })).asVariables();
  }

  override keys(): MapIterator<Value> {
    return this.#variables.inventory.hosts.keys();
  }
}

/** Every variable of a run, from which scopes are cut without copying. */
export class Variables {
  readonly config: Config;
  readonly loader: Loader;
  readonly inventory: Inventory;
  readonly templar: VariableSources['templar'];
  readonly ansiblePython: VariableSources['ansiblePython'];
  readonly warn: VariableSources['warn'];
  readonly commandLine: LayerStack;
  readonly mergesDicts: boolean;
  /** Told of each name that any scope reads. */
  onRead: ((name: string, scope: VariableScope) => void) | undefined;
  readonly #inventoryVariables: InventoryVariables;
  readonly #factCache: FactCache | undefined;
  readonly #states = new Map<string, HostState>();
  readonly #hostLayers = new WeakMap<InventoryHost, { version: number; roots: string; stack: LayerStack }>();
  readonly #taskLayers = new WeakMap<Inherited, TaskLayers>();
  readonly #hostVars = new Map<string, Dict>();

  constructor(sources: VariableSources) {
    this.config = sources.config;
    this.loader = sources.loader;
    this.inventory = sources.inventory;
    this.templar = sources.templar;
    this.ansiblePython = sources.ansiblePython;
    this.warn = sources.warn;
    this.commandLine = new LayerStack([...layersOf('extra vars', sources.extraVars), ...layersOf('command line', [sources.runVariables])]);
    this.mergesDicts = this.config.get('DEFAULT_HASH_BEHAVIOUR') === 'merge';
    this.#inventoryVariables = sources.inventoryVariables;
    this.#factCache = openFactCache(this.config);
  }

  scope(standpoint: Standpoint): VariableScope {
    return new VariableScope(this, standpoint);
  }

  stateOf(name: string): HostState {
    let state = this.#states.get(name);
    if (!state) this.#states.set(name, (state = new HostState(name, this.#factCache, this.config.get('INJECT_FACTS_AS_VARS'))));
    return state;
  }

  layersOfHost(host: InventoryHost, directories: readonly string[]): LayerStack {
    const { version } = this.inventory;
    const roots = directories.length === 1 ? directories[0]! : directories.join('\0');
    let known = this.#hostLayers.get(host);
    if (known?.version !== version || known.roots !== roots) {
      known = { version, roots, stack: new LayerStack(this.#inventoryVariables.layers(host, directories), false) };
      this.#hostLayers.set(host, known);
    }
    return known.stack;
  }

  layersOfTask(task: Inherited): TaskLayers {
    let layers = this.#taskLayers.get(task);
    if (!layers) this.#taskLayers.set(task, (layers = taskLayers(task)));
    return layers;
  }

  hostVars(directory: string): Dict {
    let hostVars = this.#hostVars.get(directory);
    if (!hostVars) this.#hostVars.set(directory, (hostVars = new HostVars(this, directory)));
    return hostVars;
  }
}
