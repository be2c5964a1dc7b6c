// Values as JSON, with nothing lost. docs/resume.md describes the format, which later releases must go on reading.
import { DateTime } from '../values/dates.ts';
import { markedEntries, markedItems, openedVault, OpenedVault, packed, putEntry } from '../values/marks.ts';
import { NamedTuple } from '../values/named-tuple.ts';
import { TimeDelta } from '../values/time-delta.ts';
import { type Dict, OMIT, Opaque, TemplateText, Tuple, tuple, Undefined, type Value, VaultText } from '../values/value.ts';

export type Encoded =
  | null
  | boolean
  | number
  | string
  | Encoded[]
  | { dict: Encoded[] }
  | { tuple: Encoded[]; fields?: readonly string[] }
  | { same: number }
  | { int: string }
  | { float: string }
  | { bytes: string }
  | { template: string }
  | { vault: string; text?: string }
  | { date: number[]; offset?: number }
  | { microseconds: string }
  | { omit: true };

const DATE_FIELDS = ['year', 'month', 'day', 'hour', 'minute', 'second', 'microsecond'];

/** Encodes the values of one record. A list or dict that it has met before becomes a reference. */
export class Encoder {
  readonly #seen = new Map<Dict | Value[], number>();

  readonly encode = (value: Value): Encoded => {
    if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : { int: String(value) };
    if (typeof value === 'number') return { float: Object.is(value, -0) ? '-0' : String(value) };
    if (value === null || typeof value !== 'object') return value;
    if (value instanceof Uint8Array) return { bytes: Buffer.from(value).toString('base64') };
    if (value instanceof Opaque) return this.#object(value);
    const same = this.#seen.get(value);
    if (same !== undefined) return { same };
    const items = Array.isArray(value)
      ? markedItems(value).map(this.encode)
      : markedEntries(value).flatMap((pair) => pair.map(this.encode));
    this.#seen.set(value, this.#seen.size);
    if (value instanceof Tuple) return { tuple: items, fields: value instanceof NamedTuple ? value.fields : undefined };
    return value instanceof Map ? { dict: items } : items;
  };

  #object(value: Opaque): Encoded {
    if (value === OMIT) return { omit: true };
    if (value instanceof TemplateText) return { template: value.source };
    if (value instanceof VaultText) return { vault: value.ciphertext };
    if (value instanceof OpenedVault) return { vault: value.source.ciphertext, text: value.text };
    if (value instanceof TimeDelta) return { microseconds: String(value.microseconds) };
    if (value instanceof DateTime) {
      return {
        date: DATE_FIELDS.slice(0, value.typeName === 'date' ? 3 : undefined).map((name) => Number(value.attribute(name))),
        offset: value.offset,
      };
    }
    if (value instanceof Undefined) return null;
    return value.data ? this.encode(value.data()) : value.str();
  }
}

/** Takes a record's values in the order in which they were encoded. */
export class Decoder {
  readonly #seen: Value[] = [];
  readonly #vaulted: (ciphertext: string) => Value;

  constructor(vaulted: (ciphertext: string) => Value) {
    this.#vaulted = vaulted;
  }

  readonly decode = (json: Encoded): Value => {
    if (typeof json === 'number') return BigInt(json);
    if (json === null || typeof json !== 'object') return json;
    if (Array.isArray(json)) return this.#keep(packed(json.map(this.decode)));
    if ('dict' in json) {
      const items = json.dict.map(this.decode);
      const entries: Dict = new Map();
      for (let index = 0; index < items.length; index += 2) putEntry(entries, items[index] ?? null, items[index + 1] ?? null);
      return this.#keep(entries);
    }
    if ('tuple' in json) {
      const items = json.tuple.map(this.decode);
      return this.#keep(packed(json.fields ? Object.assign(NamedTuple.from(items), { fields: json.fields }) : tuple(items)));
    }
    if ('same' in json) return this.#seen[json.same] ?? null;
    if ('int' in json) return BigInt(json.int);
    if ('float' in json) return Number(json.float);
    if ('bytes' in json) return Buffer.from(json.bytes, 'base64');
    if ('template' in json) return new TemplateText(json.template);
    if ('vault' in json) return json.text === undefined ? this.#vaulted(json.vault) : openedVault(json.vault, json.text);
    if ('date' in json) return DateTime.of(json.date, json.offset);
    return 'microseconds' in json ? new TimeDelta(BigInt(json.microseconds)) : OMIT;
  };

  #keep(container: Value): Value {
    this.#seen.push(container);
    return container;
  }
}
