import { type KubeObject, listAt, withFields } from './objects.ts';

/** The service account with these secrets among those that it lists under `key`. */
export function withSecrets(account: KubeObject, key: 'secrets' | 'imagePullSecrets', names: readonly string[] = []): KubeObject {
  const listed = listAt(account, key);
  const missing = [...new Set(names)].filter((name) => !listed.some((secret) => secret.name === name));
  return withFields(account, { [key]: [...listed, ...missing.map((name) => ({ name }))] });
}
