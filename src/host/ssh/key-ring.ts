import { readFileSync, statSync } from 'node:fs';
import type Ssh2 from 'ssh2';
import { messageOf } from '../../errors/errors.ts';
import type { SshFleet } from './fleet.ts';

/** What an identity file holds. A missing file holds nothing. */
export interface KeyFile {
  readonly path: string;
  readonly private?: Ssh2.ParsedKey;
  readonly public?: Buffer;
  /** The text of a key that needs a passphrase. */
  readonly locked?: string;
  /** A kind of key that only OpenSSH can use. */
  readonly foreign?: boolean;
  readonly problem?: string;
}

function readOptional(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

/** The keys of one run. Each file is parsed, and each passphrase asked for, once. */
export class KeyRing {
  readonly #ssh2: typeof Ssh2;
  readonly #fleet: SshFleet;
  readonly #files = new Map<string, KeyFile>();
  readonly #unlocked = new Map<string, Promise<Ssh2.ParsedKey | undefined>>();
  readonly #agents = new Map<string, Promise<Ssh2.ParsedKey[]>>();

  constructor(ssh2: typeof Ssh2, fleet: SshFleet) {
    this.#ssh2 = ssh2;
    this.#fleet = fleet;
  }

  file(path: string): KeyFile {
    let stats;
    try {
      stats = statSync(path);
    } catch (error) {
      return { path, problem: messageOf(error) };
    }
    // A play may make or mend a key that the next one uses.
    const version = `${path} ${stats.ctimeMs}`;
    let file = this.#files.get(version);
    if (!file) this.#files.set(version, (file = this.#read(path, stats.uid === process.getuid?.() && (stats.mode & 0o077) !== 0)));
    return file;
  }

  /** Nothing if the passphrase is wrong, or there is nobody to ask. */
  unlock(text: string, passphrase: string | undefined, path?: string): Promise<Ssh2.ParsedKey | undefined> {
    const name = `${passphrase ?? ''}\0${text}`;
    let key = this.#unlocked.get(name);
    if (!key) {
      const parsed = this.#parse(text, passphrase);
      key = parsed || !path ? Promise.resolve(parsed) : this.#fleet.oneAtATime(() => this.#ask(text, path));
      this.#unlocked.set(name, key);
    }
    return key;
  }

  /** An agent that offers only the keys that `choose` picks, in its order. */
  async agent(
    socket: string,
    choose: (keys: Ssh2.ParsedKey[]) => Ssh2.ParsedKey[],
  ): Promise<{ agent: Ssh2.BaseAgent; keys: Ssh2.ParsedKey[] }> {
    const agent = new this.#ssh2.OpenSSHAgent(socket);
    let listed = this.#agents.get(socket);
    if (!listed) {
      listed = new Promise<Ssh2.ParsedKey[]>((resolve) => agent.getIdentities((_, keys) => resolve((keys ?? []) as Ssh2.ParsedKey[])));
      this.#agents.set(socket, listed);
      void listed.then(() => this.#agents.delete(socket));
    }
    const keys = choose(await listed);
    agent.getIdentities = (done) => done(undefined, keys);
    return { agent, keys };
  }

  #parse(text: string, passphrase?: string): Ssh2.ParsedKey | undefined {
    const key = this.#ssh2.utils.parseKey(text, passphrase);
    return key instanceof Error ? undefined : key;
  }

  #read(path: string, exposed: boolean): KeyFile {
    const text = readOptional(path);
    if (text === undefined) return { path, problem: `${path} cannot be read` };
    const key = this.#ssh2.utils.parseKey(text);
    const beside = (): Buffer | undefined => this.#parse(readOptional(`${path}.pub`) ?? '')?.getPublicSSH() ?? embeddedPublicKey(text);
    if (!(key instanceof Error) && !key.isPrivateKey()) return { path, public: key.getPublicSSH() };
    if (exposed) return { path, public: beside(), problem: `the permissions of ${path} are too open, so that key was ignored` };
    if (!(key instanceof Error)) return { path, private: key, public: key.getPublicSSH() };
    const open = beside();
    const locked = /passphrase/i.test(key.message) && !open?.includes('sk-');
    return locked ? { path, public: open, locked: text } : { path, foreign: true };
  }

  async #ask(text: string, path: string): Promise<Ssh2.ParsedKey | undefined> {
    for (let tries = 0; tries < 3; tries++) {
      const passphrase = await this.#fleet.context.prompt?.({ message: `Enter passphrase for key '${path}': `, hidden: true });
      if (!passphrase) return undefined;
      const key = this.#parse(text, passphrase);
      if (key) return key;
    }
    return undefined;
  }
}

/** OpenSSH's own format keeps the public key in the clear, after three strings and a count. */
function embeddedPublicKey(text: string): Buffer | undefined {
  const bytes = Buffer.from(/BEGIN OPENSSH PRIVATE KEY-----([^-]+)/.exec(text)?.[1] ?? '', 'base64');
  let at = 'openssh-key-v1\0'.length;
  for (let field = 0; field < 3 && at + 4 <= bytes.length; field++) at += 4 + bytes.readUInt32BE(at);
  return at + 8 <= bytes.length ? bytes.subarray(at + 8, at + 8 + bytes.readUInt32BE(at + 4)) : undefined;
}
