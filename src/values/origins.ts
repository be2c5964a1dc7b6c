import type { Origin } from '../errors/errors.ts';
import type { Dict, Value } from './value.ts';

/** Where a container is, or, given a key or index, where that entry's key or value is. */
export type Locator = (key?: Value, part?: 'key' | 'value') => Origin | undefined;

/** Its constructor gives back its argument, which so gets the private fields of a subclass. */
const Adopting = function (object: object) {
  return object;
} as unknown as new (object: object) => object;

/** A private field is as hidden as an entry in a WeakMap, and far cheaper for the garbage collector when there are many. */
class Located extends Adopting {
  #locator: Locator | undefined;

  static set(container: object, locator: Locator): void {
    (#locator in container ? container : new Located(container)).#locator = locator;
  }

  static get(container: object): Locator | undefined {
    return #locator in container ? container.#locator : undefined;
  }
}

export function locate<T extends Dict | Value[]>(container: T, locator: Locator): T {
  Located.set(container, locator);
  return container;
}

/** Where a loaded list or dict, or one of its entries, was written. A list's index is a `number`. */
export function originOf(container: Value | undefined, key?: Value, part: 'key' | 'value' = 'value'): Origin | undefined {
  if (!(container instanceof Map) && !Array.isArray(container)) return undefined;
  const locator = Located.get(container);
  return locator?.(key, part) ?? locator?.();
}
