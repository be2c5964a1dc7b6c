import type { Plain, PlainObject } from 'tsible/sdk';

/** A Kubernetes object as JSON. */
export type KubeObject = PlainObject;

export function isObject(value: unknown): value is PlainObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Uint8Array);
}

/** The value below a path of keys, if every step is there. */
export function field(object: Plain | undefined, ...path: string[]): Plain | undefined {
  return path.reduce<Plain | undefined>((value, key) => (isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined), object);
}

export function mapAt(object: Plain | undefined, ...path: string[]): PlainObject {
  const value = field(object, ...path);
  return isObject(value) ? value : {};
}

export function listAt(object: Plain | undefined, ...path: string[]): PlainObject[] {
  const value = field(object, ...path);
  return Array.isArray(value) ? value.filter(isObject) : [];
}

export function textAt(object: Plain | undefined, ...path: string[]): string | undefined {
  const value = field(object, ...path);
  return typeof value === 'string' ? value : undefined;
}

export function nameOf(object: KubeObject): string {
  return textAt(object, 'metadata', 'name') ?? '';
}

function isEmpty(value: Plain | undefined): boolean {
  return value === undefined || value === null || ((isObject(value) || Array.isArray(value)) && Object.keys(value).length === 0);
}

/** A copy with these fields set. An empty one is left out, as the API server leaves it out, so that the two compare equal. */
export function withFields(object: PlainObject, fields: Record<string, Plain | undefined>): PlainObject {
  const entries = Object.entries({ ...object, ...fields });
  return Object.fromEntries(entries.filter(([key, value]) => !Object.hasOwn(fields, key) || !isEmpty(value))) as PlainObject;
}

/** `withFields` on the map below a path. */
export function withFieldsAt(object: PlainObject, [key, ...rest]: string[], fields: Record<string, Plain | undefined>): PlainObject {
  return key === undefined ? withFields(object, fields) : withFields(object, { [key]: withFieldsAt(mapAt(object, key), rest, fields) });
}

export function newObject(apiVersion: string, kind: string, name: string | undefined): KubeObject {
  return { apiVersion, kind, metadata: withFields({}, { name }) };
}
