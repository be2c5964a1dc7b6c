import { join } from 'node:path';
import type { Config } from '../../config/config.ts';
import { TsibleError } from '../../errors/errors.ts';
import { str } from '../../values/text.ts';
import type { Value } from '../../values/value.ts';
import type { AnsibleCore } from '../python/ansible-core.ts';
import { BundledNames } from './bundled-names.ts';
import { Collections } from './collections.ts';
import { BUILTIN, type Definition, type Kind, KINDS, LEGACY, type Located, splitFullName } from './located.ts';
import { type FolderServices, openPluginFolder, type PluginSource, sourceOfOne } from './plugin-folder.ts';
import { readCoreRouting, readRouting, type Routing, valueAt } from './routing.ts';
import { SearchPath } from './search-path.ts';

export interface LocatorServices extends FolderServices {
  readonly config: Config;
  readonly plugins?: readonly Definition[];
  core(): AnsibleCore | undefined;
}

/** What a name is wanted for. In each place, a task takes an action plugin before a module. */
export type Wanted = Kind | 'task';

const kindsFor = (wanted: Wanted): Kind[] => (wanted === 'task' ? ['action', 'module'] : [wanted]);
const lastKind = (wanted: Wanted): Kind => (wanted === 'task' ? 'module' : wanted);

function first<Item, Found>(items: Iterable<Item>, find: (item: Item) => Found | undefined): Found | undefined {
  for (const item of items) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}

const noticeIn = (notice: Value): string => ` ${str(valueAt(notice, 'warning_text') ?? '')}`.trimEnd();

/** Finds where a plugin is, by Ansible's rules for names. */
export class Locator {
  readonly searchPath: SearchPath;
  readonly collections: Collections;
  readonly bundled = new BundledNames();
  readonly #services: LocatorServices;
  readonly #sources = new Map<string, PluginSource>();
  readonly #routings = new Map<string, Routing>();
  #isQuiet = false;

  constructor(services: LocatorServices) {
    this.#services = services;
    this.searchPath = new SearchPath(services.config);
    this.collections = new Collections(services.config, () => services.core());
  }

  /** `trail` collects the names that redirects lead to. A plugin that has been removed is an error. */
  locate(wanted: Wanted, name: string, collections: readonly string[] = [], trail: string[] = []): Located | undefined {
    const full = splitFullName(name);
    if (full) return this.#inCollection(wanted, full.collection, full.name, trail);
    const isKnown = this.#isKnown(wanted, name);
    const searched = collections.includes(BUILTIN) || collections.includes(LEGACY) ? collections : [...collections, LEGACY];
    return first(searched, (collection) =>
      isKnown && this.bundled.covers(collection)
        ? this.bundled.find(lastKind(wanted), `${collection}.${name}`)
        : this.#inCollection(wanted, collection, name, trail),
    );
  }

  /** The full name of a task's plugin, for a name that is only being compared. It may be deprecated, or gone. */
  resolve(name: string): string {
    this.#isQuiet = true;
    try {
      return this.locate('task', name)?.fullName ?? name;
    } catch (error) {
      if (error instanceof TsibleError) return name;
      throw error;
    } finally {
      this.#isQuiet = false;
    }
  }

  /** `locate`, in only the places that can be searched without ansible-core. */
  locateNearby(kind: Kind, name: string): Located | undefined {
    const full = splitFullName(name);
    if (!full) return this.#inProject(kind, name);
    const isNear = this.collections.directoryOf(full.collection, false) !== undefined;
    return isNear ? this.#collectionSource(kind, full.collection, [])?.find(full.name, false) : undefined;
  }

  /** Every plugin that can be named without running Python, the project's own first. */
  list(kind: Kind, { installed }: { installed: boolean }): Located[] {
    const own = this.#ownSources(kind)
      .flatMap((source) => source.list())
      .map((one) => this.bundled.portOf(one) ?? one);
    const collections = installed ? [...this.collections.names(), BUILTIN] : [];
    const others = collections.flatMap((name) => this.#collectionSource(kind, name, [])?.list() ?? []);
    const all = [...own, ...this.bundled.list(kind), ...others];
    return [...new Map(all.toReversed().map((one) => [one.fullName, one])).values()].toReversed();
  }

  routing(collection: string): Routing | undefined {
    const directory = this.#directoryOf(collection);
    if (directory === undefined) return undefined;
    if (!this.#routings.has(directory)) this.#routings.set(directory, (collection === BUILTIN ? readCoreRouting : readRouting)(directory));
    return this.#routings.get(directory);
  }

  /** A test may be written as a filter, so its name counts as a known filter's. */
  #isKnown(wanted: Wanted, name: string): boolean {
    return (this.bundled.find(lastKind(wanted), name) ?? (wanted === 'filter' ? this.bundled.find('test', name) : undefined)) !== undefined;
  }

  #directoryOf(collection: string): string | undefined {
    return collection === BUILTIN ? this.#services.core()?.directory : this.collections.directoryOf(collection);
  }

  #source(kind: Kind, folder: string, prefix: string): PluginSource {
    const key = `${kind} ${prefix} ${folder}`;
    if (!this.#sources.has(key)) this.#sources.set(key, openPluginFolder(kind, folder, prefix, this.#services));
    return this.#sources.get(key)!;
  }

  #ownSources(kind: Kind): PluginSource[] {
    const { plugins = [], scripts } = this.#services;
    return [
      ...plugins.filter((plugin) => plugin.kind === kind).map((plugin) => sourceOfOne(kind, plugin)),
      ...this.searchPath.folders(kind).map((folder) => this.#source(kind, folder, '')),
      ...scripts.inPackages(kind).map(({ plugin, file }) => sourceOfOne(kind, plugin, file)),
    ];
  }

  #collectionSource(kind: Kind, collection: string, subfolders: readonly string[]): PluginSource | undefined {
    const directory = this.#directoryOf(collection);
    if (directory === undefined) return undefined;
    const plugins = collection === BUILTIN && kind === 'module' ? directory : join(directory, 'plugins');
    return this.#source(kind, join(plugins, KINDS[kind].within, ...subfolders), [collection, ...subfolders, ''].join('.'));
  }

  #inProject(wanted: Wanted, name: string): Located | undefined {
    const isKnown = this.#isKnown(wanted, name);
    const found = first(kindsFor(wanted), (kind) => first(this.#ownSources(kind), (source) => source.find(name, isKnown)));
    return found && (this.bundled.portOf(found) ?? found);
  }

  #inCollection(wanted: Wanted, collection: string, name: string, trail: string[]): Located | undefined {
    if (collection === LEGACY) return this.#inProject(wanted, name) ?? this.#inCollection(wanted, BUILTIN, name, trail);
    const bundled = this.bundled.find(lastKind(wanted), collection === BUILTIN ? name : `${collection}.${name}`);
    if (bundled || (collection === BUILTIN && this.#isKnown(wanted, name))) return bundled;
    const found = this.#installed(lastKind(wanted), wanted, collection, name, trail);
    if (wanted !== 'task' || found?.runBy) return found;
    const handler = this.routing(collection)?.route('module', name)?.get('action_plugin');
    const action = found && typeof handler === 'string' ? this.locate('action', handler, [collection], trail) : undefined;
    if (found && action) return { ...action, name, fullName: found.fullName, runBy: action.fullName };
    return this.#installed('action', wanted, collection, name, trail) ?? found;
  }

  #installed(kind: Kind, wanted: Wanted, collection: string, name: string, trail: string[]): Located | undefined {
    const route = this.routing(collection)?.route(kind, name);
    const [tombstone, deprecation, redirect] = ['tombstone', 'deprecation', 'redirect'].map((key) => route?.get(key));
    const subject = `The '${collection}.${name}' ${kind === 'module' ? kind : `${KINDS[kind].within} plugin`}`;
    if (tombstone) throw new TsibleError(`${subject} has been removed.${noticeIn(tombstone)}`);
    if (deprecation && !this.#isQuiet && this.#services.config.get('DEPRECATION_WARNINGS')) {
      this.#services.warn({ message: `${subject} is deprecated.${noticeIn(deprecation)}` });
    }
    if (typeof redirect !== 'string') {
      const path = name.split('.');
      return this.#collectionSource(kind, collection, path.slice(0, -1))?.find(path.at(-1)!, false);
    }
    const step = `${kind} ${redirect}`;
    // A task's name is followed as a module and as an action, so one step may fairly come up again.
    const repeats = trail.filter((earlier) => earlier === step).length;
    if (repeats > 2) throw new TsibleError(`The redirects of '${collection}.${name}' form a loop.`);
    trail.push(step);
    return this.locate(kind === 'module' ? wanted : kind, redirect, [collection], trail);
  }
}
