import { type Config, loadConfig } from '../config/config.ts';
import { type Diagnostic, OptionsError, ParseError } from '../errors/errors.ts';
import type { VarsPlugin } from '../inventory/host-variables.ts';
import type { InventorySource } from '../inventory/source.ts';
import type { RoleLocation } from '../playbook/model.ts';
import type { Catalog } from '../playbook/reading.ts';
import type { InventoryPlugin } from '../sdk/inventory.ts';
import type { Module } from '../sdk/module.ts';
import type { OutputPlugin } from '../sdk/output.ts';
import type { LookupFunction, TemplateFunction, TemplatePlugins } from '../template/contracts.ts';
import type { VaultSecret } from '../vault/vault.ts';
import { modulesUnder } from './find/module-defaults.ts';
import { explainMissingModule, uninstalledName } from './find/explain-missing.ts';
import { BUILTIN, type Definition, type Kind, type Located, MODULE_ONLY } from './find/located.ts';
import { Locator, type Wanted } from './find/locator.ts';
import { foreignModule, needsAnsibleCore } from './foreign/foreign-module.ts';
import { type FoundModule, foundModule } from './found-module.ts';
import { inventorySourceOf } from './inventory-adapter.ts';
import { type AnsibleCore, findAnsibleCore } from './python/ansible-core.ts';
import { PythonPlugins } from './python/python-plugins.ts';
import { ScriptPlugins } from './script-plugins.ts';
import { startsByItself } from './self-starting.ts';

export type { Definition, FoundModule, Kind, Located };

export interface RegistryServices {
  readonly config: Config;
  /** Plugins made in memory, which win over all others. */
  readonly plugins?: readonly Definition[];
  readonly vaultSecrets?: readonly VaultSecret[];
  readonly verbosity?: number;
  readonly warn: (diagnostic: Diagnostic) => void;
  readonly message: (text: string, verbosity: number, host?: string) => void;
}

const COMMAND_LINE_MODULES =
  /^((ansible\.(builtin|legacy)\.)?(command|shell|raw|script)|(ansible\.(builtin|legacy|windows)\.)?win_(command|shell))$/;
const FILES_PLUGIN = /^(ansible\.(builtin|legacy)\.)?host_group_vars$/;

const ignore = (): void => {};

function remember<Value>(known: Map<string, Value | null>, key: string, make: () => Value | undefined): Value | undefined {
  if (!known.has(key)) known.set(key, make() ?? null);
  return known.get(key) ?? undefined;
}

/** Finds the plugins of one run by name. */
export class Registry implements Catalog, TemplatePlugins {
  readonly #python: PythonPlugins;
  readonly #services: RegistryServices;
  readonly #locator: Locator;
  readonly #located = new Map<string, Located | null>();
  readonly #modules = new Map<string, FoundModule | null>();
  readonly #modulesByPlace = new Map<string, FoundModule | null>();
  readonly #defaultsKeys = new Map<string, Set<string> | null>();
  readonly #filters = new Map<string, TemplateFunction | null>();
  readonly #tests = new Map<string, TemplateFunction | null>();
  readonly #lookups = new Map<string, LookupFunction | null>();
  #varsPlugins: (VarsPlugin | 'files')[] | undefined;
  #core: { readonly found: AnsibleCore | undefined } | undefined;

  constructor(services: RegistryServices = { config: loadConfig({ env: {} }), warn: ignore, message: ignore }) {
    const { core } = this;
    const scripts = new ScriptPlugins(services.config);
    this.#services = services;
    this.#locator = new Locator({ ...services, core, scripts, askPython: (kind, file) => this.#python.namesIn(kind, file) });
    this.#python = new PythonPlugins({ ...services, core, locator: this.#locator });
  }

  /** The user's ansible-core. It is looked for only when something is not bundled. */
  readonly core = (): AnsibleCore | undefined => (this.#core ??= { found: findAnsibleCore(this.#services.config) }).found;

  addDirectory(path: string, kind: 'playbook' | 'role'): void {
    const { searchPath, collections } = this.#locator;
    const news = [searchPath.add(path), kind === 'playbook' && collections.addPlaybookDirectory(path)];
    if (!news.includes(true)) return;
    for (const known of [this.#located, this.#modules, this.#defaultsKeys, this.#filters, this.#tests, this.#lookups]) known.clear();
    this.#varsPlugins = undefined;
    this.#python.pathsChanged();
  }

  findCollectionRole(name: string, collections: readonly string[]): RoleLocation | undefined {
    // The collections of which some is bundled hold no roles, so they are no reason to look for ansible-core.
    return this.#locator.collections.findRole(
      name,
      collections.filter((one) => !this.#locator.bundled.covers(one)),
    );
  }

  findCollectionPlaybook(name: string): string | undefined {
    return this.#locator.collections.findPlaybook(name);
  }

  collectionOf(path: string): string | undefined {
    return this.#locator.collections.collectionOf(path);
  }

  /** Whether the `module_defaults` under a module's name, or under `group/NAME`, apply to a module. */
  defaultsApply(key: string, fullName: string): boolean {
    return remember(this.#defaultsKeys, key, () => modulesUnder(key, this.#locator, this.#services))!.has(fullName);
  }

  /** Refuses a key of `module_defaults` that names no module or group. */
  checkDefaultsKey(key: string): void {
    if (key.startsWith('group/')) this.defaultsApply(key, '');
    else if (!this.hasModule(key, [])) {
      const name = key.includes('.') ? key : `ansible.legacy.${key}`;
      throw new ParseError(`Could not resolve action ${name} in module_defaults`, { help: this.explainMissingModule(key, []) });
    }
  }

  /** Where a plugin is. For `task`, that is an action plugin or else a module. */
  locate(wanted: Wanted, name: string, collections: readonly string[] = []): Located | undefined {
    return remember(this.#located, `${wanted} ${name} ${collections.join()}`, () => this.#locator.locate(wanted, name, collections));
  }

  /** Every plugin of a kind. `installed` adds those of collections and of ansible-core. */
  list(kind: Kind, { installed = true } = {}): Located[] {
    return this.#locator.list(kind, { installed });
  }

  /** Whether using a plugin takes ansible-core. */
  needsPython(kind: Kind, name: string, collections: readonly string[] = []): boolean {
    const found = this.locate(kind === 'module' ? 'task' : kind, name, collections);
    return found?.file !== undefined && !found.definition && (found.kind !== 'module' || needsAnsibleCore(found.file));
  }

  /** Whether a template could come upon a Python plugin, short of those that come with ansible-core. */
  mayHavePythonFunctions(): boolean {
    const { searchPath, collections } = this.#locator;
    const kinds = ['filter', 'test', 'lookup'] as const;
    return kinds.some((kind) => searchPath.folders(kind).length > 0) || collections.roots(false).length > 0;
  }

  module(name: string, collections: readonly string[]): FoundModule | undefined {
    const key = collections.length === 0 ? name : `${name} ${collections.join()}`;
    return (
      this.#modules.get(key) ??
      remember(this.#modules, key, () => {
        const found = this.locate(name.startsWith(MODULE_ONLY) ? 'module' : 'task', name.replace(MODULE_ONLY, ''), collections);
        const place = `${found?.fullName} ${found?.file}`;
        return found && remember(this.#modulesByPlace, place, () => foundModule(found, () => this.#loadModule(found)));
      })
    );
  }

  /** A playbook from before collections can be read without every collection that its skipped tasks would need today. */
  hasModule(name: string, collections: readonly string[]): boolean {
    if (this.locate('task', name, collections)) return true;
    if (name.includes('.') || !uninstalledName(this.#locator, name, collections)) return false;
    this.#services.warn({ message: `The module '${name}' is not installed.`, help: this.explainMissingModule(name, collections) });
    return true;
  }

  takesCommandLine(name: string, _collections: readonly string[]): boolean {
    return COMMAND_LINE_MODULES.test(name);
  }

  explainMissingModule(name: string, collections: readonly string[]): string {
    return explainMissingModule(this.#locator, name, collections);
  }

  hasLookup(name: string): boolean {
    return this.locate('lookup', name) !== undefined;
  }

  filter(name: string): TemplateFunction | undefined {
    return this.#filters.get(name) ?? remember(this.#filters, name, () => this.#open<TemplateFunction>('filter', name));
  }

  test(name: string): TemplateFunction | undefined {
    return this.#tests.get(name) ?? remember(this.#tests, name, () => this.#open<TemplateFunction>('test', name));
  }

  lookup(name: string): LookupFunction | undefined {
    return this.#lookups.get(name) ?? remember(this.#lookups, name, () => this.#open<LookupFunction>('lookup', name));
  }

  inventorySource(name: string): InventorySource | undefined {
    const found = this.locate('inventory', name);
    return found && (found.definition ? inventorySourceOf(found.definition() as InventoryPlugin) : this.#python.inventory(found));
  }

  /** The vars plugins in use, weakest first. `files` stands for the reading of group_vars and host_vars. */
  varsPlugins(): readonly (VarsPlugin | 'files')[] {
    const { config } = this.#services;
    const named = (name: string): Located | 'files' => {
      const found = FILES_PLUGIN.test(name) ? 'files' : this.locate('vars', name);
      if (found) return found;
      throw new OptionsError(`The vars plugin '${name}' (${config.source('VARIABLE_PLUGINS_ENABLED')}) was not found.`);
    };
    if (this.#varsPlugins) return this.#varsPlugins;
    const enabled = config.get('VARIABLE_PLUGINS_ENABLED').map(named);
    const isUnnamed = (own: Located): boolean => enabled.every((one) => one === 'files' || one.file !== own.file);
    const unasked = this.list('vars', { installed: false }).filter(isUnnamed).filter(startsByItself);
    return (this.#varsPlugins = [...unasked, ...enabled].map((one) => (one === 'files' ? one : this.#python.vars(one))));
  }

  /** An output of the project's own. Python's callbacks are not supported, so ansible-core is not looked for. */
  output(name: string): OutputPlugin | undefined {
    return this.#locator.locateNearby('output', name)?.definition?.() as OutputPlugin | undefined;
  }

  names(kind: 'module' | 'filter' | 'test' | 'lookup'): Iterable<string> {
    return new Set([...this.#locator.bundled.names(kind), ...this.list(kind, { installed: false }).map(({ name }) => name)]);
  }

  async close(): Promise<void> {
    this.#python.close();
  }

  #open<Plugin>(kind: Kind, name: string): Plugin | undefined {
    // This is asked only to word an error about a plugin of the project's own, which is no reason to look for ansible-core.
    const short = name.startsWith(`${BUILTIN}.`) ? name.slice(BUILTIN.length + 1) : undefined;
    if (short && !this.#locator.bundled.find(kind, short) && this.locate(kind, short)?.fullName === short) return undefined;
    const found = this.locate(kind, name);
    return found && ((found.definition?.() ?? (kind === 'lookup' ? this.#python.lookup(found) : this.#python.function(found))) as Plugin);
  }

  #loadModule(found: Located): Module {
    if (found.definition) return found.definition() as Module;
    if (found.kind === 'action') return this.#python.action(found);
    const { searchPath, collections } = this.#locator;
    const { name, fullName, file = '' } = found;
    const services = {
      ...this.#services,
      core: this.core,
      moduleUtilsPaths: () => searchPath.folders('module_utils'),
      collectionRoots: () => collections.roots(),
    };
    return foreignModule({ file, name, fullName }, services);
  }
}
