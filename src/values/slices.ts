import { TsibleError } from '../errors/errors.ts';
import { toIndex } from './convert.ts';
import { Range } from './range.ts';
import { characters } from './strings.ts';
import { Tuple, tuple, type Value } from './value.ts';

/** `value[index]` for text, lists, bytes and ranges; nothing if it is out of range or `value` is none of them. */
export function elementAt(value: Value, index: number): Value | undefined {
  if (Array.isArray(value)) return value[index < 0 ? index + value.length : index];
  if (typeof value === 'string') return characters(value).at(index);
  if (!(value instanceof Range || value instanceof Uint8Array) || index >= value.length || index < -value.length) return undefined;
  return BigInt(value.at(index < 0 ? index + value.length : index)!);
}

/** Where a slice of `length` items starts and stops. */
export function sliceBounds(length: number, start: Value, stop: Value, step = 1): [number, number] {
  const [first, end] = step > 0 ? [0, length] : [length - 1, -1];
  const clamp = (bound: Value, absent: number): number => {
    if (bound === null) return absent;
    const index = toIndex(bound);
    return Math.max(Math.min(first, end), Math.min(Math.max(first, end), index < 0 ? index + length : index));
  };
  return [clamp(start, first), clamp(stop, end)];
}

/** `value[start:stop:stride]`, with `null` for what is left out; nothing if `value` cannot be sliced. */
export function slice(value: Value, start: Value, stop: Value, stride: Value = null): Value | undefined {
  const source = typeof value === 'string' ? characters(value) : value;
  if (typeof source !== 'string' && !Array.isArray(source) && !(source instanceof Uint8Array || source instanceof Range)) return undefined;
  const step = stride === null ? 1 : toIndex(stride);
  if (step === 0) throw new TsibleError('slice step cannot be zero');
  const [from, to] = sliceBounds(source.length, start, stop, step);
  if (source instanceof Range) return new Range(source.at(from), source.at(to), source.step * BigInt(step));
  if (typeof source === 'string' && step === 1) return source.slice(from, to);
  const pick = <T>(items: ArrayLike<T>): T[] => Array.from({ length: Math.ceil((to - from) / step) }, (_, n) => items[from + n * step]!);
  if (source instanceof Uint8Array) return Buffer.from(pick(source));
  if (typeof value === 'string') return pick(characters(value)).join('');
  return value instanceof Tuple ? tuple(pick<Value>(source)) : pick<Value>(source);
}
