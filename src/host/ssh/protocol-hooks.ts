/** The two places where tsible reaches below ssh2's public interface. The system tests hold both. */
import type { Client, ParsedKey } from 'ssh2';

type Signer = (data: Buffer, done: (signature: Buffer) => void) => void;

interface Protocol {
  env(channel: number, name: string, value: string, wantReply: boolean): void;
  exec(channel: number, command: string, wantReply: boolean): void;
  authPK(user: string, key: ParsedKey, algorithm: string | undefined, sign?: Signer): void;
}

const protocolOf = (client: Client): Protocol => (client as unknown as { _protocol: Protocol })._protocol;

/**
 * Sends variables before each command and asks for no reply, as OpenSSH does. The `env` option of ssh2 2.0 fails the command
 * if the server declines one, and loses count of the replies unless there is exactly one.
 */
export function sendEnvironment(client: Client, variables: Readonly<Record<string, string>>): void {
  const protocol = protocolOf(client);
  const exec = protocol.exec.bind(protocol);
  protocol.exec = (channel, command, wantReply) => {
    for (const [name, value] of Object.entries(variables)) protocol.env(channel, name, value, false);
    exec(channel, command, wantReply);
  };
}

const RSA_HASHES: Readonly<Record<string, string>> = { 'rsa-sha2-256': 'sha256', 'rsa-sha2-512': 'sha512', 'ssh-rsa': 'sha1' };

/** Signs with a key that is at hand without first asking whether the server would take it, which saves a round trip. */
export function signAtOnce(client: Client): void {
  const protocol = protocolOf(client);
  const offer = protocol.authPK.bind(protocol);
  protocol.authPK = (user, key, algorithm, sign) => {
    const own: Signer = (data, done) => done(key.sign(data, RSA_HASHES[algorithm ?? '']));
    offer(user, key, algorithm, sign ?? (key.isPrivateKey() ? own : undefined));
  };
}
