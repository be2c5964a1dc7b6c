// Where a template's output becomes a value. This is the one place in which the dialects differ by design.
import { TsibleError } from '../errors/errors.ts';
import { within } from '../values/limits.ts';
import { parseLiteral } from '../values/literal.ts';
import { Blank, firstMarker } from '../values/markers.ts';
import { copyMarks, MarkedText, Markup, noted, packed, unmarked, withMark } from '../values/marks.ts';
import { Range } from '../values/range.ts';
import { str } from '../values/text.ts';
import { Deferred, type Dict, OMIT, Opaque, Tuple, tuple, Undefined, type Value } from '../values/value.ts';
import { Transient } from './runtime/callable.ts';
import { survey } from './survey.ts';
import { type CompiledTemplate, countTrailingNewlines } from './syntax/compiler.ts';
import type { Templar } from './templar.ts';

/** Copies a value into plain lists and dicts: templates are evaluated, `omit` is dropped, and an undefined value fails. */
class Finisher {
  private readonly templar: Templar;
  /** What is about to be printed may hold objects that a result cannot, and may still change. */
  private readonly printing: boolean;
  private count = 0;

  constructor(templar: Templar, printing: boolean) {
    this.templar = templar;
    this.printing = printing;
  }

  finish(value: Value): Value {
    if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return value;
    if (value instanceof Opaque) return this.finishObject(value);
    if (!this.printing && !survey(value).unfinished) return value;
    if (value instanceof Map) {
      const made = copyMarks<Dict>(value, new Map());
      for (const [key, raw] of value) {
        const item = this.finishItem(withMark(value, key, raw));
        if (item !== OMIT) made.set(key, noted(made, key, item));
      }
      return made;
    }
    const items = value.map((item, index) => this.finishItem(withMark(value, index, item))).filter((item) => item !== OMIT);
    return packed(value instanceof Tuple && this.templar.dialect === 'classic' ? tuple(items) : items);
  }

  private finishItem(item: Value): Value {
    within('items in a list', ++this.count);
    return this.finish(item);
  }

  private finishObject(value: Opaque): Value {
    if (value instanceof Deferred) return this.finish(this.templar.read(value));
    if (value instanceof Undefined) return this.templar.onUndefined(value);
    if (value instanceof Range) return this.printing && this.templar.dialect === 'current' ? value : value.items();
    if (value instanceof Blank && !this.printing) return this.finish(value.result);
    if (this.printing || !(value instanceof Transient)) return value;
    throw new TsibleError(`Type '${value.typeName}' is unsupported for variable storage.`);
  }
}

/** Text keeps its mark. */
export function finish(value: Value, templar: Templar): Value {
  return typeof value === 'object' ? new Finisher(templar, false).finish(value) : value;
}

function printed(value: Value, templar: Templar): string {
  if (typeof value !== 'object' || value instanceof MarkedText) return str(value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return value === OMIT || value === null ? '' : str(new Finisher(templar, true).finish(value));
}

/** In `current`, a lone part keeps its type and no parts are None. */
export function joinOutput(parts: Value[], templar: Templar): Value {
  const [first = null] = parts;
  if (parts.length < 2 && (templar.dialect === 'current' || first === OMIT || first instanceof Markup)) return first;
  const marker = templar.replacesUndefined ? undefined : firstMarker(parts);
  if (marker) return marker;
  let length = 0;
  const texts = parts.map((part) => {
    const text = printed(part, templar);
    within('characters of text', (length += text.length));
    return text;
  });
  return texts.join('');
}

/** Ansible gives text back the line breaks that its template ended with. */
export function withTrailingNewlines(output: Value, { trailingNewlines }: CompiledTemplate, newline = '\n'): Value {
  const text = trailingNewlines === 0 ? undefined : unmarked(output);
  const lacking = typeof text === 'string' ? trailingNewlines - countTrailingNewlines(text) : 0;
  return lacking > 0 ? str(output) + newline.repeat(lacking) : output;
}

const mayBeData = (text: string): boolean => text.startsWith('[') || text.startsWith('{') || text === 'True' || text === 'False';

/** The list, dict or bool that `classic` makes of a template's text, if it makes one. */
export function classicData(text: string): Value | undefined {
  return mayBeData(text) ? parseLiteral(text, true) : undefined;
}

/** `classic` prints a lone list or dict and reads it back, which leaves plain data as it was. `omit` must survive the trip. */
export function classicOutput(parts: Value[], templar: Templar): Value {
  const [first] = parts;
  if (parts.length !== 1 || first instanceof Tuple || !(first instanceof Map || Array.isArray(first))) return joinOutput(parts, templar);
  const data = finish(first, templar);
  return readsBack(data) ? withoutMarks(data) : str(data);
}

function withoutMarks(data: Value): Value {
  if (!(data instanceof Map || Array.isArray(data)) || !survey(data).marked) return data;
  if (data instanceof Map) return new Map(Array.from(data, ([key, item]) => [key, withoutMarks(item)]));
  return data instanceof Tuple ? tuple(data.map(withoutMarks)) : data.map(withoutMarks);
}

function readsBack(value: Value): boolean {
  if (value instanceof Map || Array.isArray(value)) return [...value.values()].every(readsBack);
  return typeof value === 'number' ? Number.isFinite(value) : !(value instanceof Opaque);
}
