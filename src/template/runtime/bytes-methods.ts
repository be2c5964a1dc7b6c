import { domainToASCII } from 'node:url';
import { decodeEscapes } from '../../values/strings.ts';
import { escapeCharacter, wrongType } from '../../values/text.ts';
import type { Value } from '../../values/value.ts';
import { asText, methodTable } from './callable.ts';

interface Codec {
  readonly encoding: BufferEncoding;
  /** The characters that it cannot hold. */
  readonly unfit?: RegExp;
  readonly before?: (text: string) => string;
  readonly after?: (text: string) => string;
}

const ASCII: Codec = { encoding: 'latin1', unfit: /[\u0080-\u{10ffff}]/gu };
const LATIN_1: Codec = { encoding: 'latin1', unfit: /[\u0100-\u{10ffff}]/gu };
const CODECS = new Map<string, Codec>([
  ['utf8', { encoding: 'utf8' }],
  ['ascii', ASCII],
  ['usascii', ASCII],
  ['latin1', LATIN_1],
  ['iso88591', LATIN_1],
  ['utf16le', { encoding: 'utf16le' }],
  ['utf16', { encoding: 'utf16le', before: (text) => `\ufeff${text}`, after: (text) => text.replace(/^\ufeff/, '') }],
  ['unicodeescape', { encoding: 'latin1', before: (text) => text.replace(/[^ -[\]-~]/gu, escapeCharacter), after: decodeEscapes }],
  ['idna', { ...ASCII, before: (text) => text.replace(/[^.]*[^\0-\x7f][^.]*/gu, (label) => domainToASCII(label) || label) }],
]);

const SUBSTITUTES = new Map<Value, (character: string) => string>([
  ['ignore', () => ''],
  ['replace', () => '?'],
  ['backslashreplace', escapeCharacter],
  ['xmlcharrefreplace', (character) => `&#${character.codePointAt(0)};`],
]);

function codecNamed(name: Value): Codec {
  return CODECS.get(asText(name).toLowerCase().replace(/[-_]/g, '')) ?? wrongType(`unknown encoding: ${asText(name)}`);
}

/** Treats what an encoding cannot hold as `errors` says. */
function fit(text: string, name: Value, errors: Value): string {
  const { unfit } = codecNamed(name);
  const refuse = (): never => wrongType(`'${asText(name)}' codec can't convert a character`);
  return unfit ? text.replace(unfit, SUBSTITUTES.get(errors) ?? refuse) : text;
}

export function encode(text: string, name: Value = 'utf8', errors: Value = 'strict'): Uint8Array {
  const { encoding, before } = codecNamed(name);
  return Buffer.from(fit(before?.(text) ?? text, name, errors), encoding);
}

export const bytesMethod = methodTable<Uint8Array>({
  decode: [
    ['encoding?', 'errors?'],
    (bytes, name = 'utf8', errors = 'strict') => {
      const { encoding, after } = codecNamed(name);
      const text = fit(Buffer.from(bytes).toString(encoding), name, errors);
      return after?.(text) ?? text;
    },
  ],
  hex: [[], (bytes) => Buffer.from(bytes).toString('hex')],
});
