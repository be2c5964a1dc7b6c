import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { TsibleError } from '../../errors/errors.ts';
import { CHILD_DESCRIPTORS, openChild } from '../transports/child-channel.ts';
import type { Channel, ChannelEnd, ChannelOptions, Transport } from '../transports/transport.ts';
import { joinWords } from '../words.ts';
import { sshArguments } from './arguments.ts';
import { SshFailure } from './failures.ts';
import type { SshFleet } from './fleet.ts';
import type { SshSettings } from './settings.ts';

/** Answers a request for the password or PIN, and refuses any other question, such as whether to trust a host key. */
const ASKPASS = `#!/bin/sh
case $1 in *[Pp]assword*: | *[Pp]assword*:' ' | *PIN*) printf '%s\\n' "$TSIBLE_SSH_SECRET";; *) exit 1;; esac
`;
const SSH_FAILED = 255;
const CONNECTED = 'tsible-connected';

/** SSH through the system's client, with the arguments that Ansible would give it. */
export class SystemTransport implements Transport {
  readonly descriptors = CHILD_DESCRIPTORS;
  readonly #settings: SshSettings;
  readonly #fleet: SshFleet;
  readonly #folder: string;
  readonly #arguments: string[];
  readonly #shared: boolean;
  /** The operator named the control socket, and may have logged in by hand to make it. */
  readonly #borrowed: boolean;
  readonly #askpass: string;
  #stopped: Promise<unknown> = Promise.resolve();
  #used = false;
  #connecting = new Set<Channel>();

  constructor(settings: SshSettings, fleet: SshFleet) {
    if (settings.key)
      throw new TsibleError("ansible_private_key cannot be used with the system's ssh.", { help: 'Use ansible_private_key_file.' });
    const name = `tsible-${randomBytes(6).toString('hex')}`;
    const given = sshArguments(settings);
    this.#settings = settings;
    this.#fleet = fleet;
    this.#folder = settings.controlFolder.replace(/^~(?=\/|$)/, homedir());
    this.#askpass = join(this.#folder, `${name}.askpass`);
    this.#shared = given.some((word) => /controlpersist/i.test(word));
    this.#borrowed = given.some((word) => /controlpath|^-S/i.test(word));
    const defaults = [
      `ServerAliveInterval=${Math.ceil(settings.timeout / 4)}`,
      ...(this.#shared ? [`ControlPath="${join(this.#folder, name)}"`] : []),
      ...(settings.password === undefined ? [] : ['NumberOfPasswordPrompts=1']),
    ];
    this.#arguments = [settings.executable, ...given, ...defaults.flatMap((option) => ['-o', option])];
  }

  async open(argv: readonly string[], options: ChannelOptions = {}): Promise<Channel> {
    await this.#stopped;
    const env = this.#prepare();
    const command = `echo ${CONNECTED}; exec ${joinWords(argv)}`;
    const words = [...this.#arguments, ...(options.terminal ? ['-tt', '-e', 'none'] : ['-T']), this.#settings.host, command];
    // It keeps the operator's terminal, on which it may ask about a host key or for a passphrase.
    const connecting = this.#connecting;
    return this.#fleet.admitSystem(async () => {
      if (connecting !== this.#connecting) throw new SshFailure('the connection was closed', { final: true });
      const channel = await openChild(words, { env, detached: false });
      connecting.add(channel);
      return this.#whenConnected(channel).finally(() => connecting.delete(channel));
    });
  }

  blame({ rc }: ChannelEnd, output: string): Error | undefined {
    return rc === SSH_FAILED ? new SshFailure(output) : undefined;
  }

  close(renewing = false): void {
    for (const channel of this.#connecting) channel.close();
    this.#connecting = new Set();
    if (!this.#used) return;
    this.#used = false;
    rmSync(this.#askpass, { force: true });
    if (!this.#shared || (this.#borrowed && !renewing)) return;
    this.#stopped = openChild([...this.#arguments, '-O', 'stop', this.#settings.host], { env: this.#fleet.context.config.env }).then(
      ({ stdin, stdout, stderr, ended }) => {
        stdin.end();
        stdout.resume();
        stderr.resume();
        return ended;
      },
      () => {},
    );
  }

  #prepare(): NodeJS.ProcessEnv {
    const { password } = this.#settings;
    const { env } = this.#fleet.context.config;
    if (!this.#used && (this.#shared || password !== undefined)) mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    if (!this.#used && password !== undefined) writeFileSync(this.#askpass, ASKPASS, { mode: 0o700 });
    this.#used = true;
    if (password === undefined) return env;
    return { DISPLAY: '-', ...env, SSH_ASKPASS: this.#askpass, SSH_ASKPASS_REQUIRE: 'force', TSIBLE_SSH_SECRET: password };
  }

  /** Waits for the login, which the operator may be part of, so that the shell's own time-out starts after it. */
  #whenConnected(channel: Channel): Promise<Channel> {
    let output = '';
    let connected = false;
    const listen = (chunk: Buffer): void => void (output = (output + chunk.toString()).slice(-4096));
    channel.stderr.on('data', listen);
    return new Promise((resolve, reject) => {
      channel.stdout.once('data', (chunk: Buffer) => {
        connected = true;
        channel.stdout.pause().unshift(Buffer.from(chunk.toString('latin1').replace(new RegExp(`${CONNECTED}\r?\n`), ''), 'latin1'));
        channel.stderr.off('data', listen).pause().unshift(Buffer.from(output));
        resolve(channel);
      });
      void channel.ended.then(({ reason = '' }) => {
        if (connected) return;
        channel.close();
        reject(new SshFailure(output.trim() || reason, { final: /Permission denied|Host key verification failed/.test(output) }));
      });
    });
  }
}
