import { hash } from 'node:crypto';

// MD5-crypt and SHA-crypt. The npm packages for these take four times as long, which at the usual 656,000 rounds is seconds.

export const CRYPT_DIGITS = './0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
/** The rounds differ by their number's remainders by 2, 3 and 7. */
const CYCLE = 42;
const NOTHING = Buffer.alloc(0);

function digestOf(algorithm: string, parts: Buffer[]): Buffer {
  return hash(algorithm, Buffer.concat(parts), 'buffer');
}

/** One part for each binary digit of the length, from the lowest. */
function byBits(length: number, forOne: Buffer, forZero: Buffer): Buffer[] {
  return length === 0 ? [] : [length % 2 ? forOne : forZero, ...byBits(length >> 1, forOne, forZero)];
}

function stretch(algorithm: string, start: Buffer, key: Buffer, salt: Buffer, rounds: number): Buffer {
  const inputs = Array.from({ length: CYCLE }, (_, round) =>
    Buffer.concat([round % 2 ? key : start, round % 3 ? salt : NOTHING, round % 7 ? key : NOTHING, round % 2 ? start : key]),
  );
  // A digest comes back sooner as text than as a Buffer.
  let state = start.toString('binary');
  for (let round = 0; round < rounds; round++) {
    const input = inputs[round % CYCLE]!;
    input.write(state, round % 2 ? input.length - state.length : 0, 'binary');
    state = hash(algorithm, input, 'binary');
  }
  return Buffer.from(state, 'binary');
}

/** Each group of byte positions gives one digit more than it has bytes. */
function encode(digest: Buffer, groups: number[][]): string {
  const digits = groups.flatMap((positions) => {
    const bits = positions.reduce((sum, position) => sum * 256 + digest[position]!, 0);
    return Array.from({ length: positions.length + 1 }, (_, place) => CRYPT_DIGITS[(bits >> (6 * place)) & 63]);
  });
  return digits.join('');
}

/** `mark` is what the hash starts with: `$1$`, or Apache's `$apr1$`. */
export function md5Crypt(key: Buffer, salt: Buffer, mark: string): string {
  const mixed = Buffer.alloc(key.length, digestOf('md5', [key, salt, key]));
  const start = digestOf('md5', [key, Buffer.from(mark), salt, mixed, ...byBits(key.length, Buffer.of(0), key.subarray(0, 1))]);
  const groups = [0, 1, 2, 3].map((first) => [first, first + 6, first + 12]);
  return encode(stretch('md5', start, key, salt, 1000), [...groups, [4, 10, 5], [11]]);
}

export function shaCrypt(algorithm: 'sha256' | 'sha512', key: Buffer, salt: Buffer, rounds: number): string {
  const mixed = digestOf(algorithm, [key, salt, key]);
  const start = digestOf(algorithm, [key, salt, Buffer.alloc(key.length, mixed), ...byBits(key.length, mixed, key)]);
  const disguise = (part: Buffer, times: number) => Buffer.alloc(part.length, digestOf(algorithm, Array<Buffer>(times).fill(part)));
  const digest = stretch(algorithm, start, disguise(key, key.length), disguise(salt, 16 + start[0]!), rounds);
  const [third, turn, tail] = algorithm === 'sha256' ? [10, 2, [31, 30]] : [21, 1, [63]];
  const groups = Array.from({ length: third }, (_, first) => [0, 1, 2].map((place) => first + ((place + first * turn) % 3) * third));
  return encode(digest, [...groups, tail]);
}
