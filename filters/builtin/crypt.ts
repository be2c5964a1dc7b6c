import { createHash, randomInt } from 'node:crypto';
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
  readonly hash: (password: string, salt: string, settings: CryptSettings) => string;
}

const MAX_PASSWORD = 4096;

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

const SCHEMES = new Map<string, Scheme>([
  ['md5_crypt', { saltSize: 8, hash: (password, salt) => `$1$${salt}$${md5Crypt(encodeText(password), Buffer.from(salt))}` }],
  ['sha256_crypt', shaScheme('sha256', 5, 535_000)],
  ['sha512_crypt', shaScheme('sha512', 6, 656_000)],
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
  if (password.length > MAX_PASSWORD) throw new TsibleError(`Could not hash the secret: it is longer than ${MAX_PASSWORD} characters.`);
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
