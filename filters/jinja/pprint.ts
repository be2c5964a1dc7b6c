import { characterCount, defineFilter, isDict, repr, sorted, splitLines, Tuple, typeName, type Value } from 'tsible/sdk';

const WIDTH = 80;

function withSortedKeys(value: Value): Value {
  if (Array.isArray(value) && !(value instanceof Tuple)) return value.map(withSortedKeys);
  if (!isDict(value)) return value;
  return new Map(sorted([...value], ([key]) => [typeName(key), key]).map(([key, item]) => [key, withSortedKeys(item)]));
}

/** Long text becomes adjacent literals, cut after spaces. `after` is the room needed by what follows it. */
function prettyText(text: string, column: number, after: number): string[] {
  const lines = splitLines(text, true);
  return lines.flatMap((line, lineIndex) => {
    const pieces = [''];
    const words = line.match(/\S+\s*|\s+/g) ?? [];
    words.forEach((word, index) => {
      const room = WIDTH - column - (lineIndex === lines.length - 1 && index === words.length - 1 ? after : 0);
      if (pieces.at(-1) !== '' && characterCount(repr(pieces.at(-1) + word)) > room) pieces.push(word);
      else pieces[pieces.length - 1] += word;
    });
    return pieces.map(repr);
  });
}

function pretty(value: Value, column: number, after: number): string {
  const flat = repr(value);
  if (characterCount(flat) <= WIDTH - column - after) return flat;
  const stacked = (parts: string[], at: number, comma = ','): string => parts.join(`${comma}\n${' '.repeat(at)}`);
  if (typeof value === 'string') {
    const pieces = column === 0 ? prettyText(value, 1, 1) : prettyText(value, column, after);
    return pieces.length < 2 ? flat : column === 0 ? `(${stacked(pieces, 1, '')})` : stacked(pieces, column, '');
  }
  if (!isDict(value) && !Array.isArray(value)) return flat;
  const entries = isDict(value)
    ? Array.from(value, ([key, item]) => [`${repr(key)}: `, item] as const)
    : value.map((item) => ['', item] as const);
  const parts = entries.map(
    ([label, item], index) => label + pretty(item, column + 1 + label.length, index === entries.length - 1 ? after + 1 : 1),
  );
  return flat.charAt(0) + stacked(parts, column + 1) + flat.slice(-1);
}

export const pprint = defineFilter({
  name: 'pprint',
  summary: 'Write a value as Python would, for debugging.',
  exact: true,
  // In 2.20, Python's printer does not recognise Ansible's lists and dicts, and leaves them unsorted on one line.
  apply: (input, _, { dialect }) =>
    dialect === 'classic' || typeof input === 'string' ? pretty(withSortedKeys(input), 0, 0) : repr(input),
});
