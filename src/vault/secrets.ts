import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { parse, resolve } from 'node:path';
import { messageOf } from '../errors/errors.ts';
import { DEFAULT_VAULT_ID, isVault, Vault, VaultError, type VaultSecret } from './vault.ts';

export interface SecretSources {
  /** `--vault-id` values: `[ID@]FILE` or `[ID@]prompt`. */
  readonly ids: readonly string[];
  readonly passwordFiles: readonly string[];
  readonly ask: boolean;
  /** Shows the text and reads a line without echo. */
  readonly prompt: (text: string) => Promise<string | undefined>;
  /** A password that is being chosen is asked for twice. */
  readonly isNew?: boolean;
  /** The id of a source that names none. */
  readonly defaultId?: string;
  /** Told of a source that failed while another one worked. Without it, any failure is thrown. */
  readonly warn?: (message: string) => void;
}

/** Latin-1 maps bytes to characters one to one, so a binary password survives. */
function strip(bytes: Buffer, characters: string): Buffer {
  return Buffer.from(bytes.toString('latin1').replace(new RegExp(`^[${characters}]+|[${characters}]+$`, 'g'), ''), 'latin1');
}

function runScript(path: string, id: string): Buffer {
  const args = parse(path).name.endsWith('-client') ? ['--vault-id', id] : [];
  const { error, status, signal, stdout } = spawnSync(path, args, { stdio: ['inherit', 'pipe', 'inherit'] });
  if (error) throw new VaultError(`Problem running vault password script ${path}.`, { cause: error });
  if (status === 2 && args.length > 0) {
    throw new VaultError(`Vault password client script ${path} did not find a secret for vault-id=${id}.`);
  }
  if (status !== 0) throw new VaultError(`Vault password script ${path} returned non-zero (${status ?? signal}).`);
  return strip(stdout, '\r\n');
}

function readPassword(source: string, id: string, earlier: VaultSecret[]): Buffer {
  const path = resolve(source.replace(/^~(?=\/|$)/, homedir));
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new VaultError(`The vault password file ${path} was not found.`);
  if (stats.isDirectory()) throw new VaultError(`The vault password file provided '${path}' can not be a directory.`);
  const content = readFileSync(path);
  if (stats.isFile() && stats.mode & 0o111) {
    // Node would hand a file that is no program to `sh`, which would run the password and print it.
    if (/^(?:#!|.ELF|[\xca\xcf][\xfe\xfa])/s.test(content.toString('latin1', 0, 4))) return runScript(path, id);
    const help = 'If this is not a script, remove the executable bit from the file.';
    throw new VaultError(`Problem running vault password script ${path}: it does not start with '#!'.`, { help });
  }
  return isVault(content) ? strip(new Vault(earlier).decrypt(content, { file: path }), '\r\n') : strip(content, ' \t\r\n\v\f');
}

async function askPassword({ prompt, isNew }: SecretSources, label: string): Promise<Buffer> {
  const answer = await prompt(`${isNew ? 'New vault' : 'Vault'} password${label}: `);
  if (isNew && answer && answer !== (await prompt(`Confirm new vault password${label}: `))) throw new VaultError('Passwords do not match.');
  return Buffer.from(answer?.trim() ?? '');
}

export async function loadVaultSecrets(sources: SecretSources): Promise<VaultSecret[]> {
  const { ids, passwordFiles, ask, defaultId = DEFAULT_VAULT_ID, warn } = sources;
  const wanted = [
    ...ids.map((text) => ({ id: /^(.*?)@/.exec(text)?.[1] || defaultId, source: text.replace(/^.*?@/, '') })),
    ...passwordFiles.map((source) => ({ id: defaultId, source })),
    ...(ask ? [{ id: defaultId, source: 'prompt_ask_vault_pass' }] : []),
  ];
  const secrets: VaultSecret[] = [];
  const failures: { id: string; error: unknown }[] = [];
  for (const { id, source } of wanted) {
    try {
      const isPrompt = source === 'prompt' || source === 'prompt_ask_vault_pass';
      const password = isPrompt ? await askPassword(sources, source === 'prompt' ? ` (${id})` : '') : readPassword(source, id, secrets);
      if (password.length === 0) {
        throw new VaultError(`Invalid vault password was provided${isPrompt ? '' : ` from ${source}`}: it is empty.`);
      }
      secrets.push({ id, password });
    } catch (error) {
      failures.push({ id, error: error instanceof VaultError ? error : new VaultError(`Could not read ${source}.`, { cause: error }) });
    }
  }
  for (const { id, error } of failures) {
    if (!warn || secrets.length === 0) throw error;
    warn(`Error getting vault password file (${id}): ${messageOf(error)}`);
  }
  return secrets;
}
