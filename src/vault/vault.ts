import { createCipheriv, createDecipheriv, createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { type ErrorDetails, type Origin, TsibleError } from '../errors/errors.ts';
import { deriveKeys, deriveManyKeys } from './derive-keys.ts';

export interface VaultSecret {
  readonly id: string;
  readonly password: Buffer;
}

export const DEFAULT_VAULT_ID = 'default';
const MAGIC = '$ANSIBLE_VAULT';
const BLOCK = 16;
/** From this many on, starting a thread pays. */
export const MANY_VAULTS = 12;

interface Envelope {
  readonly id: string | undefined;
  readonly salt: Buffer;
  readonly signature: Buffer;
  readonly ciphertext: Buffer;
}

export class VaultError extends TsibleError {}

/** A sound vault that none of the run's passwords opens. The `unvault` filter may still have one that does. */
export class LockedVaultError extends VaultError {
  readonly ciphertext: string;

  constructor(message: string, data: string | Uint8Array, details: ErrorDetails) {
    super(message, details);
    this.ciphertext = textOf(data);
  }
}

function textOf(data: string | Uint8Array): string {
  return typeof data === 'string' ? data : new TextDecoder().decode(data);
}

export function isVault(data: string | Uint8Array): boolean {
  return textOf(data.slice(0, MAGIC.length + 3)).startsWith(MAGIC);
}

function sign(keys: Buffer, ciphertext: Buffer): Buffer {
  return createHmac('sha256', keys.subarray(32, 64)).update(ciphertext).digest();
}

/** Format 1.2 if the secret has an id of its own, or else 1.1. A fixed salt gives the same text every time. */
export function encrypt(plain: string | Uint8Array, secret: VaultSecret, salt: Uint8Array = randomBytes(32)): string {
  const bytes = Buffer.from(plain);
  const padding = BLOCK - (bytes.length % BLOCK);
  const keys = deriveKeys({ password: secret.password, salt });
  const cipher = createCipheriv('aes-256-ctr', keys.subarray(0, 32), keys.subarray(64));
  const ciphertext = cipher.update(Buffer.concat([bytes, Buffer.alloc(padding, padding)]));
  const body = [Buffer.from(salt), sign(keys, ciphertext), ciphertext].map((part) => part.toString('hex')).join('\n');
  const header = secret.id && secret.id !== DEFAULT_VAULT_ID ? `1.2;AES256;${secret.id}` : '1.1;AES256';
  return `${MAGIC};${header}\n${Buffer.from(body)
    .toString('hex')
    .replace(/.{1,80}/g, '$&\n')}`;
}

function readEnvelope(data: string | Uint8Array, origin?: Origin): Envelope {
  if (!isVault(data)) throw new VaultError('Input is not vault encrypted data.', { origin });
  const text = textOf(data);
  const [header = ''] = text.split('\n', 1);
  const [, , cipher, id] = header.split(';').map((field) => field.trim());
  const help = 'An inline value keeps its line breaks only if it is written as `!vault |`.';
  if (cipher !== 'AES256') throw new VaultError('Vault format error: the first line must name the AES256 cipher.', { origin, help });
  const fromHex = (hex: string | undefined) => {
    const bytes = Buffer.from(hex ?? '', 'hex');
    if (hex && bytes.length * 2 === hex.length) return bytes;
    throw new VaultError('Vault format error: the encrypted text is damaged or cut short.', { origin });
  };
  const parts = fromHex(text.slice(header.length).replace(/\s/g, '')).toString('latin1').split('\n');
  return { id, salt: fromHex(parts[0]), signature: fromHex(parts[1]), ciphertext: fromHex(parts[2]) };
}

/** The id in a 1.2 header. */
export function vaultIdOf(data: string | Uint8Array): string | undefined {
  return readEnvelope(data).id;
}

/** The passwords of one run. */
export class Vault {
  readonly secrets: readonly VaultSecret[];
  readonly #matchId: boolean;
  /** Deriving keys is slow by design, and the same file is opened for every host. */
  readonly #keys = new Map<string, Buffer>();

  constructor(secrets: readonly VaultSecret[], { matchId = false }: { matchId?: boolean } = {}) {
    this.secrets = secrets;
    this.#matchId = matchId;
  }

  decrypt(data: string | Uint8Array, origin?: Origin): Buffer {
    return this.open(data, origin).plain;
  }

  /** The plain text, and the secret that opened it. */
  open(data: string | Uint8Array, origin?: Origin): { plain: Buffer; secret: VaultSecret } {
    const { id = DEFAULT_VAULT_ID, salt, signature, ciphertext } = readEnvelope(data, origin);
    if (this.secrets.length === 0) {
      const help = 'Give the password with --ask-vault-pass, --vault-password-file or --vault-id.';
      throw new LockedVaultError('Attempting to decrypt but no vault secrets found.', data, { origin, help });
    }
    for (const secret of this.#secretsFor(id)) {
      const keys = this.#keysFor(secret, salt);
      const expected = sign(keys, ciphertext);
      if (signature.length !== expected.length || !timingSafeEqual(signature, expected)) continue;
      const padded = createDecipheriv('aes-256-ctr', keys.subarray(0, 32), keys.subarray(64)).update(ciphertext);
      return { plain: padded.subarray(0, padded.length - padded.at(-1)!), secret };
    }
    throw new LockedVaultError('Decryption failed (no vault secrets were found that could decrypt).', data, { origin });
  }

  /** Derives side by side the keys that these vaults, which are about to be opened, will be tried with first. */
  prepare(vaults: readonly Uint8Array[]): void {
    const wanted = vaults.flatMap((data) => {
      const { id = DEFAULT_VAULT_ID, salt } = readEnvelope(data);
      const [secret] = this.#secretsFor(id);
      return secret ? { name: this.#nameOf(secret, salt), password: secret.password, salt } : [];
    });
    const lacking = wanted.filter(({ name }) => !this.#keys.has(name));
    if (lacking.length < MANY_VAULTS) return;
    for (const [index, keys] of deriveManyKeys(lacking).entries()) this.#keys.set(lacking[index]!.name, keys);
  }

  #secretsFor(id: string): VaultSecret[] {
    const others = this.#matchId ? [] : this.secrets.filter((secret) => secret.id !== id);
    return [...this.secrets.filter((secret) => secret.id === id), ...others];
  }

  #nameOf(secret: VaultSecret, salt: Buffer): string {
    return `${this.secrets.indexOf(secret)}:${salt.toString('hex')}`;
  }

  #keysFor(secret: VaultSecret, salt: Buffer): Buffer {
    const name = this.#nameOf(secret, salt);
    const keys = this.#keys.get(name) ?? deriveKeys({ password: secret.password, salt });
    this.#keys.set(name, keys);
    return keys;
  }
}
