import { messageOf } from '../../errors/errors.ts';
import { NeedsSystemSsh, SshFailure } from './failures.ts';
import type { SshFleet } from './fleet.ts';
import type { HostConfig } from './host-config.ts';
import { fingerprint, keyType, type KnownHostsFile, type KnownKey } from './known-hosts.ts';

const POLICIES = new Map([
  ['yes', 'yes'],
  ['true', 'yes'],
  ['ask', 'ask'],
  ['accept-new', 'accept-new'],
  ['no', 'no'],
  ['off', 'no'],
  ['false', 'no'],
]);

function refusal(reason: string, help?: string): SshFailure {
  return new SshFailure(`${reason} Host key verification failed.`, { final: true, help });
}

/** The size of the modulus, which is the last of an RSA key's three fields. */
function rsaBits(key: Buffer): number {
  let at = 0;
  for (let field = 0; field < 2; field++) at += 4 + key.readUInt32BE(at);
  return BigInt(`0x${key.toString('hex', at + 4)}`).toString(2).length;
}

/** Decides, as OpenSSH does, whether one connection's host key is to be trusted. */
export class HostKeyCheck {
  /** Checking is off and the key differs from the known one, so the host gets no password and no agent. */
  suspect = false;
  /** The types of key on record, which the server is asked for first. */
  readonly knownTypes: readonly string[];
  readonly #config: HostConfig;
  readonly #fleet: SshFleet;
  readonly #name: string;
  readonly #policy: string;
  readonly #ownFiles: KnownHostsFile[];
  readonly #files: KnownHostsFile[];
  #known: KnownKey[];
  #accepted: Buffer | undefined;

  constructor(config: HostConfig, fleet: SshFleet) {
    const files = (option: string, fallback: string[]): KnownHostsFile[] =>
      (config.words(option) ?? fallback).filter((path) => path !== 'none').map((path) => fleet.knownHosts(config.path(path)));
    const policy = POLICIES.get(config.word('stricthostkeychecking')?.toLowerCase() ?? 'ask');
    if (!policy) throw new NeedsSystemSsh('the value of StrictHostKeyChecking');
    this.#config = config;
    this.#fleet = fleet;
    this.#policy = policy;
    this.#name = config.word('hostkeyalias')?.toLowerCase() ?? (config.port === 22 ? config.host : `[${config.host}]:${config.port}`);
    this.#ownFiles = files('userknownhostsfile', ['~/.ssh/known_hosts', '~/.ssh/known_hosts2']);
    this.#files = [...this.#ownFiles, ...files('globalknownhostsfile', ['/etc/ssh/ssh_known_hosts', '/etc/ssh/ssh_known_hosts2'])];
    this.#known = this.#lookUp(this.#name);
    if (this.#known.some(({ marker }) => marker === '@cert-authority')) throw new NeedsSystemSsh('a certificate authority in known_hosts');
    const plain = this.#known.filter(({ marker }) => !marker);
    this.knownTypes = (plain.length > 0 || config.port === 22 ? plain : this.#lookUp(config.host)).map(({ type }) => type);
  }

  /** Rejects unless the key may be used. `beforePrompt` is called if the operator has to be asked. */
  async verify(key: Buffer, beforePrompt: () => void): Promise<void> {
    if (this.#accepted) {
      if (!this.#accepted.equals(key)) throw refusal('The host key changed during the connection.');
      return;
    }
    if (keyType(key) === 'ssh-rsa' && rsaBits(key) < (this.#config.number('requiredrsasize') ?? 1024))
      throw refusal('The RSA host key is too short.');
    if (!this.#isSettled(key)) {
      if (this.#policy === 'ask') beforePrompt();
      await this.#fleet.oneAtATime(() => this.#learn(key));
    }
    this.#accepted = key;
  }

  #lookUp(name: string): KnownKey[] {
    return this.#files.flatMap((file) => file.keysOf(name));
  }

  #isSettled(key: Buffer): boolean {
    const name = this.#name;
    const plain = this.#known.filter(({ marker }) => !marker);
    // A key recorded without a port serves for every port that has none of its own.
    const candidates = plain.length === 0 && name.startsWith('[') ? [...this.#known, ...this.#lookUp(this.#config.host)] : this.#known;
    const same = candidates.filter((known) => known.key.equals(key));
    const revoked = same.find(({ marker }) => marker === '@revoked');
    if (revoked) throw refusal(`The host key of ${name} is marked as revoked in ${revoked.where}.`);
    if (same.some(({ marker }) => !marker)) return true;
    const old = plain.find(({ type }) => type === keyType(key)) ?? plain[0];
    if (!old) return false;
    const changed = `REMOTE HOST IDENTIFICATION HAS CHANGED! ${name} now has the key ${fingerprint(key)}, not the one in ${old.where}.`;
    if (this.#policy !== 'no') throw refusal(changed, `If the machine was really replaced, run: ssh-keygen -R '${name}'`);
    this.#fleet.context.warn(`${changed} Host key checking is off, so the run goes on, without passwords or agent forwarding.`);
    return (this.suspect = true);
  }

  async #learn(key: Buffer): Promise<void> {
    if (this.#policy === 'ask') {
      // Another connection to this host may have asked meanwhile.
      this.#known = this.#lookUp(this.#name);
      if (this.#isSettled(key)) return;
    }
    if (this.#policy === 'yes' || (this.#policy === 'ask' && !(await this.#confirm(key)))) {
      const help = `Its ${keyType(key)} key is ${fingerprint(key)}. If that is right, add it to known_hosts.`;
      throw refusal(`No host key is known for ${this.#name}.`, help);
    }
    try {
      this.#ownFiles[0]?.add(this.#name, key, this.#config.flag('hashknownhosts', false));
    } catch (error) {
      this.#fleet.context.warn(`Failed to add ${this.#name} to the list of known hosts: ${messageOf(error)}`);
    }
  }

  async #confirm(key: Buffer): Promise<boolean> {
    if (this.#config.flag('batchmode', false)) return false;
    let message =
      `The authenticity of host '${this.#name}' can't be established.\n${keyType(key)} key fingerprint is ${fingerprint(key)}.\n` +
      'Are you sure you want to continue connecting (yes/no/[fingerprint])? ';
    for (;;) {
      const answer = (await this.#fleet.context.prompt?.({ message }))?.trim() ?? '';
      if (answer.toLowerCase() === 'yes' || answer === fingerprint(key)) return true;
      if (answer === '' || answer.toLowerCase() === 'no') return false;
      message = "Please type 'yes', 'no' or the fingerprint: ";
    }
  }
}
