import { TsibleError } from '../errors/errors.ts';
import { compare } from '../values/compare.ts';
import { DateTime } from '../values/dates.ts';
import { originOf } from '../values/origins.ts';
import { repr } from '../values/text.ts';
import { type Dict, isDict, Opaque, Undefined, type Value, VaultText } from '../values/value.ts';
import { implicitType } from './scalars.ts';
import { chooseStyle, isMultiline, type Layout, Page, type ScalarStyle, writeScalar } from './write-scalar.ts';

export interface YamlFormat {
  readonly indent?: number;
  readonly width?: number;
  /** Brackets everywhere, nowhere (the default), or with `null` around collections of scalars. */
  readonly defaultFlowStyle?: boolean | null;
  readonly defaultStyle?: ScalarStyle;
  /** True by default. */
  readonly sortKeys?: boolean;
  /** True by default. */
  readonly allowUnicode?: boolean;
  readonly explicitStart?: boolean;
  readonly explicitEnd?: boolean;
  /** Writes text of several lines as a `|` block where it can. */
  readonly literalBlocks?: boolean;
  /** Writes a list or dict that occurs twice as an alias, as Ansible did up to 2.18. */
  readonly anchors?: boolean;
}

interface ScalarNode {
  readonly text: string;
  readonly type: string;
  readonly style?: ScalarStyle;
}

const MAX_DEPTH = 500;
const MAX_SIMPLE_KEY = 128;

function formatFloat(value: number): string {
  if (!Number.isFinite(value)) return repr(value).replace(/[a-z]/, '.$&');
  return repr(value).replace(/^(-?\d+)e/, '$1.0e');
}

function represent(value: Value): ScalarNode | Value[] | Dict {
  if (typeof value === 'string') return { text: value, type: 'str' };
  if (typeof value === 'number') return { text: formatFloat(value), type: 'float' };
  if (typeof value === 'bigint') return { text: String(value), type: 'int' };
  if (typeof value === 'boolean' || value === null) return { text: String(value), type: value === null ? 'null' : 'bool' };
  if (value instanceof Uint8Array) {
    return {
      text: Buffer.from(value)
        .toString('base64')
        .replace(/.{1,76}/g, '$&\n'),
      type: 'binary',
      style: '|',
    };
  }
  if (!(value instanceof Opaque)) return value;
  if (value instanceof DateTime) return { text: value.str(), type: 'timestamp' };
  if (value instanceof VaultText) return { text: value.ciphertext, type: '!vault', style: '|' };
  if (value instanceof Undefined) return value.fail();
  const data = value.data ? value.data() : value.items?.();
  if (data === undefined) throw new TsibleError(`An object of type ${value.typeName} cannot be written as YAML.`);
  return represent(data);
}

function isScalar(node: ScalarNode | Value[] | Dict): node is ScalarNode {
  return !Array.isArray(node) && !isDict(node);
}

/** Names for the collections that occur again. Loaded ones do not count: Ansible copied a variable each time that it was read. */
function nameRepeats(value: Value, seen = new Set<Value>(), names = new Map<Value, string>()): Map<Value, string> {
  if ((!Array.isArray(value) && !isDict(value)) || originOf(value) || names.has(value)) return names;
  if (seen.has(value)) return names.set(value, `id${String(names.size + 1).padStart(3, '0')}`);
  seen.add(value);
  for (const item of value.values()) nameRepeats(item, seen, names);
  return names;
}

interface Place {
  /** The column of the enclosing collection; negative at the top. */
  readonly margin: number;
  readonly inFlow: boolean;
  readonly depth: number;
  readonly role?: 'key' | 'value';
}

/** The `yaml` package lays out, folds and quotes in its own way, and a changed byte is a changed file. */
class Writer {
  readonly page = new Page();
  readonly #format: YamlFormat;
  readonly #layout: Layout;
  readonly #anchors: Map<Value, string>;
  readonly #written = new Set<string>();

  constructor(format: YamlFormat, anchors: Map<Value, string>) {
    const { indent: wantedIndent = 2, width = 80, allowUnicode = true } = format;
    const indent = wantedIndent > 1 && wantedIndent < 10 ? wantedIndent : 2;
    this.#format = format;
    this.#anchors = anchors;
    this.#layout = { indent, width: width < 0 ? Infinity : width > indent * 2 ? width : 80, allowUnicode };
  }

  write(value: Value, place: Place): void {
    if (place.depth > MAX_DEPTH) throw new TsibleError(`Data nested more than ${MAX_DEPTH} levels deep cannot be written as YAML.`);
    const node = represent(value);
    const deeper = Math.max(place.margin, 0) + this.#layout.indent;
    if (isScalar(node)) return this.#scalar(node, deeper, place);
    const anchor = this.#anchors.get(node);
    if (anchor) {
      if (this.#written.has(anchor)) return this.page.word(`*${anchor}`);
      this.#written.add(anchor);
      this.page.word(`&${anchor}`);
    }
    const children = isDict(node) ? [...node].flat() : node;
    const { defaultFlowStyle = false, defaultStyle } = this.#format;
    const isPlain = (child: ReturnType<typeof represent>) => isScalar(child) && !child.style && !defaultStyle;
    const inFlow = place.inFlow || children.length === 0 || (defaultFlowStyle ?? children.every((child) => isPlain(represent(child))));
    const depth = place.depth + 1;
    if (inFlow) return this.#flowCollection(node, { margin: deeper, inFlow, depth });
    const besideKey = Array.isArray(node) && place.role === 'value' && !this.page.inMargin;
    const inner = { margin: place.margin < 0 ? 0 : besideKey ? place.margin : deeper, inFlow, depth };
    for (const entry of this.#entries(node)) {
      this.page.moveTo(inner.margin);
      if (entry.length === 2) this.#pair(entry, inner);
      else this.#marked('-', entry[0], inner);
    }
  }

  #entries(node: Value[] | Dict): ([Value] | [Value, Value])[] {
    if (Array.isArray(node)) return Array.from(node, (item) => [item]);
    if (this.#format.sortKeys === false) return [...node];
    try {
      return [...node].sort(([a], [b]) => compare(a, b));
    } catch (error) {
      // Keys of mixed types keep their order.
      if (error instanceof TsibleError) return [...node];
      throw error;
    }
  }

  #flowCollection(node: Value[] | Dict, inner: Place): void {
    const { page } = this;
    page.word(isDict(node) ? '{' : '[');
    page.afterSpace = true;
    this.#entries(node).forEach((entry, index) => {
      if (index > 0) page.put(',');
      if (page.column > this.#layout.width) page.moveTo(inner.margin);
      if (entry.length === 2) this.#pair(entry, inner);
      else this.write(entry[0], inner);
    });
    page.put(isDict(node) ? '}' : ']');
  }

  #marked(mark: string, value: Value, inner: Place): void {
    this.page.word(mark);
    this.page.inMargin = !inner.inFlow;
    this.write(value, inner);
  }

  #pair([key, value]: [Value, Value], inner: Place): void {
    const node = represent(key);
    if (isScalar(node) && !isMultiline(node.text) && Buffer.byteLength(node.text) <= MAX_SIMPLE_KEY) {
      this.write(key, { ...inner, role: 'key' });
      this.page.put(':');
      return this.write(value, { ...inner, role: 'value' });
    }
    this.#marked('?', key, inner);
    if (!inner.inFlow || this.page.column > this.#layout.width) this.page.moveTo(inner.margin);
    this.#marked(':', value, inner);
  }

  #scalar({ text, type, style: own }: ScalarNode, margin: number, { inFlow, role }: Place): void {
    const { defaultStyle = '', literalBlocks } = this.#format;
    const readsBack = implicitType(text) === type;
    const wanted = own ?? (literalBlocks && text.includes('\n') ? '|' : defaultStyle || (readsBack ? '' : "'"));
    const style = chooseStyle(text, wanted, { inFlow, isKey: role === 'key' }, this.#layout);
    if (type !== 'str' && style !== '') this.page.word(readsBack ? '!' : type.startsWith('!') ? type : `!!${type}`);
    writeScalar(this.page, text, style, margin, role === 'key', this.#layout);
  }
}

/** The bytes that Ansible's YAML dumper gives. */
export function formatYaml(value: Value, format: YamlFormat = {}): string {
  const writer = new Writer(format, format.anchors ? nameRepeats(value) : new Map());
  const { page } = writer;
  if (format.explicitStart) page.put('---');
  writer.write(value, { margin: -1, inFlow: false, depth: 0 });
  page.moveTo(0);
  return format.explicitEnd || page.openEnded ? `${page.text}...\n` : page.text;
}
