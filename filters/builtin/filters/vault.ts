import {
  defineFilter,
  defineTest,
  encrypt,
  expectText,
  Failure,
  isVault,
  LockedVaultError,
  Undefined,
  type Value,
  Vault,
} from 'tsible/sdk';

/** The encrypted text behind a `!vault` variable that could not be read for want of a password. */
function lockedText(value: Value): string | undefined {
  let error: unknown = value instanceof Failure ? value.error : undefined;
  while (error instanceof Error && !(error instanceof LockedVaultError)) error = error.cause;
  return error instanceof LockedVaultError ? error.ciphertext : undefined;
}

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
  acceptsUndefined: true,
  options: { secret, vault_id },
  required: ['secret'],
  apply(input, args, { surroundings }) {
    const password = Buffer.from(expectText(args.secret, 'The secret of unvault'));
    const text = lockedText(input) ?? expectText(input, 'unvault');
    if (!isVault(text)) return text;
    const plain = new Vault([{ id: args.vault_id, password }]).decrypt(text).toString();
    surroundings.markSecret(plain);
    return plain;
  },
});

export const vaultEncrypted = defineTest({
  name: 'vault_encrypted',
  summary: 'Whether the input is an inline vault value.',
  exact: true,
  acceptsUndefined: true,
  apply(input, _args, { surroundings }) {
    if (lockedText(input) !== undefined) return true;
    if (input instanceof Undefined) input.fail();
    return typeof input === 'string' && (surroundings.isVaulted?.(input) ?? false);
  },
});
