import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config } from '../config/config.ts';
import { inspectPath } from '../config/paths.ts';
import { ParseError, TsibleError } from '../errors/errors.ts';
import type { Loader } from '../loader/loader.ts';
import { truthy } from '../values/compare.ts';
import { typeName } from '../values/text.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';
import type { Inventory } from './inventory.ts';
import { Group, type InventoryHost, type Member, mergeDicts } from './members.ts';

export interface VariableLayer {
  readonly level: string;
  readonly vars: Dict;
}

/** A group_vars or host_vars folder. It is listed once, so that a host without a file there costs no system call. */
interface Folder {
  readonly path: string;
  readonly entries: ReadonlySet<string>;
  readonly loaded: Map<string, Dict[]>;
}

/** The variables that a plugin has for these groups or hosts, seen from an inventory's or a playbook's folder. */
export type VarsPlugin = (directory: string, members: readonly Member[]) => Dict;

/** Weakest first. `files` stands for the group_vars and host_vars folders. */
type VarsPlugins = () => readonly (VarsPlugin | 'files')[];

/** One dict from several, weakest first, under the `hash_behaviour` setting. */
export function combineVariables(layers: readonly Dict[], config: Config): Dict {
  if (config.get('DEFAULT_HASH_BEHAVIOUR') === 'merge') return layers.reduce(mergeDicts, new Map());
  const combined: Dict = new Map();
  for (const layer of layers) for (const [key, value] of layer) combined.set(key, value);
  return combined;
}

/** The variables that the inventory, and the group_vars and host_vars folders, give a host. */
export class InventoryVariables {
  readonly #inventory: Inventory;
  readonly #loader: Loader;
  readonly #config: Config;
  readonly #plugins: VarsPlugins;
  readonly #folders = { group_vars: new Map<string, Folder>(), host_vars: new Map<string, Folder>() };
  /** The folders of the inventory's sources. */
  readonly directories: string[];

  constructor(inventory: Inventory, loader: Loader, config: Config, plugins: VarsPlugins = () => ['files']) {
    this.#inventory = inventory;
    this.#loader = loader;
    this.#config = config;
    this.#plugins = plugins;
    const paths = inventory.sources.filter((source) => !source.includes(',') || inspectPath(source));
    this.directories = paths.map((source) => (inspectPath(source)?.isDirectory() ? source : dirname(source)));
  }

  /** Lowest precedence first. */
  layers(host: InventoryHost, playbookDirectories: readonly string[]): VariableLayer[] {
    const layers: VariableLayer[] = [];
    const add = (level: string, dicts: Dict[]) => {
      for (const vars of dicts) if (vars.size > 0) layers.push({ level, vars });
    };
    const { all } = this.#inventory;
    for (const step of this.#config.get('VARIABLE_PRECEDENCE')) {
      const groups = step.startsWith('all_') ? [all] : this.#inventory.groupsOf(host);
      const suffix = step.startsWith('all_') ? '/all' : '';
      const kind = step.replace(/^(all|groups)_/, '');
      if (kind === 'inventory')
        add(
          'inventory group vars',
          groups.map((group) => group.vars),
        );
      else if (kind === 'plugins_inventory') add(`inventory group_vars${suffix}`, this.files(groups, this.directories));
      else if (kind === 'plugins_play') add(`playbook group_vars${suffix}`, this.files(groups, playbookDirectories));
      else this.#inventory.warn({ message: `Ignoring unknown variable precedence entry: ${step}` });
    }
    add('inventory host vars', [host.vars]);
    add('inventory host_vars', this.files([host], this.directories));
    add('playbook host_vars', this.files([host], playbookDirectories));
    return layers;
  }

  /** What the vars plugins find below these directories for these groups or hosts. */
  files(members: readonly Member[], directories: readonly string[]): Dict[] {
    const found: Dict[] = [];
    for (const directory of members.length > 0 ? directories : []) {
      for (const plugin of this.#plugins()) {
        if (plugin !== 'files') found.push(plugin(directory, members));
        for (const member of plugin === 'files' ? members : []) {
          const folder = this.#folder(directory, member instanceof Group ? 'group_vars' : 'host_vars');
          if (folder.entries.size > 0) found.push(...this.#load(folder, member.name));
        }
      }
    }
    return found;
  }

  #folder(directory: string, kind: 'group_vars' | 'host_vars'): Folder {
    let folder = this.#folders[kind].get(directory);
    if (!folder) {
      const path = join(directory, kind);
      const found = inspectPath(path);
      if (found && !found.isDirectory()) this.#inventory.warn({ message: `Found ${kind} that is not a directory, skipping: ${path}` });
      folder = { path, entries: new Set(found?.isDirectory() ? readdirSync(path) : []), loaded: new Map() };
      this.#folders[kind].set(directory, folder);
    }
    return folder;
  }

  /** Whatever is wrong with the file, even a missing vault password, Ansible exits as for a parse error. */
  #read(file: string): Value {
    try {
      return this.#loader.load(file);
    } catch (error) {
      if (!(error instanceof TsibleError) || error instanceof ParseError) throw error;
      throw new ParseError(error.message, { origin: error.origin, help: error.help, cause: error.cause });
    }
  }

  #load({ path, entries, loaded }: Folder, name: string): Dict[] {
    let dicts = loaded.get(name);
    if (dicts) return dicts;
    const extensions = this.#config.get('YAML_FILENAME_EXTENSIONS');
    // A name that starts with a slash is a chroot's path, not a file of this folder.
    const possible = name.indexOf('/') > 0 || entries.has(name) || extensions.some((extension) => entries.has(name + extension));
    dicts = (possible ? this.#loader.variableFiles(path, name, ['', ...extensions]) : []).flatMap((file) => {
      const data = this.#read(file);
      if (isDict(data)) return [data];
      if (!truthy(data)) return [];
      throw new ParseError(`A variables file must hold a dictionary, not a ${typeName(data)}.`, { origin: { file, line: 1 } });
    });
    loaded.set(name, dicts);
    return dicts;
  }
}
