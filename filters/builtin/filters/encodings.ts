import { createHash, getHashes } from 'node:crypto';
import { defineFilter, TsibleError, type Value } from 'tsible/sdk';
import { fromBytes, toBytes } from '../charsets.ts';

const BASE64 = {
  encoding: { type: 'string', default: 'utf-8', description: 'The encoding of the plain text.' },
  urlsafe: { type: 'boolean', default: false, description: 'Use - and _ in place of + and /.' },
} as const;

export const b64encode = defineFilter({
  name: 'b64encode',
  summary: 'Text as Base64.',
  exact: true,
  strict: true,
  options: BASE64,
  apply(input, { encoding, urlsafe }) {
    const encoded = toBytes(input, encoding).toString('base64');
    return urlsafe ? encoded.replaceAll('+', '-').replaceAll('/', '_') : encoded;
  },
});

export const b64decode = defineFilter({
  name: 'b64decode',
  summary: 'The text that Base64 spells.',
  exact: true,
  strict: true,
  options: BASE64,
  apply(input, { encoding, urlsafe }) {
    const encoded = toBytes(input)
      .toString()
      .replace(urlsafe ? /[^\w+/=-]/g : /[^A-Za-z\d+/=]/g, '');
    const digits = encoded.replaceAll('=', '');
    const missing = (4 - (digits.length % 4)) % 4;
    if (missing === 3 || !encoded.endsWith('='.repeat(missing))) throw new TsibleError('Invalid base64-encoded string: incorrect padding.');
    return fromBytes(Buffer.from(digits, 'base64'), encoding);
  },
});

const NODE_NAMES = new Map([
  ['blake2b', 'blake2b512'],
  ['blake2s', 'blake2s256'],
]);

function digest(input: Value, algorithm: string): string {
  const name = NODE_NAMES.get(algorithm) ?? algorithm.toLowerCase().replace('_', '-').replace(/^sha-/, 'sha');
  if (!getHashes().includes(name)) throw new TsibleError(`unsupported hash type ${algorithm}`);
  return createHash(name).update(toBytes(input)).digest('hex');
}

export const hashes = [
  defineFilter({
    name: 'hash',
    summary: "The input's digest, in hexadecimal.",
    exact: true,
    strict: true,
    options: { hashtype: { type: 'string', default: 'sha1', description: 'The algorithm, such as sha256.' } },
    apply: (input, { hashtype }) => digest(input, hashtype),
  }),
  defineFilter({ name: 'md5', summary: "The input's MD5 digest.", exact: true, apply: (input) => digest(input, 'md5') }),
  defineFilter({
    name: 'sha1',
    aliases: ['checksum'],
    summary: "The input's SHA-1 digest.",
    exact: true,
    apply: (input) => digest(input, 'sha1'),
  }),
];

export const toUuid = defineFilter({
  name: 'to_uuid',
  summary: 'A version 5 UUID that is always the same for the same input.',
  exact: true,
  strict: true,
  options: { namespace: { type: 'string', default: '361E6D51-FAEC-444A-9079-341386DA8E2E', description: 'The UUID of the namespace.' } },
  apply(input, { namespace }) {
    const hex = namespace.replace(/^urn:uuid:|[-{}]/g, '');
    if (!/^[\da-f]{32}$/i.test(hex)) throw new TsibleError(`Invalid value '${namespace}' for 'namespace': it is not a UUID.`);
    const bytes = createHash('sha1').update(hex, 'hex').update(toBytes(input)).digest();
    bytes[6] = (bytes[6]! & 0x0f) | 0x50;
    bytes[8] = (bytes[8]! & 0x3f) | 0x80;
    return bytes.toString('hex', 0, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  },
});
