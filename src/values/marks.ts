// Text that remembers where it came from. Plugins and the engine are promised plain strings, so a list or dict never holds
// a `MarkedText`: it holds the string, and a hidden note of the mark. Only a running template sees the marked form.
import { hiddenField } from './hidden-field.ts';
import { type Dict, Opaque, Tuple, tuple, type Value, VaultText } from './value.ts';

export abstract class MarkedText extends Opaque {
  readonly text: string;

  constructor(text: string) {
    super();
    this.text = text;
  }

  override repr(): string {
    return JSON.stringify(this.text);
  }

  override str(): string {
    return this.text;
  }

  override truthy(): boolean {
    return this.text !== '';
  }

  override data(): Value {
    return this.text;
  }
}

/** The text of a `!vault` value, which `to_yaml` writes still encrypted. */
export class OpenedVault extends MarkedText {
  readonly typeName = 'str';
  readonly source: VaultText;

  constructor(source: VaultText) {
    super(source.open());
    this.source = source;
  }
}

/** For a vault that no loader made. */
export function openedVault(ciphertext: string, text: string): OpenedVault {
  return new OpenedVault(new VaultText(ciphertext, () => text));
}

/** Text that needs no more escaping for HTML. */
export class Markup extends MarkedText {
  readonly typeName = 'Markup';
}

export type Container = Dict | Value[];

/** By a list's index as a `number`, by a dict's key, or by `slotOfKey`. A note counts only while its text is still there. */
const notes = hiddenField<Map<Value, MarkedText>>();
/** Most processes never make a note, and need not look for one. */
let anyNotes = false;
const notesOf = (container: object): Map<Value, MarkedText> | undefined => (anyNotes ? notes.get(container) : undefined);

/** Where a mark on a dict's key itself is noted. */
export const slotOfKey = (key: string): string => `\0${key}`;

export const hasMarks = (value: Value): boolean => typeof value === 'object' && value !== null && notesOf(value) !== undefined;

export const unmarked = (value: Value): Value => (typeof value === 'object' && value instanceof MarkedText ? value.text : value);

/** `value`, which is in that slot of the container, with its mark. */
export function withMark(container: object, slot: Value, value: Value): Value {
  const mark = typeof value === 'string' ? notesOf(container)?.get(slot) : undefined;
  return mark?.text === value ? mark : value;
}

/** Notes the mark of a value that is going into a slot, and gives what to store there. */
export function noted(container: object, slot: Value, value: Value): Value {
  if (typeof value === 'string') notesOf(container)?.delete(slot);
  if (typeof value !== 'object' || !(value instanceof MarkedText)) return value;
  anyNotes = true;
  notes.set(container, (notesOf(container) ?? new Map<Value, MarkedText>()).set(slot, value));
  return value.text;
}

/** Sets an entry whose key and value may be marked. */
export function putEntry(dict: Dict, key: Value, value: Value): Dict {
  const name = key instanceof MarkedText ? noted(dict, slotOfKey(key.text), key) : key;
  return dict.set(name, noted(dict, name, value));
}

/** For a copy that has its entries in the same slots, or a list that has them `offset` further on. */
export function copyMarks<T extends Container>(from: Container, to: T, offset = 0): T {
  const marks = notesOf(from);
  if (marks) for (const [slot, mark] of marks) noted(to, offset === 0 ? slot : Number(slot) + offset, mark);
  return to;
}

/** Makes a new list, whose items may be marked, fit to be passed on. */
export function packed<T extends Value[]>(items: T): T {
  for (let index = 0; index < items.length; index++)
    if (typeof items[index] === 'object' && items[index] instanceof MarkedText) items[index] = noted(items, index, items[index]!);
  return items;
}

/** A list's items with their marks. It is a copy, except of a tuple that has none. */
export function markedItems(list: Value[]): Value[] {
  if (list instanceof Tuple && !hasMarks(list)) return list;
  const items = list.map((item, index) => withMark(list, index, item));
  return list instanceof Tuple ? tuple(items) : items;
}

/** A dict's keys and values with their marks. */
export function markedEntries(dict: Dict): [Value, Value][] {
  const entries = [...dict];
  if (!hasMarks(dict)) return entries;
  return entries.map(([key, item]) => [typeof key === 'string' ? withMark(dict, slotOfKey(key), key) : key, withMark(dict, key, item)]);
}

export const resealed = (value: Value): Value => (value instanceof OpenedVault ? value.source : unmarked(value));

/** Variables in the form in which a scope keeps them: what came from a vault is a `!vault` value again. */
export function asStored(variables: Dict): Dict {
  return hasMarks(variables)
    ? new Map(Array.from(variables, ([name, value]) => [name, resealed(withMark(variables, name, value))]))
    : variables;
}
