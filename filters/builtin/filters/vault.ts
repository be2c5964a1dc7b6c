import { defineFilter, encrypt, expectText, isVault, Vault } from 'tsible/sdk';

const secret = { description: 'The vault password.' } as const;
const vault_id = { type: 'string', default: 'filter_default', description: 'The id in the header.' } as const;

export const vault = defineFilter({
  name: 'vault',
  summary: 'Text encrypted as a vault.',
  exact: true,
  options: {
    secret,
    salt: { type: 'string', description: 'A fixed salt, which makes the result the same every time.' },
    vault_id,
    wrap_object: { type: 'boolean', enum: [false], description: 'The result is always text.' },
  },
  required: ['secret'],
  apply(input, args) {
    const password = Buffer.from(expectText(args.secret, 'The secret of vault'));
    return encrypt(expectText(input, 'vault'), { id: args.vault_id, password }, args.salt ? Buffer.from(args.salt) : undefined);
  },
});

export const unvault = defineFilter({
  name: 'unvault',
  summary: 'The text inside a vault. Other text is left as it is.',
  exact: true,
  options: { secret, vault_id },
  required: ['secret'],
  apply(input, args, { surroundings }) {
    const password = Buffer.from(expectText(args.secret, 'The secret of unvault'));
    const text = expectText(input, 'unvault');
    if (!isVault(text)) return text;
    const plain = new Vault([{ id: args.vault_id, password }]).decrypt(text).toString();
    surroundings.markSecret(plain);
    return plain;
  },
});
