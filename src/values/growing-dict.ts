import { firstMarker } from './markers.ts';
import { type Dict, Undefined, type Value } from './value.ts';

/** A smaller dict is quicker to copy than to share. */
const WORTH_SHARING = 256;

function* first<T>(count: number, all: Iterator<T>): MapIterator<T> {
  for (let index = 0; index < count; index++) yield all.next().value as T;
}

/** The first entries of a store that later dicts add to, so that a loop which builds up a dict need not copy it on every turn. */
class GrowingDict extends Map<Value, Value> {
  #store: Dict;
  /** Nothing once it has been changed, and so has the store to itself. */
  #count: number | undefined;

  constructor(store: Dict) {
    super();
    this.#store = store;
    this.#count = store.size;
  }

  /** A store with its entries and no others, to which more may be added. */
  static storeOf(dict: Dict): Dict | undefined {
    return #store in dict && dict.#count !== undefined ? dict.#exact() : undefined;
  }

  #exact(): Dict {
    if (this.size !== this.#store.size) this.#store = new Map(this.entries());
    return this.#store;
  }

  #own(): Dict {
    if (this.#count !== undefined) [this.#store, this.#count] = [new Map(this.entries()), undefined];
    return this.#store;
  }

  /** The store may grow while it is being read. */
  #limited<T>(all: MapIterator<T>): MapIterator<T> {
    return this.#count === undefined ? all : first(this.#count, all);
  }

  override get size(): number {
    return this.#count ?? this.#store.size;
  }

  override get(key: Value): Value | undefined {
    return this.#exact().get(key);
  }

  override has(key: Value): boolean {
    return this.#exact().has(key);
  }

  override keys(): MapIterator<Value> {
    return this.#limited(this.#store.keys());
  }

  override values(): MapIterator<Value> {
    return this.#limited(this.#store.values());
  }

  override entries(): MapIterator<[Value, Value]> {
    return this.#limited(this.#store.entries());
  }

  override [Symbol.iterator](): MapIterator<[Value, Value]> {
    return this.entries();
  }

  override forEach(visit: (value: Value, key: Value, map: Dict) => void): void {
    let left = this.size;
    this.#store.forEach((value, key) => left-- > 0 && visit(value, key, this));
  }

  override set(key: Value, value: Value): this {
    this.#own().set(key, value);
    return this;
  }

  override delete(key: Value): boolean {
    return this.#own().delete(key);
  }

  override clear(): void {
    this.#own().clear();
  }
}

/** Whether `withEntries` made the dict for sharing, and nothing has changed it since. Such a dict has no undefined entry. */
export const isGrowing = (dict: Dict): boolean => GrowingDict.storeOf(dict) !== undefined;

/** A new dict with the entries of `dict` and then `entries`, whose keys must be as `keyIn` gives them. */
export function withEntries(dict: Dict, entries: readonly (readonly [Value, Value])[]): Dict {
  const shares =
    dict.size >= WORTH_SHARING &&
    entries.every(([key, value]) => !dict.has(key) && !(value instanceof Undefined)) &&
    (isGrowing(dict) || !firstMarker(dict.values()));
  let store = shares ? GrowingDict.storeOf(dict) : undefined;
  if (!store) {
    const copy: Dict = (store = new Map());
    // Nearly twice as quick as `new Map(dict)`.
    dict.forEach((value, key) => copy.set(key, value));
  }
  for (const [key, value] of entries) store.set(key, value);
  return shares ? new GrowingDict(store) : store;
}
