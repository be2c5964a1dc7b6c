import type { Dict, Value } from './value.ts';

/** A dict whose entries are worked out when they are read, such as `hostvars`. */
export abstract class VirtualDict extends Map<Value, Value> {
  abstract override get(key: Value): Value | undefined;
  abstract override keys(): MapIterator<Value>;

  override has(key: Value): boolean {
    return this.get(key) !== undefined;
  }

  override get size(): number {
    return [...this.keys()].length;
  }

  override *values(): MapIterator<Value> {
    for (const key of this.keys()) yield this.get(key) ?? null;
  }

  override *entries(): MapIterator<[Value, Value]> {
    for (const key of this.keys()) yield [key, this.get(key) ?? null];
  }

  override [Symbol.iterator](): MapIterator<[Value, Value]> {
    return this.entries();
  }

  override forEach(visit: (value: Value, key: Value, map: Dict) => void): void {
    for (const [key, value] of this.entries()) visit(value, key, this);
  }
}
