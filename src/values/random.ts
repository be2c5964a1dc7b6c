import { createHash, randomBytes } from 'node:crypto';
import { TsibleError } from '../errors/errors.ts';
import { bitLength } from './arithmetic.ts';
import { numeric } from './compare.ts';
import { Range } from './range.ts';
import { typeName, wrongType } from './text.ts';
import type { Value } from './value.ts';

const SIZE = 624;
const SHIFT = 397;

function seedNumber(seed: Value): bigint {
  if (seed === null) return BigInt(`0x${randomBytes(32).toString('hex')}`);
  if (typeof seed === 'string' || seed instanceof Uint8Array) {
    return BigInt(`0x${Buffer.from(seed).toString('hex')}${createHash('sha512').update(seed).digest('hex')}`);
  }
  const number = numeric(seed) ?? wrongType(`A seed must be None, a number, text or bytes, not ${typeName(seed)}.`, seed);
  return typeof number === 'bigint' ? (number < 0n ? -number : number) : BigInt.asUintN(64, floatHash(number));
}

/** Python's `hash` of a float: its value modulo the prime 2^61 - 1. */
function floatHash(value: number): bigint {
  if (!Number.isFinite(value)) throw new TsibleError('A seed must be finite.');
  let halvings = 0;
  for (; !Number.isInteger(value); value *= 2) halvings++;
  const hash = (BigInt(value) << BigInt((61 - (halvings % 61)) % 61)) % (2n ** 61n - 1n);
  return hash === -1n ? -2n : hash;
}

/** Python's `random.Random`: the Mersenne Twister, so that a seed gives the numbers that it gives in Ansible. */
export class PythonRandom {
  private readonly state = new Uint32Array(SIZE);
  private index = 0;

  /** Without a seed, the system supplies one. */
  constructor(seed: Value = null) {
    const { state } = this;
    const hexadecimal = seedNumber(seed).toString(16);
    const words = hexadecimal.padStart(Math.ceil(hexadecimal.length / 8) * 8, '0').match(/.{8}/g)!;
    const key = words.reverse().map((word) => Number.parseInt(word, 16));
    const mixed = (at: number, factor: number) => Math.imul(state[at - 1]! ^ (state[at - 1]! >>> 30), factor);
    state[0] = 19650218;
    for (let at = 1; at < SIZE; at++) state[at] = mixed(at, 1812433253) + at;
    const rounds = Math.max(SIZE, key.length);
    for (let round = 0; round < rounds + SIZE - 1; round++) {
      const [at, word] = [1 + (round % (SIZE - 1)), round % key.length];
      state[at] = round < rounds ? (state[at]! ^ mixed(at, 1664525)) + key[word]! + word : (state[at]! ^ mixed(at, 1566083941)) - at;
      if (at === SIZE - 1) state[0] = state[at];
    }
    state[0] = 0x80000000;
  }

  private word(): number {
    const { state, index } = this;
    this.index = (index + 1) % SIZE;
    const joined = (state[index]! & 0x80000000) | (state[this.index]! & 0x7fffffff);
    let word = (state[index] = state[(index + SHIFT) % SIZE]! ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0));
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  }

  getrandbits(count: number): bigint {
    let bits = 0n;
    for (let done = 0; done < count; done += 32) bits |= BigInt(this.word() >>> Math.max(0, 32 - (count - done))) << BigInt(done);
    return bits;
  }

  /** From 0 up to, but without, 1. */
  random(): number {
    return ((this.word() >>> 5) * 2 ** 26 + (this.word() >>> 6)) / 2 ** 53;
  }

  private below(limit: bigint): bigint {
    for (;;) {
      const candidate = this.getrandbits(bitLength(limit));
      if (candidate < limit) return candidate;
    }
  }

  randrange(start: bigint, stop: bigint, step = 1n): bigint {
    const range = new Range(start, stop, step);
    if (range.length === 0) throw new TsibleError(`empty ${range.repr()} to choose from`);
    return start + step * this.below((stop - start + step + (step > 0n ? -1n : 1n)) / step);
  }

  choice<T>(items: ArrayLike<T>): T {
    if (items.length === 0) throw new TsibleError('Cannot choose from an empty sequence');
    return items[Number(this.below(BigInt(items.length)))]!;
  }

  /** Reorders `items` in place, and returns them. */
  shuffle<T>(items: T[]): T[] {
    for (let last = items.length - 1; last > 0; last--) {
      const other = Number(this.below(BigInt(last + 1)));
      [items[last], items[other]] = [items[other]!, items[last]!];
    }
    return items;
  }
}
