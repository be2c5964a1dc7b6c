import { TsibleError } from '../errors/errors.ts';
import { compare } from './compare.ts';
import { repr, typeName } from './text.ts';
import { type Dict, Opaque, Undefined, type Value } from './value.ts';

const MAX_DEPTH = 1000;
const SCALAR = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?|true|false|null|NaN|-?Infinity/y;
const WORDS = new Map<string, Value>([
  ['true', true],
  ['false', false],
  ['null', null],
  ['NaN', NaN],
  ['Infinity', Infinity],
  ['-Infinity', -Infinity],
]);

export class JsonError extends TsibleError {}

/** `JSON.parse` would round large integers, lose the point of `1.0` and move numeric keys to the front. */
class JsonReader {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  document(): Value {
    const value = this.#value(0);
    if (this.#peek() !== undefined) this.#fail('Extra data');
    return value;
  }

  #value(depth: number): Value {
    if (depth > MAX_DEPTH) this.#fail(`Nested more than ${MAX_DEPTH} levels deep`);
    const first = this.#peek();
    if (first === '"') return this.#string();
    if (first === '[') return this.#list(depth + 1);
    if (first === '{') return this.#dict(depth + 1);
    SCALAR.lastIndex = this.#at;
    const [word, fraction, exponent] = SCALAR.exec(this.#text) ?? this.#fail('Expecting value');
    this.#at += word.length;
    const known = WORDS.get(word);
    if (known !== undefined) return known;
    return fraction || exponent ? Number(word) : BigInt(word);
  }

  #list(depth: number): Value[] {
    const items: Value[] = [];
    this.#at++;
    if (this.#take(']')) return items;
    do items.push(this.#value(depth));
    while (this.#take(','));
    return this.#take(']') ? items : this.#fail("Expecting ',' delimiter");
  }

  #dict(depth: number): Dict {
    const entries: Dict = new Map();
    this.#at++;
    if (this.#take('}')) return entries;
    do {
      if (this.#peek() !== '"') this.#fail('Expecting property name enclosed in double quotes');
      const key = this.#string();
      if (!this.#take(':')) this.#fail("Expecting ':' delimiter");
      entries.set(key, this.#value(depth));
    } while (this.#take(','));
    return this.#take('}') ? entries : this.#fail("Expecting ',' delimiter");
  }

  #string(): string {
    const start = this.#at;
    let end = start + 1;
    for (let code; (code = this.#text.charCodeAt(end)) !== 0x22; end += code === 0x5c ? 2 : 1) {
      if (end >= this.#text.length) this.#fail('Unterminated string starting at');
    }
    try {
      const text = JSON.parse(this.#text.slice(start, end + 1)) as string;
      this.#at = end + 1;
      return text;
    } catch {
      return this.#fail('Invalid escape or control character in the string starting at');
    }
  }

  #peek(): string | undefined {
    let next = this.#text[this.#at];
    while (next === ' ' || next === '\n' || next === '\r' || next === '\t') next = this.#text[++this.#at];
    return next;
  }

  #take(mark: string): boolean {
    if (this.#peek() !== mark) return false;
    this.#at++;
    return true;
  }

  #fail(problem: string): never {
    const lines = this.#text.slice(0, this.#at).split('\n');
    throw new JsonError(`${problem}: line ${lines.length} column ${lines.at(-1)!.length + 1} (char ${this.#at})`);
  }
}

/** Python's `json.loads`. */
export function parseJson(text: string): Value {
  return new JsonReader(text).document();
}

export interface JsonFormat {
  readonly indent?: number | string;
  /** Ansible sorts keys as the text that they become; up to 2.18 it sorted them `by-value`. */
  readonly sortKeys?: boolean | 'by-value';
  readonly ensureAscii?: boolean;
  /** True by default. */
  readonly allowNan?: boolean;
  /** Between items, and after a key. */
  readonly separators?: readonly [string, string];
}

function formatScalar(value: null | boolean | bigint | number): string {
  return typeof value === 'number' && Number.isFinite(value) ? repr(value) : String(value);
}

function formatKey(key: Value): string {
  if (typeof key === 'string') return key;
  if (key === null || typeof key !== 'object') return formatScalar(key);
  const data = key instanceof Opaque ? key.data?.() : undefined;
  if (typeof data === 'string') return data;
  throw new JsonError(`keys must be str, int, float, bool or None, not ${typeName(key)}`);
}

function escapeUnit(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Python's `json.dumps`. */
export function formatJson(
  root: Value,
  { indent, sortKeys = false, ensureAscii = true, allowNan = true, separators }: JsonFormat = {},
): string {
  const step = typeof indent === 'number' ? ' '.repeat(Math.max(indent, 0)) : indent;
  const [comma, colon] = separators ?? [step === undefined ? ', ' : ',', ': '];
  const quote = (text: string) => (ensureAscii ? JSON.stringify(text).replace(/[\u007f-\uffff]/g, escapeUnit) : JSON.stringify(text));

  function write(value: Value, margin: string, depth: number): string {
    if (typeof value === 'string') return quote(value);
    if (!allowNan && typeof value === 'number' && !Number.isFinite(value)) throw new JsonError(`JSON cannot hold ${repr(value)}.`);
    if (value === null || typeof value !== 'object') return formatScalar(value);
    if (value instanceof Uint8Array) return quote(Buffer.from(value).toString());
    if (value instanceof Undefined) return value.fail();
    if (value instanceof Opaque) {
      const data = value.data ? value.data() : value.items?.();
      if (data === undefined) throw new JsonError(`Object of type ${value.typeName} is not JSON serializable`);
      return write(data, margin, depth);
    }
    if (depth > MAX_DEPTH) throw new JsonError('Circular reference detected');
    const inner = margin + (step ?? '');
    const enclose = (open: string, parts: string[], close: string) =>
      parts.length === 0 ? open + close : open + inner + parts.join(comma + inner) + margin + close;
    if (Array.isArray(value))
      return enclose(
        '[',
        Array.from(value, (item) => write(item, inner, depth + 1)),
        ']',
      );
    const entries = [...value];
    if (sortKeys) entries.sort(([a], [b]) => (sortKeys === true ? compare(formatKey(a), formatKey(b)) : compare(a, b)));
    return enclose(
      '{',
      entries.map(([key, item]) => quote(formatKey(key)) + colon + write(item, inner, depth + 1)),
      '}',
    );
  }

  return write(root, step === undefined ? '' : '\n', 0);
}
