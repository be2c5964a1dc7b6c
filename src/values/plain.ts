import { TsibleError } from '../errors/errors.ts';
import { str } from './text.ts';
import { type Dict, Opaque, type Value } from './value.ts';

/** What plugin authors see. An integer past 2^53 stays a `bigint`. */
export type Plain = null | boolean | number | bigint | string | Uint8Array | Plain[] | PlainObject;
export interface PlainObject {
  [key: string]: Plain;
}

class Exact {
  readonly value: Value;

  constructor(value: Value) {
    this.value = value;
  }
}

/** Keeps a Python value as it is inside plain data: `exact(1)` is the float `1.0`. */
export function exact(value: Value): object {
  return new Exact(value);
}

export function toPlain(value: Value): Plain {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  if (value === null || typeof value !== 'object' || value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return value.map(toPlain);
  if (value instanceof Opaque) return value.data ? toPlain(value.data()) : value.str();
  // fromEntries defines its properties, so `__proto__` is a key like any other.
  return Object.fromEntries(Array.from(value, ([key, item]) => [str(key), toPlain(item)]));
}

/** Whole numbers become ints, and `undefined` properties are left out. A `Map` is taken to be exact already. */
export function fromPlain(plain: unknown): Value {
  switch (typeof plain) {
    case 'string':
    case 'boolean':
    case 'bigint':
      return plain;
    case 'number':
      return Number.isSafeInteger(plain) ? BigInt(plain) : plain;
    case 'undefined':
      return null;
    case 'object':
      if (plain === null || plain instanceof Opaque || plain instanceof Uint8Array) return plain;
      if (plain instanceof Map) return plain as Dict;
      if (plain instanceof Exact) return plain.value;
      if (plain instanceof Date) return plain.toISOString();
      return Array.isArray(plain) || plain instanceof Set ? [...plain].map(fromPlain) : dictFromPlain(plain);
    default:
      throw new TsibleError(`A ${typeof plain} cannot be used as data.`);
  }
}

export function dictFromPlain(plain: object): Dict {
  if (plain instanceof Map) return new Map(plain as Dict);
  const made: Dict = new Map();
  for (const key of Object.keys(plain)) {
    const item = (plain as Record<string, unknown>)[key];
    if (item !== undefined) made.set(key, fromPlain(item));
  }
  return made;
}
