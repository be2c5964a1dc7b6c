import { createRequire } from 'node:module';
import type iconvLite from 'iconv-lite';
import { decodeText, encodeText, str, TsibleError, type Value } from 'tsible/sdk';

interface Charset {
  /** Nothing if a character would be lost. */
  readonly encode: (text: string) => Buffer | undefined;
  readonly decode: (bytes: Buffer) => string;
}

const latin1 = (outside: RegExp) => (text: string) => (outside.test(text) ? undefined : Buffer.from(text, 'latin1'));
/** Python's `surrogateescape`. */
const escapeByte = (byte: string) => String.fromCharCode(0xdc00 + byte.charCodeAt(0));

function charsetOf(encoding: string): Charset {
  const name = encoding.toLowerCase().replace(/[-_ ]/g, '');
  if (/^u(?:tf)?8$/.test(name)) return { encode: encodeText, decode: decodeText };
  // iconv-lite follows the web, where these two mean Windows-1252.
  if (/^(?:latin1?|iso88591|l1)$/.test(name)) return { encode: latin1(/[\u0100-\uffff]/), decode: (bytes) => bytes.toString('latin1') };
  if (/^(?:us)?ascii$/.test(name)) {
    return { encode: latin1(/\P{ASCII}/u), decode: (bytes) => bytes.toString('latin1').replace(/\P{ASCII}/gu, escapeByte) };
  }
  // Templates cannot wait for an import, and most runs never need the library.
  const iconv = createRequire(import.meta.url)('iconv-lite') as typeof iconvLite;
  const known = name.replace(/^utf8sig$/, 'utf8').replace(/^macroman$/, 'macintosh');
  if (/^(?:hex|base64|binary)$/.test(name) || !iconv.encodingExists(known)) throw new TsibleError(`unknown encoding: ${encoding}`);
  const addBOM = /^utf(?:8sig|16|32)$/.test(name);
  return {
    decode: (bytes) => iconv.decode(bytes, known, { stripBOM: addBOM }),
    encode(text) {
      const bytes = iconv.encode(text, known, { addBOM });
      return iconv.decode(bytes, known, { stripBOM: addBOM }) === text ? bytes : undefined;
    },
  };
}

/** The bytes of any value's text. */
export function toBytes(value: Value, encoding = 'utf-8'): Buffer {
  const bytes = value instanceof Uint8Array ? Buffer.from(value) : charsetOf(encoding).encode(str(value));
  if (!bytes) throw new TsibleError(`The text has characters that ${encoding} cannot encode.`);
  return bytes;
}

export function fromBytes(bytes: Buffer, encoding = 'utf-8'): string {
  return charsetOf(encoding).decode(bytes);
}
