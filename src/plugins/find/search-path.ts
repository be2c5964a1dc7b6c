import { join } from 'node:path';
import type { Config } from '../../config/config.ts';
import { inspectPath } from '../../config/paths.ts';
import { listFolder, subfoldersOf } from './listing.ts';
import { type Kind, KINDS } from './located.ts';

const PLUGIN_FOLDERS = new Set<string>(Object.values(KINDS).map(({ beside }) => beside));

/** The folders that hold a project's own plugins, in the order in which Ansible searches them. */
export class SearchPath {
  readonly #config: Config;
  readonly #added = new Map<string, readonly string[]>();
  readonly #configured = new Map<Kind, string[]>();

  constructor(config: Config) {
    this.#config = config;
  }

  /** Takes a playbook's or a role's folder, and says whether that brought new plugins. */
  add(directory: string): boolean {
    if (this.#added.has(directory)) return false;
    const present = listFolder(directory).folders.filter((name) => PLUGIN_FOLDERS.has(name));
    this.#added.set(directory, present);
    return present.length > 0;
  }

  directories(): string[] {
    return [...this.#added.keys()];
  }

  folders(kind: Kind): string[] {
    const { beside } = KINDS[kind];
    const added = [...this.#added].flatMap(([directory, present]) => (present.includes(beside) ? [join(directory, beside)] : []));
    return [...new Set([...added, ...this.#configuredFolders(kind)])];
  }

  /** A configured folder is searched two levels deep. */
  #configuredFolders(kind: Kind): string[] {
    let folders = this.#configured.get(kind);
    if (!folders) {
      folders = this.#config
        .get(KINDS[kind].setting)
        .filter((path) => inspectPath(path))
        .flatMap((path) => {
          const below = kind === 'module_utils' ? [] : subfoldersOf(path);
          return [...below, ...below.flatMap(subfoldersOf), path];
        });
      this.#configured.set(kind, folders);
    }
    return folders;
  }
}
