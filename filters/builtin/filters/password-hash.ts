import { defineFilter, expectText } from 'tsible/sdk';
import { crypt } from '../crypt.ts';

export const passwordHash = defineFilter({
  name: 'password_hash',
  summary: 'A password hashed as /etc/shadow holds it.',
  examples: "{{ password | password_hash('sha512', 65534 | random(seed=inventory_hostname) | string) }}",
  exact: true,
  options: {
    hashtype: {
      type: 'string',
      default: 'sha512',
      description: 'sha512, sha256, md5, bcrypt (or blowfish), or a scheme such as pbkdf2_sha256 or apr_md5_crypt.',
    },
    salt: { type: 'string', description: 'A fixed salt, which makes the result the same every time.' },
    salt_size: { type: 'integer', description: 'The length of a random salt.' },
    rounds: { type: 'integer', description: 'How much work the hash takes.' },
    ident: { type: 'string', description: 'The bcrypt variant, such as 2y.' },
  },
  apply(input, { hashtype, salt, salt_size, rounds, ident }, { dialect }) {
    const scheme = hashtype === 'blowfish' ? 'bcrypt' : hashtype.replace(/^(?:md5|sha256|sha512)$/, '$&_crypt');
    return crypt(expectText(input, 'password_hash'), scheme, {
      salt,
      saltSize: salt_size,
      rounds,
      ident,
      showRounds: dialect === 'classic',
    });
  },
});
