import { type Origin, TsibleError } from '../errors/errors.ts';

/** Python's data: `bigint` is int, `number` is float, `Uint8Array` is bytes, `Map` is dict. */
export type Value = null | boolean | bigint | number | string | Uint8Array | Value[] | Dict | Opaque;
export type Dict = Map<Value, Value>;

export function isDict(value: unknown): value is Dict {
  return value instanceof Map;
}

/** A dict with text keys, from an object literal. */
export function dict(entries: Readonly<Record<string, Value | undefined>> = {}): Dict {
  const made: Dict = new Map();
  for (const key in entries) if (entries[key] !== undefined) made.set(key, entries[key]);
  return made;
}

/** A list that prints in round brackets. What is derived from one is a list. */
export class Tuple extends Array<Value> {
  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }
}

export function tuple(items: Iterable<Value>): Tuple {
  // `Tuple.from` takes several times as long.
  const made = new Tuple();
  for (const item of items) made[made.length] = item;
  return made;
}

/** Any other Python object: a date, a macro, a loop. Templates see only what these methods give. */
export abstract class Opaque {
  abstract readonly typeName: string;
  abstract repr(): string;

  str(): string {
    return this.repr();
  }

  truthy(): boolean {
    return true;
  }

  equals(other: Value): boolean {
    return this === other;
  }

  attribute?(name: string): Value | undefined;
  items?(): Value[];
  call?(positional: Value[], keywords: Dict | undefined): Value;
  /** Negative, zero or positive; nothing if the two have no order. */
  compare?(other: Value): number | undefined;
  /** `this OP other`, or `other OP this` when reflected; nothing if it does not apply. */
  operate?(operator: string, other: Value, reflected: boolean): Value | undefined;
  /** What stands for it in JSON and in plain JavaScript. */
  data?(): Value;
}

/** A value that a loader left for later. Only a `Templar` turns one into data. */
export abstract class Deferred extends Opaque {
  readonly typeName = 'str';
  readonly origin: Origin | undefined;

  constructor(origin: Origin | undefined) {
    super();
    this.origin = origin;
  }
}

/** Jinja that an author wrote. No other text is ever evaluated. */
export class TemplateText extends Deferred {
  readonly source: string;

  constructor(source: string, origin?: Origin) {
    super(origin);
    this.source = source;
  }

  override repr(): string {
    return JSON.stringify(this.source);
  }

  override str(): string {
    return this.source;
  }

  override data(): Value {
    return this.source;
  }

  override equals(other: Value): boolean {
    return other instanceof TemplateText && other.source === this.source;
  }
}

/** An inline `!vault` value. It is opened when first read, so a run that never reads it needs no password. */
export class VaultText extends Deferred {
  readonly ciphertext: string;
  readonly open: () => string;

  constructor(ciphertext: string, open: () => string, origin?: Origin) {
    super(origin);
    this.ciphertext = ciphertext;
    this.open = open;
  }

  override repr(): string {
    return JSON.stringify(this.ciphertext);
  }

  override data(): Value {
    return dict({ __ansible_vault: this.ciphertext });
  }
}

const TEMPLATE_START = /\{[{%#]|^#jinja2:/;

/** For loaders alone: text from a playbook, variables file, inventory or `-e`. */
export function authored(text: string, origin?: Origin): string | TemplateText {
  return TEMPLATE_START.test(text) ? new TemplateText(text, origin) : text;
}

/** Thrown when an undefined value is used. */
export class UndefinedError extends TsibleError {
  readonly value: Undefined;

  constructor(value: Undefined) {
    super(value.describe(), { origin: value.origin });
    this.value = value;
  }
}

/** A place that takes work to find, and is seldom needed, may be a function. */
export type Place = Origin | undefined | (() => Origin | undefined);

/** A name or attribute that is not there. It can be passed around and tested, and any other use fails. */
export class Undefined extends Opaque {
  readonly typeName = 'UndefinedMarker';
  /** Called only if the message is needed, since finding the nearest name is slow. */
  readonly describe: () => string;
  private place: Place;

  constructor(describe: () => string, place?: Place) {
    super();
    this.describe = describe;
    this.place = place;
  }

  get origin(): Origin | undefined {
    return typeof this.place === 'function' ? (this.place = this.place()) : this.place;
  }

  set origin(origin: Origin | undefined) {
    this.place = origin;
  }

  fail(): never {
    throw new UndefinedError(this);
  }

  override repr(): string {
    return this.fail();
  }

  override truthy(): boolean {
    return this.fail();
  }

  override equals(): boolean {
    return this.fail();
  }
}

class Omit extends Opaque {
  readonly typeName = '_OmitType';

  override repr(): string {
    return '<<Omit>>';
  }
}

/** The `omit` variable. A finished list or dict drops the entries that hold it. */
export const OMIT: Opaque = new Omit();
