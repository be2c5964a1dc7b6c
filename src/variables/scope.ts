import type { Origin } from '../errors/errors.ts';
import type { InventoryHost } from '../inventory/inventory.ts';
import { mergeDicts } from '../inventory/members.ts';
import { searchPathOf } from '../playbook/find-file.ts';
import type { Inherited } from '../playbook/model.ts';
import type { Scope } from '../template/contracts.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';
import { type Layer, type LayerStack, NO_LAYERS } from './layers.ts';
import { CONNECTION_DEFAULTS, MAGIC } from './magic.ts';
import type { PlayVariables } from './play-variables.ts';
import { NO_TASK } from './task-layers.ts';
import type { Variables } from './variables.ts';
import { varsFiles } from './vars-files.ts';

/** Where variables are looked up from. */
export interface Standpoint {
  /** The folder of the playbook. */
  readonly directory: string;
  readonly play?: PlayVariables;
  readonly task?: Inherited & { readonly origin: Origin | undefined };
  readonly host?: InventoryHost;
}

/** All the variables of one host at one task, found by searching the levels of precedence from the top. */
export class VariableScope implements Scope {
  readonly variables: Variables;
  readonly directory: string;
  readonly play: PlayVariables | undefined;
  readonly task: Standpoint['task'];
  readonly host: InventoryHost | undefined;
  /** A loop's item, and what the running task has produced so far. These beat everything. */
  locals: Dict | undefined;
  /** The scope of the host that the task is delegated to. */
  delegate: VariableScope | undefined;
  /** Not for the keywords that those defaults come from, as in `remote_user: "{{ ansible_user | default('root') }}"`. */
  hasConnectionDefaults = true;
  /** Told of each name that is read. */
  onRead: ((name: string) => void) | undefined;
  #stacks: readonly LayerStack[] | undefined;

  constructor(variables: Variables, { directory, play, task, host }: Standpoint, stacks?: readonly LayerStack[]) {
    this.variables = variables;
    this.directory = directory;
    this.play = play;
    this.task = task;
    this.host = host;
    this.#stacks = stacks;
  }

  get hostname(): string | undefined {
    return this.host?.name;
  }

  get(name: string): Value | undefined {
    this.onRead?.(name);
    this.variables.onRead?.(name, this);
    const local = this.locals?.get(name);
    if (local !== undefined) return local;
    const magic = MAGIC.get(name)?.(this);
    if (magic !== undefined) return magic;
    const value = this.defined(name);
    return value === undefined && this.task && this.host && this.hasConnectionDefaults
      ? CONNECTION_DEFAULTS.get(name)?.(this.delegate ?? this)
      : value;
  }

  /** The value that some level of precedence gives the name. */
  defined(name: string): Value | undefined {
    const value = this.winner(name)?.vars.get(name);
    if (!this.variables.mergesDicts || !isDict(value)) return value;
    const values = this.definitions(name).map((layer) => layer.vars.get(name) ?? null);
    return values.reduceRight((base, over) => (isDict(base) && isDict(over) ? mergeDicts(base, over) : over));
  }

  winner(name: string): Layer | undefined {
    for (const stack of this.stacks) {
      const layer = stack.layers.length > 0 ? stack.find(name) : undefined;
      if (layer) return layer;
    }
    return undefined;
  }

  /** Every layer that defines the name, the winner first. */
  definitions(name: string): Layer[] {
    return this.stacks.flatMap((stack) => stack.layers.filter((layer) => layer.vars.has(name)).toReversed());
  }

  names(): Set<string> {
    this.onRead?.('vars');
    const names = new Set<Value>();
    for (const stack of this.stacks.toReversed()) for (const layer of stack.layers) for (const name of layer.vars.keys()) names.add(name);
    const isListed = (name: string): boolean => name !== 'vars' && name !== 'omit' && (name !== 'hostvars' || this.play !== undefined);
    for (const [name, magic] of MAGIC) if (isListed(name) && magic(this) !== undefined) names.add(name);
    for (const [name, fallback] of this.task && this.host && this.hasConnectionDefaults ? CONNECTION_DEFAULTS : [])
      if (fallback(this) !== undefined) names.add(name);
    for (const name of this.locals?.keys() ?? []) names.add(name);
    return new Set([...names].filter((name) => typeof name === 'string'));
  }

  /** Reads the files that the scope draws on now, rather than at the first look-up. */
  readFiles(): void {
    this.#stacks = this.stacks;
  }

  /** The levels of precedence, highest first. */
  get stacks(): readonly LayerStack[] {
    if (this.#stacks) return this.#stacks;
    const { variables, play, task, host } = this;
    const own = task ? variables.layersOfTask(task) : NO_TASK;
    const state = host && variables.stateOf(host.name);
    const inventory = host ? variables.layersOfHost(host, this.#variableRoots()) : NO_LAYERS;
    const facts = state?.factLayers ?? NO_LAYERS;
    const set = state?.setLayers ?? NO_LAYERS;
    if (!play) return (this.#stacks = [variables.commandLine, own.parameters, set, own.vars, facts, inventory, own.defaults]);

    const { exports } = play;
    const below = [play.vars, facts, inventory, own.defaults, exports.defaults];
    const files = varsFiles(variables, play, {
      host: host?.name,
      basis: [facts, inventory, exports.defaults, own.defaults],
      strict: task !== undefined && state?.facts.get('module_setup') === true,
      resolve: (name, earlier) =>
        variables.templar(new VariableScope(variables, this, [variables.commandLine, earlier, ...below])).resolve(name),
    });
    return (this.#stacks = [variables.commandLine, own.parameters, set, own.vars, exports.variables, files, ...below]);
  }

  /** The folders whose `group_vars` and `host_vars` count. */
  #variableRoots(): readonly string[] {
    const policy = this.variables.config.get('PLAYBOOK_VARS_ROOT');
    if (policy === 'top' || !this.task) return [this.directory];
    return searchPathOf(this.task, this.directory).slice(0, policy === 'all' ? undefined : 1);
  }
}
