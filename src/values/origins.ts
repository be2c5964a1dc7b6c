import type { Origin } from '../errors/errors.ts';
import type { Dict, Value } from './value.ts';

/** Where a container is, or, given a key or index, where that entry's key or value is. */
export type Locator = (key?: Value, part?: 'key' | 'value') => Origin | undefined;

const locators = new WeakMap<Dict | Value[], Locator>();

export function locate<T extends Dict | Value[]>(container: T, locator: Locator): T {
  locators.set(container, locator);
  return container;
}

/** Where a loaded list or dict, or one of its entries, was written. A list's index is a `number`. */
export function originOf(container: Value | undefined, key?: Value, part: 'key' | 'value' = 'value'): Origin | undefined {
  if (!(container instanceof Map) && !Array.isArray(container)) return undefined;
  const locator = locators.get(container);
  return locator?.(key, part) ?? locator?.();
}
