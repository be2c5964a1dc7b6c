import { TsibleError } from '../errors/errors.ts';
import { repeatText } from './limits.ts';

/** What Python counts as white space, for use inside a character class. */
export const SPACES = '\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000';
const SPACE = new RegExp(`[${SPACES}]`);
const WORD = new RegExp(`[^${SPACES}]+`, 'g');
// oxlint-disable-next-line no-control-regex
const LINE_END = /\r\n|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]/g;
const SURROGATE = /[\ud800-\udfff]/;

/** The text as something that can be indexed by code point. */
export function characters(text: string): string | string[] {
  return SURROGATE.test(text) ? Array.from(text) : text;
}

export function characterCount(text: string): number {
  return characters(text).length;
}

/** Python's `splitlines`. */
export function splitLines(text: string, keepEnds = false): string[] {
  const lines: string[] = [];
  let start = 0;
  for (const { index, 0: ending } of text.matchAll(LINE_END)) {
    lines.push(text.slice(start, keepEnds ? index + ending.length : index));
    start = index + ending.length;
  }
  if (start < text.length) lines.push(text.slice(start));
  return lines;
}

/** Python's `strip`, `lstrip` and `rstrip`: white space, or any of `set`. */
export function strip(text: string, set?: string, side: 'both' | 'left' | 'right' = 'both'): string {
  const units = set === undefined ? text : characters(text);
  const unwanted = (index: number) => (set === undefined ? SPACE.test(units[index]!) : set.includes(units[index]!));
  let [start, end] = [0, units.length];
  if (side !== 'right') while (start < end && unwanted(start)) start++;
  if (side !== 'left') while (end > start && unwanted(end - 1)) end--;
  return typeof units === 'string' ? units.slice(start, end) : units.slice(start, end).join('');
}

/** Python's `split`: at runs of white space unless there is a separator, at most `limit` times unless that is negative. */
export function splitText(text: string, separator?: string, limit = -1): string[] {
  if (separator === '') throw new TsibleError('empty separator');
  if (separator !== undefined) {
    const parts = text.split(separator);
    return limit < 0 || parts.length <= limit ? parts : [...parts.slice(0, limit), parts.slice(limit).join(separator)];
  }
  const words: string[] = [];
  for (const { index, 0: word } of text.matchAll(WORD)) {
    if (words.length === limit) return [...words, text.slice(index)];
    words.push(word);
  }
  return words;
}

export function reverseText(text: string): string {
  return Array.from(text).reverse().join('');
}

/** Python's `replace`. */
export function replaceText(text: string, old: string, replacement: string, limit = -1): string {
  if (old !== '') return splitText(text, old, limit).join(replacement);
  return [...Array.from(text), ''].map((character, index) => (limit < 0 || index < limit ? replacement : '') + character).join('');
}

export function capitalize(text: string): string {
  const [first = ''] = text;
  const [upper = '', ...expansion] = first.toUpperCase();
  return upper + expansion.join('').toLowerCase() + text.slice(first.length).toLowerCase();
}

/** Python's `center`, whose odd space goes left or right by the parity of the width. */
export function center(text: string, width: number, fill = ' '): string {
  const margin = Math.max(0, width - characterCount(text));
  const left = Math.floor(margin / 2) + (margin & width & 1);
  return repeatText(fill, left) + text + repeatText(fill, margin - left);
}

const ESCAPED = new Map(Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\' }));

/** The character that a backslash and one letter stand for in Python. */
export function escapedCharacter(letter: string): string | undefined {
  return ESCAPED.get(letter);
}

/** Reads the backslash escapes of a Python string literal. Unknown ones keep their backslash. */
export function decodeEscapes(text: string): string {
  const escapes = /\\(?:([0-7]{1,3})|(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})|([^]))/g;
  return text.replace(escapes, (whole, ...parts: (string | undefined)[]) => {
    const [octal, hexadecimal, letter = ''] = parts;
    const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(hexadecimal?.slice(1) ?? '', 16);
    if (code <= 0x10ffff) return String.fromCodePoint(code);
    if (hexadecimal || 'xuUN'.includes(letter)) throw new TsibleError(`malformed or unsupported escape ${whole} in a string`);
    return letter === '\n' ? '' : `'"`.includes(letter) ? letter : (ESCAPED.get(letter) ?? whole);
  });
}
