import { CST, isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import { type Diagnostic, messageOf, type Origin, TsibleError } from '../errors/errors.ts';
import { keyIn } from '../values/compare.ts';
import { locate, type Locator, originOf } from '../values/origins.ts';
import { repr } from '../values/text.ts';
import { authored, type Dict, isDict, TemplateText, tuple, type Value, VaultText } from '../values/value.ts';
import { implicitType, readScalar } from './scalars.ts';
import type { Source } from './source.ts';

export interface YamlOptions {
  readonly file?: string;
  /** Whether strings may be templates. Only for what the user wrote. */
  readonly authored?: boolean;
  readonly decrypt?: (ciphertext: string, origin?: Origin) => string;
  readonly warn?: (diagnostic: Diagnostic) => void;
  /** `warn` (the default), `error` or `ignore`. */
  readonly duplicateKeys?: string;
}

const STANDARD = 'tag:yaml.org,2002:';
/** How many values all aliases together may stand for. A long string counts once for every 64 characters. */
const MAX_ALIASED = 1_000_000;

export function inlineVault(ciphertext: string, origin: Origin | undefined, decrypt: YamlOptions['decrypt']): VaultText {
  let plain: string | undefined;
  const open = () => {
    if (!decrypt) throw new TsibleError('Attempting to decrypt but no vault secrets found.', { origin });
    return (plain ??= decrypt(ciphertext, origin));
  };
  return new VaultText(ciphertext, open, origin);
}

function isMergeKey(node: ParsedNode): boolean {
  return isScalar(node) && node.source === '<<' && node.type === 'PLAIN';
}

/** `places` holds each key in turn with its own offset and its value's, since a dict of offsets would double the size of the data. */
function dictLocator(source: Source, start: number, places: readonly Value[], merged: readonly Dict[]): Locator {
  let positions: Map<Value, number> | undefined;
  return (key, part) => {
    if (key === undefined) return source.origin(start);
    if (!positions) {
      positions = new Map();
      for (let at = 0; at < places.length; at += 3) positions.set(places[at]!, at);
    }
    const at = positions.get(key);
    if (at !== undefined) return source.origin(places[at + (part === 'key' ? 1 : 2)] as number);
    return originOf(
      merged.findLast((other) => other.has(key)),
      key,
      part,
    );
  };
}

/** Turns the syntax tree of one document into values. */
export class Constructor {
  readonly #source: Source;
  readonly #options: YamlOptions;
  readonly #anchors = new Map<string, { value: Value; size: number }>();
  #size = 0;
  #aliased = 0;

  constructor(source: Source, options: YamlOptions) {
    this.#source = source;
    this.#options = options;
  }

  value(node: ParsedNode | null, trusted: boolean): Value {
    if (node === null) return null;
    if (isAlias(node)) return this.#alias(node.source, node.range[0]);
    const before = this.#size++;
    const safe = trusted && node.tag !== '!unsafe';
    const value = isScalar(node) ? this.#scalar(node, safe) : this.#collection(node, safe);
    if (node.anchor) this.#anchors.set(node.anchor, { value, size: this.#size - before });
    return value;
  }

  #alias(name: string, offset: number): Value {
    const anchor = this.#anchors.get(name);
    if (!anchor) throw this.#source.error(`Found undefined alias '${name}'.`, offset, 'An alias must come after the whole anchored value.');
    this.#size += anchor.size;
    this.#aliased += anchor.size;
    if (this.#aliased > MAX_ALIASED) throw this.#source.error(`The aliases expand to more than ${MAX_ALIASED} values.`, offset);
    return anchor.value;
  }

  #text(node: Scalar.Parsed): string {
    const { text } = this.#source;
    const [start, end] = node.range;
    if (node.type === 'QUOTE_DOUBLE' && /\\\n *\n/.test(text.slice(start, end))) {
      // The library folds blank lines after an escaped line break, where each of them is a newline.
      const source = text
        .slice(start, end)
        .replace(/\\(?:\n((?: *\n)+) *|.)/g, (escape, blanks?: string) => (blanks === undefined ? escape : blanks.replace(/ *\n/g, '\\n')));
      return CST.resolveAsScalar({ type: 'double-quoted-scalar', offset: start, indent: 0, source }).value;
    }
    if (end < text.length || !node.type?.startsWith('BLOCK') || text.endsWith('\n')) return node.source;
    // The library gives the last line of a block a newline even where the file has none.
    const endsInContent = !text.slice(text.lastIndexOf('\n')).match(/^\n *$/) || /\n +\n$/.test(node.source);
    return endsInContent ? node.source.replace(/\n$/, '') : node.source;
  }

  #scalar(node: Scalar.Parsed, trusted: boolean): Value {
    const text = this.#text(node);
    const [offset] = node.range;
    const { tag } = node;
    this.#size += text.length >> 6;
    if (tag === '!vault' || tag === '!vault-encrypted') return inlineVault(text, this.#source.origin(offset), this.#options.decrypt);
    const implicit = tag === undefined ? node.type === 'PLAIN' : tag === '!unsafe' || tag === '!';
    const type = implicit ? implicitType(text) : (tag?.replace(STANDARD, '') ?? 'str');
    if (type === 'str' || type === 'python/unicode') {
      return trusted && text.includes('{') ? authored(text, this.#source.origin(offset)) : text;
    }
    try {
      return readScalar(type, text);
    } catch (error) {
      throw this.#source.error(messageOf(error), offset);
    }
  }

  #collection(node: YAMLMap.Parsed | YAMLSeq.Parsed, trusted: boolean): Value {
    const value = isSeq(node) ? this.#list(node, trusted) : this.#dict(node, trusted);
    const type = node.tag?.replace(STANDARD, '');
    if (type === undefined || ['!unsafe', 'map', 'seq', 'python/dict'].includes(type)) return value;
    if (isDict(value) && type === 'set') return [...value.keys()];
    if (Array.isArray(value) && (type === 'omap' || type === 'pairs') && value.every(isDict)) {
      return value.flatMap((entry) => Array.from(entry, tuple));
    }
    const problem =
      type === '!vault' ? "The '!vault' tag requires a string value." : `Could not determine a constructor for the tag '${type}'.`;
    throw this.#source.error(problem, node.range[0]);
  }

  #list(node: YAMLSeq.Parsed, trusted: boolean): Value[] {
    const items = node.items.map((item) => this.value(item, trusted));
    if (this.#options.file === undefined) return items;
    const source = this.#source;
    const [start] = node.range;
    const offsets = node.items.map((item) => item.range[0]);
    return locate(items, (index) => source.origin((index === undefined ? undefined : offsets[Number(index)]) ?? start));
  }

  #dict(node: YAMLMap.Parsed, trusted: boolean): Dict {
    const own: Dict = new Map();
    const merged: Dict[] = [];
    const places: Value[] = [];
    for (const pair of node.items) {
      const [keyOffset] = pair.key.range;
      if (isMergeKey(pair.key)) {
        merged.push(...this.#mergeSources(this.value(pair.value, trusted), keyOffset));
        continue;
      }
      const key = keyIn(own, this.#key(pair.key));
      if (own.has(key)) this.#duplicate(key, keyOffset);
      own.set(key, this.value(pair.value, trusted));
      places.push(key, keyOffset, pair.value?.range[0] ?? keyOffset);
    }
    const entries = merged.length === 0 ? own : new Map([...merged, own].flatMap((part) => [...part]));
    return this.#options.file === undefined ? entries : locate(entries, dictLocator(this.#source, node.range[0], places, merged));
  }

  /** Weakest first: of several merged mappings, the first one wins. */
  #mergeSources(value: Value, offset: number): Dict[] {
    const sources = Array.isArray(value) ? value.toReversed() : [value];
    if (sources.every(isDict)) return sources;
    throw this.#source.error("A merge key ('<<') needs a mapping or a list of mappings.", offset);
  }

  #key(node: ParsedNode): Value {
    if (isScalar(node) && node.source === '=' && !node.tag) return '=';
    const key = isMap(node) || isSeq(node) ? [] : this.value(node, false);
    if (Array.isArray(key) || isDict(key)) throw this.#source.syntaxError('A list or mapping cannot be a key.', node.range[0]);
    return key instanceof TemplateText ? key.source : key;
  }

  #duplicate(key: Value, offset: number): void {
    const message = `Found duplicate mapping key ${repr(key)}.`;
    const { duplicateKeys = 'warn', warn } = this.#options;
    if (duplicateKeys === 'error') throw this.#source.error(message, offset);
    if (duplicateKeys === 'warn') warn?.({ message, origin: this.#source.origin(offset), help: 'Using last defined value only.' });
  }
}
