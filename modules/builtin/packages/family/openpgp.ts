// Enough of RFC 9580 to tell which keys a file holds, so that hosts need no gpg for it.
import { createHash } from 'node:crypto';

export interface PublicKey {
  /** Upper-case hexadecimal, as is the 16-digit `id`. */
  readonly fingerprint: string;
  readonly id: string;
  readonly primary: boolean;
}

const [PUBLIC_KEY, PUBLIC_SUBKEY] = [6, 14];
const BEGIN = '-----BEGIN PGP PUBLIC KEY BLOCK-----';

export function isArmored(data: Buffer): boolean {
  return data.includes(BEGIN);
}

export function dearmor(data: Buffer): Buffer {
  if (!isArmored(data)) return data;
  const blocks = data
    .toString('latin1')
    .split(BEGIN)
    .slice(1)
    .map((block) => block.split('-----END')[0] ?? '');
  const payload = (block: string) =>
    block
      .split('\n')
      .map((line) => line.trim())
      .filter((line) => /^[\w+/]+=*$/.test(line))
      .join('');
  return Buffer.concat(blocks.map((block) => Buffer.from(payload(block), 'base64')));
}

function readHeader(data: Buffer, at: number): { tag: number; start: number; length: number } {
  const [first = 0, second = 0, third = 0] = data.subarray(at, at + 3);
  const sized = (tag: number, from: number, width: number) => {
    const length = from + width <= data.length ? data.readUIntBE(from, width) : Infinity;
    return { tag, start: from + width, length };
  };
  if (!(first & 0x40)) return sized((first >> 2) & 15, at + 1, 1 << Math.min(first & 3, 2));
  if (second === 255) return sized(first & 63, at + 2, 4);
  return second < 192 ? sized(first & 63, at + 1, 1) : { tag: first & 63, start: at + 3, length: ((second - 192) << 8) + third + 192 };
}

function identify(body: Buffer): Omit<PublicKey, 'primary'> {
  const modern = (body[0] ?? 0) > 4;
  const prefix = Buffer.from(modern ? [0x95 + (body[0] ?? 0), 0, 0, 0, 0] : [0x99, 0, 0]);
  prefix.writeUInt16BE(body.length & 0xffff, prefix.length - 2);
  const fingerprint = createHash(modern ? 'sha256' : 'sha1')
    .update(prefix)
    .update(body)
    .digest('hex')
    .toUpperCase();
  return { fingerprint, id: modern ? fingerprint.slice(0, 16) : fingerprint.slice(-16) };
}

/** The keys and subkeys of a keyring, armored or not. Anything else has none. */
export function publicKeysIn(file: Buffer): PublicKey[] {
  const data = dearmor(file);
  const keys: PublicKey[] = [];
  for (let at = 0; (data[at] ?? 0) & 0x80;) {
    const { tag, start, length } = readHeader(data, at);
    at = start + length;
    if (at <= data.length && (tag === PUBLIC_KEY || tag === PUBLIC_SUBKEY))
      keys.push({ ...identify(data.subarray(start, at)), primary: tag === PUBLIC_KEY });
  }
  return keys;
}
