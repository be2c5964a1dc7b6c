import { didYouMean } from '../errors/nearest.ts';
import type { RoleLocation } from '../playbook/model.ts';
import type { Catalog } from '../playbook/reading.ts';
import type { Module } from '../sdk/module.ts';
import type { LookupFunction, TemplateFunction, TemplatePlugins } from '../template/contracts.ts';
import type { CatalogEntry, Plugin, PluginKind, PluginKinds } from './bundled.ts';
import { catalog } from './catalog.generated.js';
import { compileValidator, objectSchema, type Validator } from './option-schema.ts';

export interface FoundModule {
  readonly fullName: string;
  readonly module: Module;
  /** A promise only the first time, and only where the schema has yet to be compiled. */
  validator(): Validator | Promise<Validator>;
}

const COMMAND_LINE_MODULES = new Set(['command', 'shell', 'raw', 'script'].map((name) => `ansible.builtin.${name}`));

function indexCatalog(): Record<PluginKind, Map<string, CatalogEntry>> {
  const index = { module: new Map(), filter: new Map(), test: new Map(), lookup: new Map() };
  for (const entry of catalog) {
    for (const name of entry.names) {
      index[entry.kind].set(name, entry);
      if (!name.includes('.')) index[entry.kind].set(`${entry.collection}.${name}`, entry);
    }
  }
  return index;
}

/** Finds the plugins of one run by name. */
export class Registry implements Catalog, TemplatePlugins {
  readonly #bundled = indexCatalog();
  readonly #modules = new Map<CatalogEntry, FoundModule>();
  readonly #loaded = new Map<CatalogEntry, Plugin>();

  addDirectory(_path: string, _kind: 'playbook' | 'role'): void {}

  findCollectionRole(_name: string, _collections: readonly string[]): RoleLocation | undefined {
    return undefined;
  }

  findCollectionPlaybook(_name: string): string | undefined {
    return undefined;
  }

  collectionOf(_path: string): string | undefined {
    return undefined;
  }

  /** Whether `module_defaults` under `group/NAME` apply to a module. */
  isInGroup(_group: string, _fullName: string, _collections: readonly string[]): boolean {
    return false;
  }

  async close(): Promise<void> {}

  module(name: string, _collections: readonly string[]): FoundModule | undefined {
    const entry = this.#entry('module', name);
    if (!entry) return undefined;
    let found = this.#modules.get(entry);
    if (!found) {
      const module = entry.load() as Module;
      let validator: Validator | Promise<Validator> | undefined;
      const compile = async (): Promise<Validator> => (validator = await compileValidator(objectSchema(module.options, module.required, module.openEnded)));
      found = { fullName: `${entry.collection}.${module.name}`, module, validator: () => (validator ??= entry.validator?.() ?? compile()) };
      this.#modules.set(entry, found);
    }
    return found;
  }

  hasModule(name: string, _collections: readonly string[]): boolean {
    return this.#entry('module', name) !== undefined;
  }

  takesCommandLine(name: string, _collections: readonly string[]): boolean {
    const entry = this.#entry('module', name);
    return entry !== undefined && COMMAND_LINE_MODULES.has(`${entry.collection}.${entry.names[0]}`);
  }

  explainMissingModule(name: string, _collections: readonly string[]): string {
    return `This often indicates a misspelling, missing collection, or incorrect module path.${didYouMean(name, this.names('module'))}`;
  }

  hasLookup(name: string): boolean {
    return this.#entry('lookup', name) !== undefined;
  }

  filter(name: string): TemplateFunction | undefined {
    return this.#load('filter', name);
  }

  test(name: string): TemplateFunction | undefined {
    return this.#load('test', name);
  }

  lookup(name: string): LookupFunction | undefined {
    return this.#load('lookup', name);
  }

  names(kind: PluginKind): Iterable<string> {
    return this.#bundled[kind].keys();
  }

  #entry(kind: PluginKind, name: string): CatalogEntry | undefined {
    const entries = this.#bundled[kind];
    return entries.get(name) ?? entries.get(name.replace(/^ansible\.(legacy|builtin)\./, ''));
  }

  #load<Kind extends PluginKind>(kind: Kind, name: string): PluginKinds[Kind] | undefined {
    const entry = this.#entry(kind, name);
    if (entry && !this.#loaded.has(entry)) this.#loaded.set(entry, entry.load());
    return (entry && this.#loaded.get(entry)) as PluginKinds[Kind] | undefined;
  }
}
