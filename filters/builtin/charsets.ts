import { decodeText, encodeText, str, TsibleError, type Value } from 'tsible/sdk';

interface Charset {
  readonly encode: (text: string) => Buffer;
  readonly decode: (bytes: Buffer) => string;
}

function native(encoding: BufferEncoding, beyond?: RegExp): Charset {
  return {
    encode(text) {
      if (beyond?.test(text)) throw new TsibleError(`The text has characters that ${encoding} cannot encode.`);
      return Buffer.from(text, encoding);
    },
    decode: (bytes) => bytes.toString(encoding),
  };
}

const CHARSETS: [names: RegExp, Charset][] = [
  [/^u(?:tf)?8$/, { encode: encodeText, decode: decodeText }],
  [/^utf8sig$/, { encode: (text) => Buffer.from(`\uFEFF${text}`), decode: (bytes) => new TextDecoder().decode(bytes) }],
  [/^(?:us)?ascii$/, native('ascii', /\P{ASCII}/u)],
  [/^(?:latin1?|iso88591|l1)$/, native('latin1', /[\u0100-\uffff]/)],
  [/^utf16le$/, native('utf16le')],
  [/^utf16be$/, { encode: (text) => Buffer.from(text, 'utf16le').swap16(), decode: (bytes) => new TextDecoder('utf-16be').decode(bytes) }],
  [/^utf16$/, { encode: (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'), decode: (bytes) => new TextDecoder('utf-16').decode(bytes) }],
];

function charsetOf(name: string): Charset | undefined {
  return CHARSETS.find(([names]) => names.test(name.toLowerCase().replace(/[-_ ]/g, '')))?.[1];
}

/** The bytes of any value's text. */
export function toBytes(value: Value, encoding = 'utf-8'): Buffer {
  if (value instanceof Uint8Array) return Buffer.from(value);
  const charset = charsetOf(encoding);
  if (!charset) throw new TsibleError(`Writing the encoding '${encoding}' is not supported.`);
  return charset.encode(str(value));
}

export function fromBytes(bytes: Buffer, encoding = 'utf-8'): string {
  try {
    return charsetOf(encoding)?.decode(bytes) ?? new TextDecoder(encoding).decode(bytes);
  } catch (error) {
    throw new TsibleError(`Could not read the data as '${encoding}'.`, { cause: error });
  }
}
