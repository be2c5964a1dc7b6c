import { readFileSync } from 'node:fs';
import { expandPath, inspectPath, isProgram } from '../config/paths.ts';
import { TsibleError } from '../errors/errors.ts';
import type { VaultSecret } from '../vault/vault.ts';
import { UsageError } from './command-line.ts';
import type { SharedFlags } from './flags.ts';
import type { Session } from './session.ts';
import { interruptibly } from './signals.ts';

export interface VaultRequest {
  readonly ids: readonly string[];
  readonly passwordFiles: readonly string[];
  readonly ask: boolean;
  readonly isNew?: boolean;
}

/** The vault passwords that flags and settings name. */
export function vaultRequest(flags: SharedFlags, { config }: Session): VaultRequest {
  if (flags.askVaultPass && flags.vaultPasswordFiles)
    throw new UsageError('--ask-vault-password is not allowed with --vault-password-file');
  const configured = config.get('DEFAULT_VAULT_PASSWORD_FILE');
  return {
    ids: [...config.get('DEFAULT_VAULT_IDENTITY_LIST'), ...(flags.vaultIds ?? [])],
    passwordFiles: [...(flags.vaultPasswordFiles ?? []), ...(configured ? [configured] : [])],
    ask: flags.askVaultPass ?? config.get('DEFAULT_ASK_VAULT_PASS'),
  };
}

export async function vaultSecrets(request: VaultRequest, { config, display, prompt }: Session): Promise<VaultSecret[]> {
  if (request.ids.length + request.passwordFiles.length === 0 && !request.ask) return [];
  const { loadVaultSecrets } = await import('../vault/secrets.ts');
  display.terminal.flush();
  return loadVaultSecrets({
    ...request,
    defaultId: config.get('DEFAULT_VAULT_IDENTITY'),
    prompt: (message) => prompt({ message, hidden: true }),
    warn: (message) => display.warning({ message }),
  });
}

async function passwordFromFile(given: string, { config }: Session): Promise<string> {
  const path = given === '-' ? '/dev/stdin' : expandPath(given, config.cwd, config.env);
  const found = inspectPath(path);
  if (!found || found.isDirectory()) throw new TsibleError(`The password file ${path} was not found`);
  let text: string;
  if (found.isFile() && found.mode & 0o111) {
    if (!isProgram(path)) throw new TsibleError(`The password file ${path} is executable but is no program.`);
    const { spawnSync } = await import('node:child_process');
    const { status, stdout } = spawnSync(path, { stdio: ['inherit', 'pipe', 'inherit'], encoding: 'utf8' });
    if (status !== 0) throw new TsibleError(`The password script ${path} returned an error (rc=${status}).`);
    text = stdout.replace(/^[\r\n]+|[\r\n]+$/g, '');
  } else {
    text = interruptibly(() => readFileSync(given === '-' ? 0 : path, 'utf8')).trim();
  }
  if (text === '') throw new TsibleError(`Empty password was provided from file (${path})`);
  return text;
}

export async function loginPasswords(flags: SharedFlags, session: Session): Promise<{ password?: string; becomePassword?: string }> {
  const { config, prompt } = session;
  if (flags.askPass && flags.passwordFile) throw new UsageError('--ask-pass is not allowed with --connection-password-file');
  if (flags.askBecomePass && flags.becomePasswordFile) throw new UsageError('--ask-become-pass is not allowed with --become-password-file');
  const fromFile = async (file: string | undefined) => (file ? passwordFromFile(file, session) : undefined);

  const askLogin = flags.askPass ?? config.get('DEFAULT_ASK_PASS');
  const password = askLogin
    ? await prompt({ message: 'SSH password: ', hidden: true })
    : await fromFile(flags.passwordFile ?? config.get('CONNECTION_PASSWORD_FILE'));
  if (!(flags.askBecomePass ?? config.get('DEFAULT_BECOME_ASK_PASS'))) {
    return { password, becomePassword: await fromFile(flags.becomePasswordFile ?? config.get('BECOME_PASSWORD_FILE')) };
  }
  const method = config.get('AGNOSTIC_BECOME_PROMPT') ? 'BECOME' : config.get('DEFAULT_BECOME_METHOD').toUpperCase();
  const answer = await prompt({ message: `${method} password${askLogin ? '[defaults to SSH password]' : ''}: `, hidden: true });
  return { password, becomePassword: answer || (askLogin ? password : undefined) };
}
