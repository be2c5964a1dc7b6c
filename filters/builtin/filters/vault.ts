import {
  defineFilter,
  defineTest,
  encrypt,
  expectText,
  Failure,
  isDict,
  isVault,
  LockedVaultError,
  markedEntries,
  markedItems,
  openedVault,
  OpenedVault,
  resealed,
  type Test,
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

/** The data with a `!vault` value in place of all that came from one. A list or dict that has none is not copied. */
export function stillEncrypted(data: Value): Value {
  const made = new Map<Value, Value>();
  const convert = (value: Value): Value => {
    const locked = lockedText(value);
    if (!isDict(value) && !Array.isArray(value)) return resealed(locked === undefined ? value : openedVault(locked, locked));
    if (made.has(value)) return made.get(value)!;
    made.set(value, value);
    const before = isDict(value) ? markedEntries(value) : markedItems(value).map((item): [Value, Value] => [null, item]);
    const after = before.map(([key, item]): [Value, Value] => [resealed(key), convert(item)]);
    if (after.some(([key, item], index) => key !== before[index]![0] || item !== before[index]![1])) {
      made.set(value, isDict(value) ? new Map(after) : after.map(([, item]) => item));
    }
    return made.get(value)!;
  };
  return convert(data);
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
    wrap_object: { type: 'boolean', default: false, description: 'Have `to_yaml` write the result as a `!vault` value.' },
  },
  required: ['secret'],
  apply(input, args) {
    const password = Buffer.from(expectText(args.secret, 'The secret of vault'));
    const text = encrypt(expectText(input, 'vault'), { id: args.vault_id, password }, args.salt ? Buffer.from(args.salt) : undefined);
    return args.wrap_object ? openedVault(text, text) : text;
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

const comesFromVault = defineTest({
  name: 'vault_encrypted',
  summary: 'Whether the input is an inline vault value.',
  exact: true,
  acceptsUndefined: true,
  apply(input) {
    if (lockedText(input) !== undefined) return true;
    if (input instanceof Undefined) input.fail();
    return input instanceof OpenedVault;
  },
});

export const vaultEncrypted: Test = { ...comesFromVault, seesVaults: true };
