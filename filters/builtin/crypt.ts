import { createHash, randomInt } from 'node:crypto';
import { hashSync } from 'bcryptjs';
import { TsibleError } from 'tsible/sdk';
import { encrypt } from 'unixcrypt';

export interface CryptSettings {
  readonly salt?: string;
  readonly saltSize?: number;
  readonly rounds?: number;
  readonly ident?: string;
  /** Name the rounds in the hash even where they are the default of `crypt`. */
  readonly showRounds?: boolean;
}

interface Scheme {
  readonly saltSize: number;
  readonly hash: (password: string, salt: string, settings: CryptSettings) => string;
}

const CRYPT_DIGITS = './0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const MD5_ORDER = [[0, 6, 12], [1, 7, 13], [2, 8, 14], [3, 9, 15], [4, 10, 5], [11]];

function md5Crypt(password: string, salt: string): string {
  const md5 = (...parts: (string | Buffer)[]) => parts.reduce((hash, part) => hash.update(part), createHash('md5')).digest();
  const key = Buffer.from(password);
  const bits = key.length ? key.length.toString(2).split('').reverse() : [];
  let state = md5(
    key,
    '$1$',
    salt,
    Buffer.alloc(key.length, md5(key, salt, key)),
    ...bits.map((bit) => (bit === '1' ? '\0' : key.subarray(0, 1))),
  );
  for (let round = 0; round < 1000; round++) {
    state = md5(round % 2 ? key : state, round % 3 ? salt : '', round % 7 ? key : '', round % 2 ? state : key);
  }
  const digits = MD5_ORDER.flatMap((indexes) => {
    const group = indexes.reduce((sum, index) => sum * 256 + state[index]!, 0);
    return Array.from({ length: indexes.length + 1 }, (_, place) => CRYPT_DIGITS[(group >> (6 * place)) & 63]);
  });
  return `$1$${salt}$${digits.join('')}`;
}

function checkRounds(rounds: number, least: number, most: number): number {
  if (rounds < least || rounds > most) throw new TsibleError(`Could not hash the secret: rounds must be from ${least} to ${most}.`);
  return rounds;
}

function shaCrypt(id: number, usualRounds: number): Scheme {
  return {
    saltSize: 16,
    hash(password, salt, settings) {
      const rounds = checkRounds(settings.rounds || usualRounds, 1000, 10_000_000);
      return encrypt(password, rounds === 5000 && !settings.showRounds ? `$${id}$${salt}` : `$${id}$rounds=${rounds}$${salt}`);
    },
  };
}

function bcrypt(password: string, salt: string, { rounds, ident }: CryptSettings): string {
  if (salt.length !== 22) throw new TsibleError('Could not hash the secret: a bcrypt salt has exactly 22 characters.');
  if (ident && !/^2[aby]?$/.test(ident)) throw new TsibleError(`Could not hash the secret: '${ident}' is not a bcrypt ident.`);
  return hashSync(password, `$${ident || '2b'}$${String(checkRounds(rounds || 12, 4, 31)).padStart(2, '0')}$${salt}`);
}

const SCHEMES = new Map<string, Scheme>([
  ['md5_crypt', { saltSize: 8, hash: md5Crypt }],
  ['sha256_crypt', shaCrypt(5, 535_000)],
  ['sha512_crypt', shaCrypt(6, 656_000)],
  ['bcrypt', { saltSize: 22, hash: bcrypt }],
]);

function schemeOf(name: string): Scheme {
  const scheme = SCHEMES.get(name);
  if (!scheme) throw new TsibleError(`The password hash '${name}' is not supported. Use one of ${[...SCHEMES.keys()].join(', ')}.`);
  return scheme;
}

export function randomSalt(scheme: string, length = schemeOf(scheme).saltSize): string {
  return Array.from({ length }, () => CRYPT_DIGITS[randomInt(CRYPT_DIGITS.length)]).join('');
}

/** A hash takes seconds by design, and every host of a play tends to ask for the same one. Keyed by a digest of the request. */
const recent = new Map<string, string>();

export function crypt(password: string, name: string, settings: CryptSettings): string {
  const scheme = schemeOf(name);
  const salt = settings.salt || randomSalt(name, Math.min(settings.saltSize || scheme.saltSize, scheme.saltSize + 1));
  if (!/^[./\dA-Za-z]+$/.test(salt) || salt.length > scheme.saltSize) {
    throw new TsibleError(`Could not hash the secret: a ${name} salt is at most ${scheme.saltSize} letters, digits, dots and slashes.`);
  }
  const request = createHash('sha256')
    .update(JSON.stringify([password, name, salt, settings]))
    .digest('hex');
  const hash = recent.get(request) ?? scheme.hash(password, salt, settings);
  if (recent.size >= 1000) recent.clear();
  recent.set(request, hash);
  return hash;
}
