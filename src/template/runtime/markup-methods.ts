import { iterate } from '../../values/convert.ts';
import { markedItems, Markup, packed, unmarked } from '../../values/marks.ts';
import { escapeFields, escapeHtml } from '../../values/markup.ts';
import { type Dict, Tuple, tuple, type Value } from '../../values/value.ts';
import { Callable } from './callable.ts';

/** What is made of `Markup` is `Markup`. */
export function asMarkup(value: Value): Value {
  if (!Array.isArray(value)) return typeof value === 'string' ? new Markup(value) : value;
  const parts = value.map(asMarkup);
  return packed(value instanceof Tuple ? tuple(parts) : parts);
}

/** The arguments of `format`, as a filter or a method. */
export function escapeArguments(positional: Value[], keywords: Dict | undefined): [Value[], Dict | undefined] {
  return [[...(escapeFields(tuple(markedItems(positional))) as Tuple)], keywords && (escapeFields(keywords) as Dict)];
}

function escapedCall(name: string, positional: Value[], keywords: Dict | undefined): [Value[], Dict | undefined] {
  if (name === 'format') return escapeArguments(positional, keywords);
  if (name === 'format_map') return [positional.map(escapeFields), keywords];
  if (name === 'join') return [positional.map((items) => markedItems(iterate(unmarked(items))).map(escapeHtml)), keywords];
  const inserts = /^(?:replace|ljust|rjust|center)$/.test(name);
  return [positional.map((value, index) => (inserts && index === 1 ? escapeHtml(value) : unmarked(value))), keywords];
}

/** A method of text as `Markup` has it: what it inserts is escaped. */
export function markupMethod(method: Callable): Callable {
  const call = (positional: Value[], keywords: Dict | undefined): Value =>
    asMarkup(method.call(...escapedCall(method.name, positional, keywords)));
  return new Callable(method.name, call, { takesMarks: true });
}
