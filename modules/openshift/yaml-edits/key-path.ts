import { type Dict, fail, isDict, repr, type Value } from 'tsible/sdk';

/** A key of a map, or an index of a list. */
export type Step = string | number;

/** `spec.ports[0].name` is `spec`, `ports`, 0, `name`. The empty key is the whole document. */
export function parseKey(key: string, separator: string): Step[] {
  if (separator === '') fail('The separator cannot be empty.');
  return key
    .split(separator)
    .flatMap((part) =>
      part.split(/\[(-?\d+)\]/).flatMap((piece, i): Step[] => (i % 2 === 1 ? [Number(piece)] : piece === '' ? [] : [piece])),
    );
}

function child(parent: Value | undefined, step: Step): Value | undefined {
  if (typeof step === 'number') return Array.isArray(parent) ? parent.at(step) : undefined;
  return isDict(parent) ? parent.get(step) : undefined;
}

export function valueAt(document: Value, path: readonly Step[]): Value | undefined {
  return path.reduce<Value | undefined>(child, document);
}

/** A copy of the document with the value at the path, making the maps on the way. */
export function withValueAt(document: Value | undefined, [step, ...rest]: readonly Step[], value: Value): Value {
  if (step === undefined) return value;
  if (typeof step === 'number') {
    if (!Array.isArray(document) || document.at(step) === undefined)
      fail(`There is no list with an element [${step}] on the way to the key.`);
    return document.with(step, withValueAt(document.at(step), rest, value));
  }
  const isEmpty = !document || (Array.isArray(document) && document.length === 0);
  if (!isEmpty && !isDict(document)) fail(`The key ${repr(step)} cannot be set, because what should hold it is not a map.`);
  const copy: Dict = new Map(isDict(document) ? document : []);
  return copy.set(step, withValueAt(copy.get(step), rest, value));
}

/** A copy of the document without what is at the path. */
export function withoutValueAt(document: Value, path: readonly Step[]): Value {
  const [parentPath, step] = [path.slice(0, -1), path.at(-1)];
  if (step === undefined) return Array.isArray(document) ? [] : new Map();
  const parent = valueAt(document, parentPath);
  if (child(parent, step) === undefined) return document;
  const rest = isDict(parent) ? new Map([...parent].filter(([key]) => key !== step)) : (parent as Value[]).toSpliced(step as number, 1);
  return withValueAt(document, parentPath, rest);
}
