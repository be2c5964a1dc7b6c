import { TsibleError } from '../errors/errors.ts';
import { equals, keyIn } from './compare.ts';
import { parseFloatText, parseInteger } from './convert.ts';
import { decodeEscapes } from './strings.ts';
import { type Dict, tuple, type Value } from './value.ts';

const GAP = /(?:[ \t\f\r\n]|\\\n|#[^\n]*)*/y;
const tripleQuoted = (quote: string): string => String.raw`${quote}{3}((?:\\[^]|[^\\])*?)${quote}{3}`;
const quoted = (quote: string): string => String.raw`${quote}([^\\${quote}\n]*(?:\\[^][^\\${quote}\n]*)*)${quote}`;
const STRING = new RegExp(`(u|r?b?|br)(?:${tripleQuoted("'")}|${tripleQuoted('"')}|${quoted("'")}|${quoted('"')})`, 'iy');
const NUMBER = /([+-]?)[ \t]*(0[xob]\w+|(?:\d[\d_]*(?:\.[\d_]*)?|\.\d[\d_]*)(?:e[+-]?\d+)?)/iy;
const CONSTANT = /(?:True|False|None)\b/y;
const JSON_CONSTANT = /(?:true|false|null)\b/y;
/** Python's parser gives up at the same depth. */
const MAX_DEPTH = 200;

class NotLiteral extends TsibleError {}

class LiteralReader {
  private readonly text: string;
  private readonly jsonWords: boolean;
  private index = 0;
  private depth = 0;

  constructor(text: string, jsonWords: boolean) {
    this.text = text;
    this.jsonWords = jsonWords;
  }

  whole(): Value {
    const value = this.tupleOrValue('');
    if (this.index < this.text.length) throw new NotLiteral('');
    return value;
  }

  private skipGap(): void {
    GAP.lastIndex = this.index;
    GAP.test(this.text);
    this.index = GAP.lastIndex;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    this.skipGap();
    pattern.lastIndex = this.index;
    const match = pattern.exec(this.text);
    if (match) this.index = pattern.lastIndex;
    return match;
  }

  /** The empty mark is the end of the text. */
  private skip(mark: string): boolean {
    this.skipGap();
    if (this.text.charAt(this.index) !== mark) return false;
    this.index += mark.length;
    return true;
  }

  /** Reads elements up to `close`, and says whether there was a comma. */
  private elements(close: string, read: () => void): boolean {
    if (++this.depth > MAX_DEPTH) throw new NotLiteral('');
    let commas = false;
    while (!this.skip(close)) {
      read();
      if (this.skip(close)) break;
      if (!this.skip(',')) throw new NotLiteral('');
      commas = true;
    }
    this.depth--;
    return commas;
  }

  private tupleOrValue(close: string): Value {
    const items: Value[] = [];
    const commas = this.elements(close, () => items.push(this.value()));
    if (items.length === 0 && close === '') throw new NotLiteral('');
    return items.length === 1 && !commas ? items[0]! : tuple(items);
  }

  /** A set is read as a list, which is what Ansible makes of one. */
  private dictOrSet(): Value {
    const entries: Dict = new Map();
    const members: Value[] = [];
    this.elements('}', () => {
      const key = keyIn(entries, this.value());
      if (this.skip(':')) entries.set(key, this.value());
      else if (!members.some((member) => equals(member, key))) members.push(key);
    });
    if (members.length > 0 && entries.size > 0) throw new NotLiteral('');
    return members.length > 0 ? members : entries;
  }

  private strings(): Value | undefined {
    let text: string | undefined;
    let bytes = false;
    for (let match = this.take(STRING); match; match = this.take(STRING)) {
      const body = match[2] ?? match[3] ?? match[4] ?? match[5]!;
      text = (text ?? '') + (/r/i.test(match[1]!) ? body : decodeEscapes(body));
      bytes = /b/i.test(match[1]!);
    }
    return bytes ? Buffer.from(text ?? '', 'latin1') : text;
  }

  private number(): Value | undefined {
    const [, sign, digits] = this.take(NUMBER) ?? [];
    if (digits === undefined) return undefined;
    const number = /^[\d_]+$|^0[xob]/i.test(digits) ? parseInteger(sign + digits, 0) : parseFloatText(sign + digits);
    if (number === undefined) throw new NotLiteral('');
    return number;
  }

  private value(): Value {
    if (this.skip('(')) return this.tupleOrValue(')');
    if (this.skip('{')) return this.dictOrSet();
    if (this.skip('[')) {
      const items: Value[] = [];
      this.elements(']', () => items.push(this.value()));
      return items;
    }
    const scalar = this.strings() ?? this.number();
    if (scalar !== undefined) return scalar;
    const word = (this.take(CONSTANT) ?? (this.jsonWords ? this.take(JSON_CONSTANT) : null))?.[0].toLowerCase();
    if (word === undefined) throw new NotLiteral('');
    return word.startsWith('n') ? null : word === 'true';
  }
}

/** Python's `ast.literal_eval`; nothing if the text is not a literal. `jsonWords` also allows `true`, `false` and `null`. */
export function parseLiteral(text: string, jsonWords = false): Value | undefined {
  try {
    return new LiteralReader(text, jsonWords).whole();
  } catch (error) {
    if (error instanceof TsibleError) return undefined;
    throw error;
  }
}
