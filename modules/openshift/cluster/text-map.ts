import { isDict, str, type Value } from 'tsible/sdk';

/** Labels, annotations and the like hold only text, so each value becomes what Python prints for it. */
export function textMap(map: Value | undefined): Record<string, string> {
  return isDict(map) ? Object.fromEntries(Array.from(map, ([key, value]) => [str(key), str(value)])) : {};
}
