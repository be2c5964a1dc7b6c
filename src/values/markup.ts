import { markedEntries, markedItems, Markup } from './marks.ts';
import { str } from './text.ts';
import { Tuple, tuple, type Value } from './value.ts';

const ESCAPES = new Map([
  ['&', '&amp;'],
  ['<', '&lt;'],
  ['>', '&gt;'],
  ['"', '&#34;'],
  ["'", '&#39;'],
]);

/** `Markup` is left as it is. */
export function escapeHtml(value: Value): string {
  return value instanceof Markup ? value.text : str(value).replace(/[&<>"']/g, (character) => ESCAPES.get(character)!);
}

const escapeField = (value: Value): Value => (typeof value === 'object' || typeof value === 'string' ? escapeHtml(value) : value);

/** What is formatted into `Markup` is escaped first: one value, a tuple of them, or a dict. Numbers stay numbers. */
export function escapeFields(fields: Value): Value {
  if (fields instanceof Map) return new Map(markedEntries(fields).map(([key, value]) => [str(key), escapeField(value)]));
  return fields instanceof Tuple ? tuple(markedItems(fields).map(escapeField)) : escapeField(fields);
}
