import type { Value } from '../values/value.ts';
import * as yaml from '../yaml/parse-yaml.ts';

export { DateTime, strptime } from '../values/dates.ts';
export { formatJson, type JsonFormat, parseJson } from '../values/json.ts';
export { TimeDelta } from '../values/time-delta.ts';
export { encrypt, isVault, LockedVaultError, Vault, type VaultSecret } from '../vault/vault.ts';
export { formatYaml, type YamlFormat } from '../yaml/format-yaml.ts';

/** One YAML document, as Ansible reads it. Its strings are text, never templates. `file` is for error messages. */
export function parseYaml(text: string, { file }: { file?: string } = {}): Value {
  return yaml.parseYaml(text, { file });
}

export function parseYamlDocuments(text: string, { file }: { file?: string } = {}): Value[] {
  return yaml.parseYamlDocuments(text, { file });
}
