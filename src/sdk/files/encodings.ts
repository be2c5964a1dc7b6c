import { decodeText, encodeText } from '../../host/files/text.ts';
import { fail } from '../plan.ts';

export interface Codec {
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

/** Converts between text and an encoding, by Python's name for it. It fails where a character would be lost. */
export async function codecFor(encoding = 'utf-8'): Promise<Codec> {
  if (/^(utf[-_]?8)?$/i.test(encoding)) return { decode: decodeText, encode: encodeText };
  const { default: iconv } = await import('iconv-lite');
  const addBOM = /^utf[-_]?8[-_]sig$/i.test(encoding) || undefined;
  const name = addBOM ? 'utf8' : encoding;
  if (!iconv.encodingExists(name)) fail(`unknown encoding: ${encoding}`);
  return {
    decode(bytes) {
      const text = iconv.decode(bytes, name);
      return text.includes('\ufffd') ? fail(`The file is not valid ${encoding}.`) : text;
    },
    encode(text) {
      const bytes = iconv.encode(text, name, { addBOM });
      const kept = iconv.decode(bytes, name).replace(/^\ufeff/, '') === text.replace(/^\ufeff/, '');
      return kept ? bytes : fail(`'${encoding}' codec can't encode every character of the text.`);
    },
  };
}
