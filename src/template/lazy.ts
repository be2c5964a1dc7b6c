import { hiddenField } from '../values/hidden-field.ts';
import { firstMarker } from '../values/markers.ts';
import { type Container, copyMarks, noted, withMark } from '../values/marks.ts';
import { type Dict, Tuple, type Undefined, type Value } from '../values/value.ts';
import { VirtualDict } from '../values/virtual-dict.ts';

type Reader = (value: Value) => Value;

/** A dict whose entries go through `read` when first wanted. Changing it leaves the source alone. */
export class LazyDict extends VirtualDict {
  readonly known: Dict = new Map();
  readonly isScope: boolean;
  private readonly source: Dict;
  private readonly read: Reader;
  /** Only once it has been changed. */
  private ownKeys: Set<Value> | undefined;

  constructor(source: Dict, read: Reader) {
    super();
    this.source = source;
    this.read = read;
    this.isScope = isScope(source);
    copyMarks(source, this);
  }

  override get(key: Value): Value | undefined {
    const known = this.known.get(key);
    if (known !== undefined || this.ownKeys?.has(key) === false) return known;
    const raw = this.source.get(key);
    if (raw === undefined) return undefined;
    const value = noted(this, key, this.read(withMark(this.source, key, raw)));
    this.known.set(key, value);
    return value;
  }

  override has(key: Value): boolean {
    return (this.ownKeys ?? this.source).has(key);
  }

  override keys(): MapIterator<Value> {
    return (this.ownKeys ?? this.source).keys();
  }

  override get size(): number {
    return (this.ownKeys ?? this.source).size;
  }

  override set(key: Value, value: Value): this {
    (this.ownKeys ??= new Set(this.source.keys())).add(key);
    this.known.set(key, value);
    return this;
  }

  override delete(key: Value): boolean {
    this.known.delete(key);
    return (this.ownKeys ??= new Set(this.source.keys())).delete(key);
  }

  override clear(): void {
    this.known.clear();
    this.ownKeys = new Set();
  }
}

/** Gives a lazy list's items, with None for those not read yet. */
const ITEMS = Symbol('items');
const itemsRead = (list: Value[]): Value[] | undefined => (list as { [ITEMS]?: Value[] })[ITEMS];

/** A copy of a list whose items go through `read` when first wanted. */
export function lazyList(source: Value[], read: Reader): Value[] {
  const waiting = new Uint8Array(source.length).fill(1);
  const indexOf = (key: string | symbol): number => (typeof key === 'string' ? Number(key) : NaN);
  const items: Value[] = [];
  items.length = source.length;
  items.fill(null);
  return new Proxy(items, {
    get(target, key, list: Value[]) {
      const index = indexOf(key);
      if (waiting[index] === 1 && index < target.length) {
        target[index] = noted(list, index, read(withMark(source, index, source[index]!)));
        waiting[index] = 0;
      }
      return key === ITEMS ? target : (Reflect.get(target, key) as unknown);
    },
    set(target, key, value) {
      if (waiting[indexOf(key)] === 1) waiting[indexOf(key)] = 0;
      return Reflect.set(target, key, value);
    },
  });
}

/** Whether a dict is `vars`, `hostvars` or a host's variables, as against one that somebody wrote. */
export function isScope(dict: Dict): boolean {
  return dict instanceof LazyDict ? dict.isScope : dict instanceof VirtualDict;
}

/** 2.20 gives up on a dict's entries if one of them is undefined, but not on those of a scope. */
export function markerAmong(value: Value): Undefined | undefined {
  return value instanceof LazyDict && !value.isScope ? firstMarker(value.values()) : undefined;
}

export function isLazy(container: Container): boolean {
  return container instanceof Map ? container instanceof VirtualDict : itemsRead(container) !== undefined;
}

/** The entries that can be had without evaluating anything. */
export function entriesRead(container: Container): Iterable<[Value, Value]> {
  if (Array.isArray(container)) return (itemsRead(container) ?? container).entries();
  return container instanceof LazyDict ? container.known : container instanceof VirtualDict ? [] : container;
}

/** The lists and dicts that were copied for a template, as against those that it spelled out itself. */
const copies = hiddenField<true>();

function copyOf(container: Container, copy: Reader): Value {
  let made: Container;
  if (container instanceof Tuple) made = Object.assign(new (container.constructor as typeof Tuple)(), container, container.map(copy));
  else made = container instanceof Map ? new Map(Array.from(container, ([key, item]) => [key, copy(item)])) : container.map(copy);
  copies.set(made, true);
  return copyMarks(container, made);
}

/** A dict is not copied until it is read. */
function copyWith(value: Value, copy: Reader): Value {
  if (value instanceof Map) return new LazyDict(value, copy);
  if (!Array.isArray(value)) return value;
  return isLazy(value) ? lazyList(value, copy) : copyOf(value, copy);
}

/** A value that a template may change at any depth without touching the original. */
export function privateCopy(value: Value): Value {
  return copyWith(value, privateCopy);
}

/** The same, but a list or dict that occurs twice in the value is still one. */
export function faithfulCopy(whole: Value): Value {
  const made = new Map<Value, Value>();
  const copy = (value: Value): Value => {
    if (typeof value !== 'object') return value;
    if (!made.has(value)) made.set(value, copyWith(value, copy));
    return made.get(value)!;
  };
  return copy(whole);
}

/** 2.20 copies a list or dict that a template spelled out whenever it is printed, passed to a call or returned by one. */
export function handedOver(value: Value): Value {
  return (value instanceof Map || Array.isArray(value)) && !isLazy(value) && !copies.get(value) ? copyOf(value, handedOver) : value;
}
