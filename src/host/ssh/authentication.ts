import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { AnyAuthMethod, ParsedKey } from 'ssh2';
import { allowed, keyTypeOf } from './algorithms.ts';
import { NeedsSystemSsh, SshFailure } from './failures.ts';
import type { HostConfig } from './host-config.ts';
import type { KeyFile, KeyRing } from './key-ring.ts';
import type { SshSettings } from './settings.ts';

export type Credentials = Partial<Pick<SshSettings, 'password' | 'key' | 'passphrase'>>;

const DEFAULT_KEYS = ['id_rsa', 'id_ecdsa', 'id_ecdsa_sk', 'id_ed25519', 'id_ed25519_sk'].map((name) => `~/.ssh/${name}`);

/** The identity files to try. One that has a certificate beside it is for OpenSSH to use. */
export function identityPaths(config: HostConfig): string[] {
  const paths = (config.words('identityfile') ?? DEFAULT_KEYS).filter((path) => path !== 'none').map((path) => config.path(path));
  const certified = paths.find((path) => existsSync(`${path}-cert.pub`));
  if (certified) throw new NeedsSystemSsh(`the certificate ${certified}-cert.pub`);
  return paths;
}

export function agentSocket(config: HostConfig, env: NodeJS.ProcessEnv): string | undefined {
  const named = config.word('identityagent') ?? 'SSH_AUTH_SOCK';
  if (named === 'none') return undefined;
  return (named === 'SSH_AUTH_SOCK' || /^\$\w+$/.test(named) ? env[named.replace('$', '')] : config.path(named)) || undefined;
}

export interface Login {
  readonly config: HostConfig;
  readonly credentials: Credentials;
  readonly env: NodeJS.ProcessEnv;
  readonly ring: KeyRing;
  /** Whether the host may be sent a password. */
  trusted(): boolean;
  beforePrompt(): void;
}

/** Offers one connection's credentials in OpenSSH's order. */
export class Authentication {
  /** The methods that the server last said it takes. */
  #offered: readonly string[] | undefined;
  #passwordSent = false;
  readonly #login: Login;
  readonly #files: KeyFile[];
  readonly #attempts = this.#all();
  readonly #notes: string[] = [];

  constructor(login: Login) {
    this.#login = login;
    this.#files = identityPaths(login.config).map((path) => login.ring.file(path));
    if (login.config.words('identityfile')) this.#notes.push(...this.#files.flatMap(({ problem }) => problem ?? []));
  }

  /** Nothing once all have been tried. */
  async next(offered: readonly string[] | null): Promise<AnyAuthMethod | undefined> {
    this.#offered = offered ?? this.#offered;
    return (await this.#attempts.next()).value ?? undefined;
  }

  /** Why the login failed, or what OpenSSH could still try. */
  failure(): Error {
    const { config, credentials, env } = this.#login;
    const foreign = this.#files.find((file) => file.foreign);
    const socket = agentSocket(config, env);
    if (!this.#passwordSent) {
      if (foreign) return new NeedsSystemSsh(`the key ${foreign.path}`);
      if (config.flag('gssapiauthentication', false) && this.#offered?.includes('gssapi-with-mic')) return new NeedsSystemSsh('GSSAPI');
      if (config.sharesControlSocket) return new NeedsSystemSsh('ControlPath');
      if (/^[+^]|ssh-(rsa|dss)/.test(config.word('pubkeyacceptedalgorithms') ?? '')) return new NeedsSystemSsh('PubkeyAcceptedAlgorithms');
      if (credentials.password === undefined && config.flag('passwordauthentication', true)) return new NeedsSystemSsh('a login by hand');
      const listed =
        socket && spawnSync('ssh-add', ['-L'], { env: { ...env, SSH_AUTH_SOCK: socket }, encoding: 'utf8', timeout: 5000 }).stdout;
      if (listed && /^(sk-|\S+-cert-v01@)/m.test(listed)) return new NeedsSystemSsh('a certificate or security key in the agent');
    }
    const notes = [...(this.#passwordSent ? ['invalid/incorrect password'] : []), ...this.#notes].map((note) => ` Note: ${note}.`).join('');
    return new SshFailure(`${config.user}@${config.host}: Permission denied (${this.#offered?.join(',') ?? ''}).${notes}`, { final: true });
  }

  #takes(method: string): boolean {
    return this.#offered?.includes(method) ?? true;
  }

  async *#all(): AsyncGenerator<AnyAuthMethod, void> {
    const { config } = this.#login;
    const methods = config.word('preferredauthentications')?.split(',') ?? ['publickey', 'keyboard-interactive', 'password'];
    for (const method of methods) {
      if (method === 'publickey' && config.flag('pubkeyauthentication', true)) yield* this.#keys();
      // Asking with no credentials first, as OpenSSH does, would cost every login a round trip.
      if (!this.#offered) yield { type: 'none', username: config.user };
      if (method === 'password' || method === 'keyboard-interactive') yield* this.#password(method);
    }
  }

  async *#keys(): AsyncGenerator<AnyAuthMethod, void> {
    const { config, credentials, env, ring } = this.#login;
    const username = config.user;
    const types = allowed(config, 'pubkeyacceptedalgorithms').map(keyTypeOf);
    const usable = (key: ParsedKey | undefined): key is ParsedKey =>
      key !== undefined && types.includes(key.type) && this.#takes('publickey');
    if (credentials.key) {
      const key = await ring.unlock(credentials.key, credentials.passphrase);
      if (!key) this.#notes.push('ansible_private_key is not a key, or its passphrase is wrong');
      if (usable(key)) yield { type: 'publickey', username, key };
      return;
    }

    const socket = agentSocket(config, env);
    const holds = (file: KeyFile, key: ParsedKey): boolean => file.public?.equals(key.getPublicSSH()) ?? false;
    const named = (key: ParsedKey): boolean => this.#files.some((file) => holds(file, key));
    const others = (keys: ParsedKey[]): ParsedKey[] => (config.flag('identitiesonly', false) ? [] : keys.filter((key) => !named(key)));
    const held = socket ? await ring.agent(socket, (keys) => [...keys.filter(named), ...others(keys)].filter(usable)) : undefined;
    if (held?.keys.length) yield { type: 'agent', username, agent: held.agent };

    const files = this.#files.filter((file) => !held?.keys.some((key) => holds(file, key)));
    for (const { private: key } of files) if (usable(key)) yield { type: 'publickey', username, key };
    for (const { locked, path } of files) {
      if (locked === undefined || !this.#takes('publickey')) continue;
      this.#login.beforePrompt();
      const asks = !config.flag('batchmode', false) && credentials.password === undefined;
      const key = await ring.unlock(locked, credentials.passphrase, asks ? path : undefined);
      if (usable(key)) yield { type: 'publickey', username, key };
      else this.#notes.push(`${path} needs a passphrase; add it to an agent`);
    }
  }

  /** A password is sent once, since a second wrong try can lock the account. */
  *#password(method: 'password' | 'keyboard-interactive'): Generator<AnyAuthMethod, void> {
    const {
      config,
      credentials: { password },
    } = this.#login;
    const enabled = config.flag(method === 'password' ? 'passwordauthentication' : 'kbdinteractiveauthentication', true);
    if (password === undefined || !enabled || this.#passwordSent || !this.#takes(method) || !this.#login.trusted()) return;
    const username = config.user;
    if (method === 'password') {
      this.#passwordSent = true;
      yield { type: method, username, password };
      return;
    }
    yield {
      type: method,
      username,
      prompt: (_name, _instructions, _language, prompts, finish) =>
        finish(
          prompts.map(({ echo }) => {
            if (echo || this.#passwordSent) return '';
            this.#passwordSent = true;
            return password;
          }),
        ),
    };
  }
}
