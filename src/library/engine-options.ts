import { resolve } from 'node:path';
import { type Config, loadConfig } from '../config/config.ts';
import type { RunEvent } from '../engine/events.ts';
import type { RunOptions } from '../engine/run-options.ts';
import { plainEvent } from '../output/plain-event.ts';
import { loadVaultSecrets } from '../vault/secrets.ts';
import type { VaultSecret } from '../vault/vault.ts';
import type { ProjectOptions } from './options.ts';

async function vaultSecretsOf({ vaultPassword = {} }: ProjectOptions, config: Config): Promise<VaultSecret[]> {
  const defaultId = config.get('DEFAULT_VAULT_IDENTITY');
  const given = Object.entries(typeof vaultPassword === 'string' ? { [defaultId]: vaultPassword } : vaultPassword);
  const file = config.get('DEFAULT_VAULT_PASSWORD_FILE');
  // Nobody can answer a prompt, and a file is named from this run's folder rather than from the process's.
  const ids = config
    .get('DEFAULT_VAULT_IDENTITY_LIST')
    .filter((id) => !/(^|@)prompt$/.test(id))
    .map((id) =>
      id.replace(
        /^(.*?@)?(.*)$/s,
        (_, label: string = '', path: string) => label + (path.startsWith('~') ? path : resolve(config.cwd, path)),
      ),
    );
  const passwordFiles = file ? [file] : [];
  const configured = await loadVaultSecrets({ ids, passwordFiles, ask: false, defaultId, prompt: async () => undefined });
  return [...given.map(([id, password]) => ({ id, password: Buffer.from(password) })), ...configured];
}

/** The engine's options for the library's. */
export async function engineOptions(options: ProjectOptions): Promise<RunOptions & { readonly config: Config }> {
  const config = loadConfig({ cwd: resolve(options.cwd ?? '.'), env: { ...(options.env ?? process.env) }, overrides: options.settings });
  const onEvent = options.onEvent && ((event: RunEvent) => options.onEvent!(plainEvent(event)));
  for (const diagnostic of config.warnings) onEvent?.({ type: 'warning', diagnostic });
  return {
    playbooks: [],
    config,
    inventory: [options.inventory ?? []].flat(),
    limit: options.limit,
    extraVars: options.extraVars ? [options.extraVars] : [],
    vaultSecrets: await vaultSecretsOf(options, config),
    plugins: options.plugins,
    onEvent,
  };
}
