import { TsibleError } from '../errors/errors.ts';
import { within } from './limits.ts';
import { Opaque, Tuple, Undefined, type Value } from './value.ts';

export function typeName(value: Value): string {
  switch (typeof value) {
    case 'string':
      return 'str';
    case 'bigint':
      return 'int';
    case 'number':
      return 'float';
    case 'boolean':
      return 'bool';
    default:
      if (value === null) return 'NoneType';
      if (value instanceof Opaque) return value.typeName;
      if (Array.isArray(value)) return value instanceof Tuple ? 'tuple' : 'list';
      return value instanceof Map ? 'dict' : 'bytes';
  }
}

/** Fails for values of the wrong type. If one of them is undefined, that is the real cause and is reported instead. */
export function wrongType(message: string, ...values: Value[]): never {
  for (const value of values) if (value instanceof Undefined) value.fail();
  throw new TsibleError(message);
}

/** The shortest digits that read back as the same float, laid out as Python does. */
export function formatFloat(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(value);
  if (size >= 1e16 || size < 1e-4) return padExponent(value.toExponential());
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

export function padExponent(text: string): string {
  return text.replace(/e([+-])(\d)$/, (_, sign: string, digit: string) => `e${sign}0${digit}`);
}

const SHORT_ESCAPES = new Map([
  ['\n', '\\n'],
  ['\r', '\\r'],
  ['\t', '\\t'],
  ['\\', '\\\\'],
]);

/** A character as a Python backslash escape. */
export function escapeCharacter(character: string): string {
  const code = character.codePointAt(0)!;
  const [letter, width] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
  return SHORT_ESCAPES.get(character) ?? `\\${letter}${code.toString(16).padStart(width, '0')}`;
}

function quoted(text: string, unprintable: RegExp): string {
  const body = /[^ -[\]-~]/.test(text) ? text.replace(unprintable, escapeCharacter) : text;
  if (!text.includes("'")) return `'${body}'`;
  return text.includes('"') ? `'${body.replaceAll("'", "\\'")}'` : `"${body}"`;
}

function listed(parts: string[]): string {
  within(
    'characters of text',
    parts.reduce((length, part) => length + part.length, 0),
  );
  return parts.join(', ');
}

export function repr(value: Value): string {
  if (typeof value === 'string') return quoted(value, /(?! )[\\\p{C}\p{Z}]/gu);
  return value instanceof Opaque ? value.repr() : str(value);
}

export function str(value: Value): string {
  switch (typeof value) {
    case 'string':
      return value;
    case 'bigint':
      return value.toString();
    case 'number':
      return formatFloat(value);
    case 'boolean':
      return value ? 'True' : 'False';
    default:
      if (value === null) return 'None';
      if (value instanceof Opaque) return value.str();
      if (value instanceof Tuple) return `(${listed(value.map(repr))}${value.length === 1 ? ',' : ''})`;
      if (value instanceof Map) return `{${listed(Array.from(value, ([key, item]) => `${repr(key)}: ${repr(item)}`))}}`;
      if (value instanceof Uint8Array) return `b${quoted(Buffer.from(value).toString('latin1'), /[^ -[\]-~]/g)}`;
      return `[${listed(value.map(repr))}]`;
  }
}
