import { randomInt } from 'node:crypto';
import { resolve } from 'node:path';
import {
  defineLookup,
  expandHome,
  expectText,
  iterate,
  parseKeyValues,
  PythonRandom,
  str,
  TsibleError,
  type Value,
  within,
} from 'tsible/sdk';
import { crypt, randomSalt } from '../crypt.ts';
import { withInlineOptions } from './inline-options.ts';
import { readPasswordFile, type StoredPassword, updatePasswordFile } from './password-file.ts';

const OPTIONS = {
  length: { type: 'integer', default: 20, description: 'The length of a new password.' },
  chars: { default: ['ascii_letters', 'digits', '.,:-_'], description: 'Characters, or names of sets of them, to draw from.' },
  encrypt: { type: 'string', description: 'Give a hash, such as sha512_crypt, bcrypt or pbkdf2_sha256.' },
  ident: { type: 'string', description: 'The bcrypt variant.' },
  seed: { type: 'string', description: 'Makes the same password every time.' },
} as const;

const [LOWER, DIGITS, PUNCTUATION, SPACE] = [
  'abcdefghijklmnopqrstuvwxyz',
  '0123456789',
  '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~',
  ' \t\n\r\v\f',
];
const LETTERS = LOWER + LOWER.toUpperCase();
const SETS = new Map(
  Object.entries({
    ascii_letters: LETTERS,
    ascii_lowercase: LOWER,
    ascii_uppercase: LOWER.toUpperCase(),
    digits: DIGITS,
    hexdigits: `${DIGITS}abcdefABCDEF`,
    octdigits: DIGITS.slice(0, 8),
    punctuation: PUNCTUATION,
    whitespace: SPACE,
    printable: DIGITS + LETTERS + PUNCTUATION + SPACE,
  }),
);

function generate({ length, chars, seed }: { length: number; chars: Value; seed?: string }): string {
  const names = typeof chars === 'string' ? chars.split(',').map((name) => name.trim()) : iterate(chars).map(str);
  const alphabet = Array.from(
    names
      .map((name) => SETS.get(name) ?? name)
      .join('')
      .replace(/["']/g, ''),
  );
  if (alphabet.length === 0) throw new TsibleError('The password lookup has no characters to draw from.');
  const seeded = seed === undefined ? undefined : new PythonRandom(seed);
  return Array.from(
    { length: within('items in a list', length) },
    () => seeded?.choice(alphabet) ?? alphabet[randomInt(alphabet.length)],
  ).join('');
}

/** `PATH name=value ...`, where the path may have spaces. */
function splitTerm(term: string): [path: string, words: Map<string, string>] {
  const [, first = '', rest = ''] = /^([^ ]*) ?(.*)$/s.exec(term)!;
  const words = parseKeyValues(rest);
  const path = words.has('_raw_params') ? `${first} ${words.get('_raw_params')}` : first;
  if (!term.startsWith(path)) throw new TsibleError('Unrecognized value after key=value parameters given to password lookup');
  words.delete('_raw_params');
  return [path, words];
}

export const password = defineLookup({
  name: 'password',
  summary: 'The password in a file on the controller, which is made on first use.',
  examples: "{{ lookup('password', 'credentials/db', length=32) }}",
  exact: true,
  openEnded: true,
  options: OPTIONS,
  run: (terms, given, { surroundings }) =>
    terms.map((term) => {
      const [name, words] = splitTerm(expectText(term, "The 'password' lookup"));
      const args = withInlineOptions(given, OPTIONS, words);
      const { encrypt } = args;
      // Inside a term, two commas stand for a comma.
      const inline = words.get('chars');
      const chars = inline === undefined ? args.chars : [inline.includes(',,') ? ',' : '', ...inline.split(',')];
      const complete = (stored: StoredPassword | undefined): StoredPassword => ({
        password: stored?.password ?? generate({ ...args, chars }),
        salt: stored?.salt || (encrypt && randomSalt(encrypt)),
        ident: stored?.ident ?? args.ident ?? (encrypt === 'bcrypt' ? '2b' : undefined),
      });
      const path = resolve(surroundings.baseDirectory, expandHome(name));
      const stored = path === '/dev/null' ? complete(undefined) : readPasswordFile(path);
      const entry = stored && (!encrypt || stored.salt) ? complete(stored) : updatePasswordFile(path, complete);
      if (args.ident && entry.ident !== args.ident) {
        throw new TsibleError(`The ident parameter provided (${args.ident}) does not match the stored one (${entry.ident}).`);
      }
      surroundings.markSecret(entry.password);
      return encrypt ? crypt(entry.password, encrypt, entry) : entry.password;
    }),
});
