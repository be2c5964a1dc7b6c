import { isDeepStrictEqual } from 'node:util';
import type { Plain, PlainObject } from 'tsible/sdk';
import { field, isObject } from './objects.ts';

function comparedKeys(object: PlainObject): string[] {
  return Object.keys(object).filter((key) => key !== 'metadata' && key !== 'status');
}

/**
 * openshift-ansible's test: the manifest spells out every live field, the server's defaults included. It nearly always
 * finds a difference, and roles count on that to restart pods with `force`.
 */
export function spellsOut(manifest: PlainObject, live: PlainObject): boolean {
  return comparedKeys(live).every((key) => {
    const [given, actual] = [field(manifest, key), live[key]];
    if (isObject(actual)) return isObject(given) && comparedKeys(given).length === comparedKeys(actual).length && spellsOut(given, actual);
    if (!Array.isArray(actual) || !Array.isArray(given)) return given === actual;
    return (
      given.length === actual.length &&
      actual.every((item, index) => {
        const other = given[index];
        return isObject(item) && isObject(other) ? spellsOut(other, item) : isDeepStrictEqual(other, item);
      })
    );
  });
}

/** Whether everything that is wanted is there already. The server may have added fields of its own. */
function holds(live: Plain | undefined, wanted: Plain): boolean {
  if (isObject(wanted)) return Object.entries(wanted).every(([key, value]) => holds(field(live, key), value));
  if (!Array.isArray(wanted)) return wanted === null || wanted === live;
  const items = Array.isArray(live) ? live : [];
  return items.length === wanted.length && wanted.every((item, index) => holds(items[index], item));
}

/** The live object with the wanted fields laid over it. Maps are merged, and a list that differs is replaced. */
export function overlay(live: PlainObject, wanted: PlainObject): PlainObject {
  const differing = Object.entries(wanted).filter(([key, value]) => !holds(field(live, key), value));
  const merged = differing.map(([key, value]): [string, Plain] => {
    const current = field(live, key);
    return [key, isObject(current) && isObject(value) ? overlay(current, value) : value];
  });
  return { ...live, ...Object.fromEntries(merged) };
}
