import { createHash, pbkdf2Sync, randomInt } from 'node:crypto';
import { hashSync } from 'bcryptjs';
import { encodeText, TsibleError } from 'tsible/sdk';
import { CRYPT_DIGITS, md5Crypt, shaCrypt } from './unix-crypt.ts';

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
  /** The salt is encoded in the hash, so it may be any text, and longer than `saltSize`. */
  readonly rawSalt?: boolean;
  /** It has no `rounds` to set. */
  readonly isFixed?: boolean;
  readonly hash: (password: string, salt: string, settings: CryptSettings) => string;
}

const MAX_PASSWORD = 4096;
const MAX_RANDOM_SALT = 1024;

function checkRounds(rounds: number, least: number, most: number): number {
  if (rounds < least || rounds > most) throw new TsibleError(`Could not hash the secret: rounds must be from ${least} to ${most}.`);
  return rounds;
}

function shaScheme(algorithm: 'sha256' | 'sha512', id: number, usualRounds: number): Scheme {
  return {
    saltSize: 16,
    hash(password, salt, settings) {
      const rounds = checkRounds(settings.rounds || usualRounds, 1000, 10_000_000);
      const setting = rounds === 5000 && !settings.showRounds ? '' : `rounds=${rounds}$`;
      return `$${id}$${setting}${salt}$${shaCrypt(algorithm, encodeText(password), Buffer.from(salt), rounds)}`;
    },
  };
}

function bcrypt(password: string, salt: string, { rounds, ident }: CryptSettings): string {
  if (salt.length !== 22) throw new TsibleError('Could not hash the secret: a bcrypt salt has exactly 22 characters.');
  if (ident && !/^2[aby]?$/.test(ident)) throw new TsibleError(`Could not hash the secret: '${ident}' is not a bcrypt ident.`);
  return hashSync(password, `$${ident || '2b'}$${String(checkRounds(rounds || 12, 4, 31)).padStart(2, '0')}$${salt}`);
}

function md5Scheme(mark: string): Scheme {
  return {
    saltSize: 8,
    isFixed: true,
    hash: (password, salt) => `${mark}${salt}$${md5Crypt(encodeText(password), Buffer.from(salt), mark)}`,
  };
}

type Digest = 'sha1' | 'sha256' | 'sha512';

function pbkdf2Scheme(algorithm: Digest, usualRounds: number, write: (rounds: number, salt: Buffer, key: Buffer) => string): Scheme {
  return {
    saltSize: 16,
    rawSalt: true,
    hash(password, salt, settings) {
      const rounds = checkRounds(settings.rounds || usualRounds, 1, 10_000_000);
      const key = pbkdf2Sync(encodeText(password), salt, rounds, createHash(algorithm).digest().length, algorithm);
      return write(rounds, Buffer.from(salt), key);
    },
  };
}

const dotted = (bytes: Buffer) => bytes.toString('base64').replaceAll('+', '.').replaceAll('=', '');
const modular = (id: string) => (rounds: number, salt: Buffer, key: Buffer) => `$${id}$${rounds}$${dotted(salt)}$${dotted(key)}`;
const hex = (bytes: Buffer) => bytes.toString('hex').toUpperCase();

function ldapScheme(algorithm: Digest, label: string): Scheme {
  const salted = (password: string, salt: Buffer) =>
    Buffer.concat([createHash(algorithm).update(encodeText(password)).update(salt).digest(), salt]);
  return {
    saltSize: 8,
    rawSalt: true,
    isFixed: true,
    hash: (password, salt) => `{${label}}${salted(password, Buffer.from(salt)).toString('base64')}`,
  };
}

/** By passlib's names. */
const SCHEMES = new Map<string, Scheme>([
  ['md5_crypt', md5Scheme('$1$')],
  ['sha256_crypt', shaScheme('sha256', 5, 535_000)],
  ['sha512_crypt', shaScheme('sha512', 6, 656_000)],
  ['bcrypt', { saltSize: 22, hash: bcrypt }],
  ['apr_md5_crypt', md5Scheme('$apr1$')],
  ['pbkdf2_sha1', pbkdf2Scheme('sha1', 131_000, modular('pbkdf2'))],
  ['pbkdf2_sha256', pbkdf2Scheme('sha256', 29_000, modular('pbkdf2-sha256'))],
  ['pbkdf2_sha512', pbkdf2Scheme('sha512', 25_000, modular('pbkdf2-sha512'))],
  ['grub_pbkdf2_sha512', pbkdf2Scheme('sha512', 25_000, (rounds, salt, key) => `grub.pbkdf2.sha512.${rounds}.${hex(salt)}.${hex(key)}`)],
  ['ldap_salted_sha1', ldapScheme('sha1', 'SSHA')],
  ['ldap_salted_sha256', ldapScheme('sha256', 'SSHA256')],
  ['ldap_salted_sha512', ldapScheme('sha512', 'SSHA512')],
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
  if (password.length > MAX_PASSWORD) throw new TsibleError(`Could not hash the secret: it is longer than ${MAX_PASSWORD} characters.`);
  if (password.includes('\0')) throw new TsibleError('Could not hash the secret: it holds a null character.');
  if (scheme.isFixed && settings.rounds) throw new TsibleError(`Could not hash the secret: ${name} takes no rounds.`);
  const salt = settings.salt || randomSalt(name, Math.min(settings.saltSize || scheme.saltSize, MAX_RANDOM_SALT));
  if (!scheme.rawSalt && (!/^[./\dA-Za-z]+$/.test(salt) || salt.length > scheme.saltSize)) {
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
