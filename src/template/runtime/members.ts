// The only way from a template to what is inside a value: data, and the tables of methods. No JavaScript property is read by name.
import { didYouMean } from '../../errors/nearest.ts';
import { braceFormat } from '../../values/format.ts';
import { MarkedText, Markup, unmarked, withMark } from '../../values/marks.ts';
import { NamedTuple } from '../../values/named-tuple.ts';
import { elementAt } from '../../values/slices.ts';
import { repr, str, typeName, wrongType } from '../../values/text.ts';
import { Opaque, Tuple, Undefined, type Value } from '../../values/value.ts';
import type { Dialect } from '../contracts.ts';
import { bytesMethod } from './bytes-methods.ts';
import { Callable, methodTable } from './callable.ts';
import {
  changingDictMethod,
  classicMethod,
  dictMethod,
  floatMethod,
  integerMethod,
  listMethod,
  markedEntryOf,
  oldDictMethod,
  sequenceMethod,
} from './container-methods.ts';
import { asMarkup, markupMethod } from './markup-methods.ts';
import { stringMethod } from './string-methods.ts';

function field(value: Value, key: Value, isAttribute: boolean): Value {
  const found = isAttribute ? memberOf(value, str(key), 'current') : itemOf(value, key, 'current');
  return found === undefined ? wrongType(describeMissing(value, key, false)) : unmarked(found);
}

const formatMethod = methodTable<string>({
  format: (text, positional, keywords) => braceFormat(text, positional, keywords, field),
  format_map: [
    ['mapping'],
    (text, names) => braceFormat(text, [], names instanceof Map ? names : wrongType('format_map() takes a dict'), field),
  ],
});

/** Python's `getattr`. */
function memberOf(value: Value, name: string, dialect: Dialect): Value | undefined {
  if (typeof value === 'string') return stringMethod(value, name) ?? formatMethod(value, name);
  if (typeof value !== 'object') {
    if (name === 'real' || name === 'numerator') return value;
    if (name === 'imag') return typeof value === 'number' ? 0 : 0n;
    return typeof value === 'number' ? floatMethod(value, name) : integerMethod(BigInt(value), name);
  }
  if (value === null) return undefined;
  if (value instanceof MarkedText) {
    const method = memberOf(value.text, name, dialect);
    return value instanceof Markup && method instanceof Callable ? markupMethod(method) : method;
  }
  if (value instanceof Opaque) return value.attribute?.(name);
  if (value instanceof Uint8Array) return bytesMethod(value, name);
  if (value instanceof NamedTuple && value.fields.includes(name)) return itemOf(value, BigInt(value.fields.indexOf(name)), dialect);
  if (value instanceof Tuple) return name === 'copy' ? undefined : sequenceMethod(value, name);
  const method =
    value instanceof Map
      ? (dictMethod(value, name) ?? changingDictMethod(value, name))
      : (sequenceMethod(value, name) ?? listMethod(value, name));
  return method ?? (dialect === 'classic' ? classicMethod(value, name) : undefined);
}

/** `value.name`: a method first, then an entry. */
export function attributeOf(value: Value, name: string, dialect: Dialect): Value | undefined {
  if (value instanceof Undefined) return value;
  const member = memberOf(value, name, dialect);
  if (member !== undefined || !(value instanceof Map)) return member;
  const entry = value.get(name);
  return entry === undefined ? oldDictMethod(value, name) : withMark(value, name, entry);
}

/** `value[key]`: an entry first, then a method. */
export function itemOf(value: Value, key: Value, dialect: Dialect): Value | undefined {
  if (value instanceof Undefined) return value;
  if (key instanceof Undefined) return value instanceof Map ? key.fail() : key;
  if (key instanceof MarkedText) return itemOf(value, key.text, dialect);
  if (value instanceof Map && (key instanceof Tuple || !(key instanceof Map || Array.isArray(key)))) {
    const entry = markedEntryOf(value, key);
    if (entry !== undefined) return entry;
  }
  if (typeof key === 'string') return memberOf(value, key, dialect);
  if (typeof key !== 'bigint' && typeof key !== 'boolean') return undefined;
  const index = Number(key);
  const element = elementAt(unmarked(value), index);
  if (typeof element !== 'string') return element;
  return Array.isArray(value)
    ? withMark(value, index < 0 ? index + value.length : index, element)
    : value instanceof Markup
      ? asMarkup(element)
      : element;
}

export function describeMissing(value: Value, key: Value, suggests: boolean): string {
  const names = suggests && value instanceof Map ? [...value.keys()].filter((name) => typeof name === 'string') : [];
  const hint = typeof key === 'string' ? didYouMean(key, names) : '';
  return `object of type '${typeName(value)}' has no attribute ${repr(unmarked(key))}${hint && '.'}${hint}`;
}
