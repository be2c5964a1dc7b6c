import type { Algorithms } from 'ssh2';
import { NeedsSystemSsh } from './failures.ts';
import type { HostConfig } from './host-config.ts';
import { matchesList } from './patterns.ts';

/** What ssh2 has of OpenSSH's defaults, cheapest first. A server that needs anything older gets the system's `ssh`. */
const OFFERS = {
  kexalgorithms: `mlkem768x25519-sha256 curve25519-sha256 curve25519-sha256@libssh.org ecdh-sha2-nistp256 ecdh-sha2-nistp384
    ecdh-sha2-nistp521 diffie-hellman-group14-sha256 diffie-hellman-group16-sha512
    diffie-hellman-group-exchange-sha256 diffie-hellman-group18-sha512`,
  ciphers: 'aes128-gcm@openssh.com aes256-gcm@openssh.com aes128-ctr aes192-ctr aes256-ctr chacha20-poly1305@openssh.com',
  macs: 'hmac-sha2-256-etm@openssh.com hmac-sha2-512-etm@openssh.com hmac-sha2-256 hmac-sha2-512',
  hostkeyalgorithms: 'ssh-ed25519 ecdsa-sha2-nistp256 ecdsa-sha2-nistp384 ecdsa-sha2-nistp521 rsa-sha2-512 rsa-sha2-256',
  pubkeyacceptedalgorithms: 'ssh-ed25519 ecdsa-sha2-nistp256 ecdsa-sha2-nistp384 ecdsa-sha2-nistp521 rsa-sha2-512 rsa-sha2-256',
};

/** The offers that the option leaves. `+` and `^` only add to OpenSSH's defaults, and `-` takes from them. */
export function allowed(config: HostConfig, option: keyof typeof OFFERS): string[] {
  const offers = OFFERS[option].split(/\s+/);
  const list = config.word(option);
  if (list === undefined || /^[+^]/.test(list)) return offers;
  const patterns = list.replace(/^-/, '').split(',');
  const left = offers.filter((name) => matchesList(name, patterns) !== list.startsWith('-'));
  if (left.length === 0) throw new NeedsSystemSsh(`'${option} ${list}'`);
  return left;
}

export function keyTypeOf(algorithm: string): string {
  return algorithm.startsWith('rsa-') ? 'ssh-rsa' : algorithm;
}

/** ssh2 refuses a name that this Node cannot do, but passes over a pattern that matches nothing. */
function exactly(names: readonly string[]): never {
  // Its type declarations do not know of patterns.
  return { remove: [/./], append: names.map((name) => new RegExp(`^${name}$`)) } as never;
}

export function algorithmsFor(config: HostConfig, knownTypes: readonly string[]): Algorithms {
  const unknown = (name: string): number => Number(!knownTypes.includes(keyTypeOf(name)));
  return {
    kex: exactly(allowed(config, 'kexalgorithms')),
    cipher: exactly(allowed(config, 'ciphers')),
    hmac: exactly(allowed(config, 'macs')),
    serverHostKey: exactly(allowed(config, 'hostkeyalgorithms').sort((a, b) => unknown(a) - unknown(b))),
    compress: ['none'],
  };
}
