import { isUtf8 } from 'node:buffer';

const ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTE = /[\udc80-\udcff]/u;

function sequenceLength(lead: number): number {
  if (lead < 0x80) return 1;
  if (lead < 0xe0) return 2;
  return lead < 0xf0 ? 3 : 4;
}

/** UTF-8, with every other byte kept as a lone surrogate, as by Python's `surrogateescape`. */
export function decodeText(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let text = '';
  let start = 0;
  for (let at = 0; at < bytes.length;) {
    const lead = bytes[at]!;
    const length = sequenceLength(lead);
    if (length === 1 || ((bytes[at + 1] ?? 0) >= 0x80 && isUtf8(bytes.subarray(at, at + length)))) {
      at += length;
    } else {
      text += bytes.toString('utf8', start, at) + String.fromCharCode(ESCAPE_BASE + lead);
      start = ++at;
    }
  }
  return text + bytes.toString('utf8', start);
}

/** The reverse of `decodeText`. */
export function encodeText(text: string | Uint8Array): Buffer {
  if (typeof text !== 'string') return Buffer.from(text.buffer, text.byteOffset, text.byteLength);
  if (!ESCAPED_BYTE.test(text)) return Buffer.from(text);
  const bytes = Buffer.allocUnsafe(Buffer.byteLength(text));
  let length = 0;
  for (const character of text) {
    const code = character.charCodeAt(0);
    if (code < 0x80 || (code & 0xff80) === ESCAPE_BASE + 0x80) bytes[length++] = code & 0xff;
    else length += bytes.write(character, length);
  }
  return bytes.subarray(0, length);
}

/** Text that `encodeText` turns back into these bytes. It is made sooner than by `decodeText`, but is not for reading. */
export function carryBytes(bytes: Uint8Array): string {
  const units = Buffer.alloc(bytes.length * 2);
  for (let at = 0; at < bytes.length; at++) {
    units[at * 2] = bytes[at]!;
    if (bytes[at]! >= 0x80) units[at * 2 + 1] = ESCAPE_BASE >> 8;
  }
  return units.toString('utf16le');
}
