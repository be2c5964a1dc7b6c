import type { Origin } from '../errors/errors.ts';
import { hiddenField } from './hidden-field.ts';
import type { Dict, Value } from './value.ts';

/** Where a container is, or, given a key or index, where that entry's key or value is. */
export type Locator = (key?: Value, part?: 'key' | 'value') => Origin | undefined;

const locators = hiddenField<Locator>();
const sources = hiddenField<{ readonly text: string; readonly offset: number }>();
const wholes = hiddenField<Origin>();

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

/** Lets a place inside the string at `origin` be found later. `offset` is where that string starts in its file's `text`. */
export function withSource(origin: Origin, text: string, offset: number): Origin {
  sources.set(origin, { text, offset });
  return origin;
}

/** What YAML's quoting, folding and indentation leave alone. */
const UNCHANGED = /[!#-&(-[\]-~]/g;
const ESCAPE = /\\(?:x..|u.{4}|U.{8}|[^/])/g;
const unchangedIn = (text: string): string => text.match(UNCHANGED)?.join('') ?? '';

/** Where `string[index]` is in `written`, which spells the string in any of YAML's styles, perhaps after other `name=value` pairs. */
function indexAsWritten(written: string, string: string, index: number): number | undefined {
  const quote = Number(/^["']/.test(written));
  if (written.startsWith(string, quote)) return quote + index;
  const plain = written.startsWith('"') ? written.replace(ESCAPE, (escape) => ' '.repeat(escape.length)) : written;
  const start = unchangedIn(plain).indexOf(unchangedIn(string));
  return start < 0 ? undefined : [...plain.matchAll(UNCHANGED)][start + unchangedIn(string.slice(0, index)).length]?.index;
}

/** The place in its file of one character of the string that was read at `origin`, if the string is really written there. */
export function originInside(origin: Origin | undefined, string: string, index: number): Origin | undefined {
  const source = origin && sources.get(origin);
  if (!source || origin.line === undefined) return undefined;
  const roomForIndentation = 100 * string.split('\n').length + 4 * string.length + 500;
  const written = source.text.slice(source.offset, source.offset + roomForIndentation);
  const found = indexAsWritten(written, string, index);
  if (found === undefined) return undefined;
  const lines = written.slice(0, found).split('\n');
  const margin = lines.length === 1 ? (origin.column ?? 1) : 1;
  const inside = { ...origin, line: origin.line + lines.length - 1, column: margin + lines.at(-1)!.length };
  wholes.set(inside, origin);
  return inside;
}

/** Where the string starts, for a place inside one. */
export function startOf(origin: Origin): Origin {
  return wholes.get(origin) ?? origin;
}
