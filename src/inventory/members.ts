import type { Origin } from '../errors/errors.ts';
import { locate } from '../values/origins.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';

/** `over` on top of `base`, with dicts that both have merged in the same way. */
export function mergeDicts(base: Dict, over: Dict): Dict {
  const merged = new Map(base);
  for (const [key, value] of over) {
    const earlier = merged.get(key);
    merged.set(key, isDict(earlier) && isDict(value) ? mergeDicts(earlier, value) : value);
  }
  return merged;
}

export abstract class Member {
  readonly name: string;
  readonly vars: Dict = new Map();
  /** The groups that hold it directly. */
  readonly parents = new Set<Group>();
  #origins: Map<Value, Origin | undefined> | undefined;

  constructor(name: string) {
    this.name = name;
  }

  set(key: Value, value: Value, origin?: Origin): void {
    this.vars.set(key, value);
    if (origin && !this.#origins) {
      const origins = (this.#origins = new Map<Value, Origin | undefined>());
      locate(this.vars, (name) => (name === undefined ? undefined : origins.get(name)));
    }
    this.#origins?.set(key, origin);
  }

  ancestors(): Set<Group> {
    const found = new Set(this.parents);
    for (const group of found) for (const parent of group.parents) found.add(parent);
    return found;
  }
}

export class InventoryHost extends Member {
  /** The localhost that exists without being listed. It is in no group. */
  implicit = false;
}

export class Group extends Member {
  readonly hosts = new Set<InventoryHost>();
  readonly children = new Set<Group>();
  /** The longest way up to `all`. */
  depth = 0;
  priority = 1;

  /** The group and all below it, level by level. */
  descendants(): Set<Group> {
    const found = new Set<Group>([this]);
    for (const group of found) for (const child of group.children) found.add(child);
    return found;
  }
}

/** Python's order of strings, for names. */
export function byName(a: { readonly name: string }, b: { readonly name: string }): number {
  return a.name < b.name ? -1 : Number(a.name > b.name);
}
