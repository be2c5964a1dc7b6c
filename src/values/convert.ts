import { TsibleError } from '../errors/errors.ts';
import { keyIn } from './compare.ts';
import { hasMarks, markedEntries, markedItems, MarkedText, packed, putEntry, unmarked } from './marks.ts';
import { characterCount, strip } from './strings.ts';
import { repr, typeName, wrongType } from './text.ts';
import { type Dict, Opaque, type Value } from './value.ts';

const TRUE_WORDS = new Set(['y', 'yes', 'on', '1', 'true', 't']);
const FALSE_WORDS = new Set(['n', 'no', 'off', '0', 'false', 'f']);

/** Ansible's rule for options and settings; nothing if the value spells neither. */
export function toBoolean(value: Value): boolean | undefined {
  if (typeof value === 'boolean') return value;
  if (value === 1n || value === 1) return true;
  if (value === 0n || value === 0) return false;
  const word = typeof value === 'string' ? strip(value).toLowerCase() : '';
  return TRUE_WORDS.has(word) ? true : FALSE_WORDS.has(word) ? false : undefined;
}

const PREFIX_BASES = new Map([
  ['0x', 16],
  ['0o', 8],
  ['0b', 2],
]);
/** Python's own limit on decimal conversion. */
const MAX_DIGITS = 4300;

/** Python reads the digits of any script. Unicode keeps each set of ten together and in order. */
function withAsciiDigits(text: string): string {
  return text.replace(/(?![0-9])\p{Nd}/gu, (digit) => {
    let first = digit.codePointAt(0)!;
    while (/\p{Nd}/u.test(String.fromCodePoint(first - 1))) first--;
    return String((digit.codePointAt(0)! - first) % 10);
  });
}

/** Python's `int(text, base)`; base 0 goes by the prefix. */
export function parseInteger(text: string, base = 10): bigint | undefined {
  const [, sign, unsigned] = /^([+-]?)(\w+)$/.exec(withAsciiDigits(strip(text)).toLowerCase()) ?? [];
  if (unsigned === undefined || unsigned.length > MAX_DIGITS) return undefined;
  const implied = PREFIX_BASES.get(unsigned.slice(0, 2));
  const prefixed = implied !== undefined && (base === 0 || base === implied);
  const body = prefixed ? unsigned.slice(2).replace(/^_/, '') : unsigned;
  const radix = prefixed ? implied : base || 10;
  if (/^$|^_|__|_$/.test(body) || radix < 2 || radix > 36 || (base === 0 && !prefixed && /^0.*[1-9]/.test(body))) return undefined;
  let total = 0n;
  for (const character of body.replaceAll('_', '')) {
    const digit = Number.parseInt(character, radix);
    if (Number.isNaN(digit)) return undefined;
    total = total * BigInt(radix) + BigInt(digit);
  }
  return sign === '-' ? -total : total;
}

/** Python's `float(text)`. */
export function parseFloatText(text: string): number | undefined {
  const word = withAsciiDigits(strip(text))
    .toLowerCase()
    .replace(/(?<=\d)_(?=\d)/g, '');
  if (/^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/.test(word)) return Number(word);
  if (/^[+-]?inf(?:inity)?$/.test(word)) return word.startsWith('-') ? -Infinity : Infinity;
  return /^[+-]?nan$/.test(word) ? NaN : undefined;
}

/** An int or a bool, where Python wants an index or a count. */
export function toIndex(value: Value): number {
  if (typeof value === 'bigint' || typeof value === 'boolean') return Number(value);
  return wrongType(`'${typeName(value)}' object cannot be interpreted as an integer`, value);
}

/** Python's `int(float)`. */
export function truncate(value: number): bigint {
  if (!Number.isFinite(value)) throw new TsibleError(`cannot convert float ${repr(value)} to integer`);
  return BigInt(Math.trunc(value));
}

export function isIterable(value: Value): boolean {
  if (value instanceof Opaque) return value.items !== undefined;
  return typeof value === 'string' || (typeof value === 'object' && value !== null);
}

/** What a `for` loop would visit. A list is returned as it is, so copy it before changing it. */
export function iterate(value: Value): Value[] {
  if (Array.isArray(value)) return value;
  if (typeof value === 'string') return Array.from(value);
  if (value instanceof Map) return [...value.keys()];
  if (value instanceof Uint8Array) return Array.from(value, BigInt);
  return (value instanceof Opaque ? value.items?.() : undefined) ?? wrongType(`'${typeName(value)}' object is not iterable`, value);
}

/** The same, for a value that may be marked or have marks, which the list gets. */
export function listOf(value: Value): Value[] {
  return value instanceof Map && hasMarks(value) ? packed(markedEntries(value).map(([key]) => key)) : iterate(unmarked(value));
}

/** Python's `len`. */
export function lengthOf(value: Value): number {
  if (typeof value === 'string') return characterCount(value);
  if (value instanceof Map) return value.size;
  if (Array.isArray(value) || value instanceof Uint8Array) return value.length;
  return isIterable(value) ? iterate(value).length : wrongType(`object of type '${typeName(value)}' has no len()`, value);
}

/** Python's `dict[key] = value`. Either may be marked. */
export function setEntry(dict: Dict, key: Value, value: Value): void {
  putEntry(dict, key instanceof MarkedText ? key : keyIn(dict, key), value);
}

/** Python's `dict.update`: from a dict or from pairs. */
export function updateDict(target: Dict, source: Value): Dict {
  for (const pair of source instanceof Map ? markedEntries(source) : iterate(source).map((entry) => markedItems(iterate(entry)))) {
    if (pair.length !== 2) throw new TsibleError(`dictionary update sequence element has length ${pair.length}; 2 is required`);
    setEntry(target, pair[0]!, pair[1]!);
  }
  return target;
}
