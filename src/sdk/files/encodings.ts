import { decodeText, encodeText } from '../../host/files/text.ts';
import { fail } from '../plan.ts';

export interface Codec {
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

function undecodable(encoding: string): never {
  return fail(`The file is not valid ${encoding}.`);
}

function unencodable(encoding: string): never {
  return fail(`'${encoding}' codec can't encode every character of the text.`);
}

function singleByte(encoding: string, outside: RegExp): Codec {
  return {
    decode: (bytes) => (outside.test(bytes.toString('latin1')) ? undecodable(encoding) : bytes.toString('latin1')),
    encode: (text) => (outside.test(text) ? unencodable(encoding) : Buffer.from(text, 'latin1')),
  };
}

/** Converts between text and an encoding, by Python's name for it. It fails where a character would be lost. */
export async function codecFor(encoding = 'utf-8'): Promise<Codec> {
  if (/^(utf[-_]?8)?$/i.test(encoding)) return { decode: decodeText, encode: encodeText };
  // iconv-lite follows the web, where these two names mean Windows-1252.
  if (/^(us-)?ascii$/i.test(encoding)) return singleByte(encoding, /[\u0080-\uffff]/);
  if (/^(latin[-_]?1?|l1|iso[-_]?8859[-_]1)$/i.test(encoding)) return singleByte(encoding, /[\u0100-\uffff]/);
  const { default: iconv } = await import('iconv-lite');
  const addBOM = /^utf[-_]?8[-_]sig$/i.test(encoding) || undefined;
  const name = addBOM ? 'utf8' : encoding;
  if (!iconv.encodingExists(name)) fail(`unknown encoding: ${encoding}`);
  return {
    decode(bytes) {
      const text = iconv.decode(bytes, name);
      return text.includes('\ufffd') ? undecodable(encoding) : text;
    },
    encode(text) {
      const bytes = iconv.encode(text, name, { addBOM });
      const kept = iconv.decode(bytes, name).replace(/^\ufeff/, '') === text.replace(/^\ufeff/, '');
      return kept ? bytes : unencodable(encoding);
    },
  };
}
