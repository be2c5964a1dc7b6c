import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { CatalogEntry } from '../bundled.ts';
import { catalog } from '../catalog.generated.js';
import { BUILTIN, type Kind, type Located } from './located.ts';

function locate({ kind, collection, names, load, validator }: CatalogEntry): Located {
  return { kind, name: names[0]!, fullName: `${collection}.${names[0]}`, definition: load, validator };
}

/** The bundled plugins, by short and full name. */
export class BundledNames {
  readonly #entries = new Map<Kind, Map<string, CatalogEntry>>();
  readonly #sums = new Map<string, string>();

  find(kind: Kind, name: string): Located | undefined {
    const entry = this.#index(kind).get(name);
    return entry && locate(entry);
  }

  names(kind: Kind): Iterable<string> {
    return this.#index(kind).keys();
  }

  list(kind: Kind): Located[] {
    return catalog.filter((entry) => entry.kind === kind).map(locate);
  }

  /** Whether some of a collection is bundled. None of those collections reuses a name of ansible.builtin. */
  covers(collection: string): boolean {
    return collection !== BUILTIN && catalog.some((entry) => entry.collection === collection);
  }

  /** The bundled plugin that is a port of this very file. */
  portOf({ kind, name, file }: Located): Located | undefined {
    const entry = this.#index(kind).get(name);
    if (!entry?.ports || file === undefined) return undefined;
    if (!this.#sums.has(file)) this.#sums.set(file, createHash('sha256').update(readFileSync(file)).digest('hex'));
    return entry.ports.includes(this.#sums.get(file)!) ? locate(entry) : undefined;
  }

  #index(kind: Kind): Map<string, CatalogEntry> {
    let index = this.#entries.get(kind);
    if (index) return index;
    this.#entries.set(kind, (index = new Map()));
    for (const entry of catalog) {
      for (const name of entry.kind === kind ? entry.names : []) {
        index.set(name, entry);
        if (!name.includes('.')) index.set(`${entry.collection}.${name}`, entry);
      }
    }
    return index;
  }
}
