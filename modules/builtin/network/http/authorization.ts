import { createHash, randomBytes } from 'node:crypto';
import { unescape } from 'node:querystring';
import { headerParameter } from './exchange.ts';

export interface Credentials {
  readonly user: string;
  readonly password: string;
}

const DIGESTS: Readonly<Record<string, string>> = { MD5: 'md5', SHA: 'sha1', 'SHA-256': 'sha256' };

export function credentialsIn(url: URL): Credentials | undefined {
  return url.username ? { user: unescape(url.username), password: unescape(url.password) } : undefined;
}

export function basicAuthorization({ user, password }: Credentials): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

/** RFC 7616, for `qop=auth` or none. */
function digestAuthorization(challenge: string, { user, password }: Credentials, method: string, uri: string): string | undefined {
  const [realm, nonce, opaque, qop, algorithm = 'MD5'] = ['realm', 'nonce', 'opaque', 'qop', 'algorithm'].map((name) =>
    headerParameter(challenge, name),
  );
  const digest = DIGESTS[algorithm.toUpperCase()];
  if (digest === undefined) return undefined;
  const hash = (...parts: (string | undefined)[]) => createHash(digest).update(parts.join(':')).digest('hex');
  const cnonce = qop && randomBytes(8).toString('hex');
  const response = hash(hash(user, realm, password), nonce, ...(qop ? ['00000001', cnonce, 'auth'] : []), hash(method, uri));
  const fields = Object.entries({ username: user, realm, nonce, uri, response, opaque, algorithm, cnonce });
  const quoted = fields.flatMap(([name, value]) => (value === undefined ? [] : `${name}="${value.replaceAll(/["\\]/g, '\\$&')}"`));
  return `Digest ${[...quoted, ...(qop ? ['qop=auth', 'nc=00000001'] : [])].join(', ')}`;
}

/** The `Authorization` that meets one of a server's challenges. */
export function answerChallenge(challenges: readonly string[], credentials: Credentials, method: string, uri: string): string | undefined {
  const digests = challenges.filter((challenge) => /^Digest\s/i.test(challenge));
  const byDigest = digests.map((challenge) => digestAuthorization(challenge, credentials, method, uri)).find(Boolean);
  return byDigest ?? (challenges.some((challenge) => /(^|,)\s*Basic\b/i.test(challenge)) ? basicAuthorization(credentials) : undefined);
}

export function netrcCredentials(netrc: string, hostname: string): Credentials | undefined {
  const text = netrc.replaceAll(/^\s*#.*$/gm, '').replaceAll(/^\s*macdef\b.*(\r?\n.*\S.*)*/gm, '');
  const words = (text.match(/"(?:[^"\\]|\\.)*"|\S+/g) ?? []).map((word) => word.replace(/^"(.*)"$/s, '$1').replaceAll(/\\(.)/g, '$1'));
  const machines = new Map<string | undefined, Map<string, string>>();
  let entry = new Map<string, string>();
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    if (word === 'machine' || word === 'default')
      machines.set(word === 'machine' ? words[++at] : undefined, (entry = new Map<string, string>()));
    else entry.set(word === 'user' ? 'login' : word, words[++at] ?? '');
  }
  const chosen = machines.get(hostname) ?? machines.get(undefined);
  const [user, password] = [chosen?.get('login'), chosen?.get('password')];
  return user && password ? { user, password } : undefined;
}
