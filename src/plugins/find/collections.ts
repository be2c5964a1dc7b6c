import { basename, dirname, join } from 'node:path';
import type { Config } from '../../config/config.ts';
import { inspectPath } from '../../config/paths.ts';
import type { RoleLocation } from '../../playbook/model.ts';
import type { AnsibleCore } from '../python/ansible-core.ts';
import { listFolder } from './listing.ts';
import { BUILTIN, LEGACY, splitFullName } from './located.ts';

const HOLDER = 'ansible_collections';

const holdsCollections = (root: string): boolean => inspectPath(join(root, HOLDER)) !== undefined;

/** The installed collections. Python's own path is looked at last, since that means finding ansible-core. */
export class Collections {
  readonly #config: Config;
  readonly #core: () => AnsibleCore | undefined;
  readonly #besidePlaybooks = new Set<string>();
  readonly #directories = new Map<string, string | undefined>();

  constructor(config: Config, core: () => AnsibleCore | undefined) {
    this.#config = config;
    this.#core = core;
  }

  /** Says whether that brought new collections. */
  addPlaybookDirectory(directory: string): boolean {
    const root = join(directory, 'collections');
    if (this.#besidePlaybooks.has(root) || !holdsCollections(root)) return false;
    this.#besidePlaybooks.add(root);
    this.#directories.clear();
    return true;
  }

  playbookDirectories(): string[] {
    return Array.from(this.#besidePlaybooks, (root) => dirname(root));
  }

  /** The folders that hold an `ansible_collections`, the strongest first. */
  roots(withPython = true): string[] {
    const configured = this.#config.get('COLLECTIONS_PATHS').map((path) => (basename(path) === HOLDER ? dirname(path) : path));
    const python = withPython && this.#config.get('COLLECTIONS_SCAN_SYS_PATH') ? (this.#core()?.sysPath ?? []) : [];
    return [...new Set([...this.#besidePlaybooks, ...configured, ...python])].filter(holdsCollections);
  }

  directoryOf(collection: string, withPython = true): string | undefined {
    if (collection === BUILTIN || collection === LEGACY || !/^\w+\.\w+$/.test(collection)) return undefined;
    if (this.#directories.has(collection)) return this.#directories.get(collection);
    const within = (roots: string[]): string | undefined =>
      roots.map((root) => join(root, HOLDER, ...collection.split('.'))).find((path) => inspectPath(path)?.isDirectory());
    const directory = within(this.roots(false)) ?? (withPython ? within(this.roots()) : undefined);
    if (directory !== undefined || withPython) this.#directories.set(collection, directory);
    return directory;
  }

  names(withPython = true): string[] {
    const inSpace = (root: string, space: string): string[] =>
      listFolder(join(root, HOLDER, space)).folders.map((name) => `${space}.${name}`);
    const names = this.roots(withPython).flatMap((root) => listFolder(join(root, HOLDER)).folders.flatMap((space) => inSpace(root, space)));
    return [...new Set(names)].filter((name) => /^\w+\.\w+$/.test(name) && !name.includes('__pycache__'));
  }

  findRole(written: string, collections: readonly string[]): RoleLocation | undefined {
    const full = splitFullName(written);
    for (const { collection, name } of full ? [full] : collections.map((one) => ({ collection: one, name: written }))) {
      const directory = /^[\w.-]+$/.test(name) ? this.directoryOf(collection) : undefined;
      const path = directory && join(directory, 'roles', ...name.split('.'));
      if (path && inspectPath(path)?.isDirectory()) return { name: basename(path), path, collection };
    }
    return undefined;
  }

  findPlaybook(written: string): string | undefined {
    const [, fullName = written, extension] = /^(.*)(\.ya?ml)$/.exec(written) ?? [];
    const full = splitFullName(fullName);
    // `site.eu.prod.yml` is far more often a file, which is no reason to look for ansible-core.
    const directory = full && this.directoryOf(full.collection, extension === undefined || !inspectPath(written));
    if (!directory) return undefined;
    const base = join(directory, 'playbooks', ...full.name.split('.'));
    return (extension ? [extension] : ['', '.yml', '.yaml']).map((ending) => base + ending).find((path) => inspectPath(path)?.isFile());
  }

  /** The collection that a path lies in, if that is the copy of it in use. */
  collectionOf(path: string): string | undefined {
    const [, directory, space, name] = /^(.*\/ansible_collections\/(\w+)\/(\w+))(?:\/|$)/.exec(path) ?? [];
    return directory !== undefined && this.directoryOf(`${space}.${name}`) === directory ? `${space}.${name}` : undefined;
  }
}
