import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Response } from 'undici';
import { messageOf, TsibleError } from '../errors/errors.ts';
import { withoutCredentials, type Session } from './session.ts';

export interface Request {
  readonly authorization?: string;
  readonly ignoreCerts?: boolean;
  /** Seconds. */
  readonly timeout?: number;
  readonly form?: Record<string, string>;
}

const LARGEST_DOWNLOAD = 2 ** 31;

export function isHttp(address: string): boolean {
  return /^https?:\/\//.test(address);
}

export function basicAuthorization(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

export function httpFailure(address: string, reason: string): TsibleError {
  return new TsibleError(withoutCredentials(`Could not get ${address}: ${reason}`));
}

/** Sends a request and has `read` take the answer. A redirect to another origin does not get the credentials. */
export async function request<T>(session: Session, address: string, options: Request, read: (answer: Response) => Promise<T>): Promise<T> {
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const timeout = (session.flags.timeout ?? options.timeout ?? session.config.get('GALAXY_SERVER_TIMEOUT')) * 1000;
  const tls = { rejectUnauthorized: !(session.flags.ignoreCerts ?? options.ignoreCerts ?? session.config.get('GALAXY_IGNORE_CERTS')) };
  const dispatcher = new EnvHttpProxyAgent({
    connect: { ...tls, timeout },
    requestTls: tls,
    headersTimeout: timeout,
    bodyTimeout: timeout,
  });
  try {
    const url = new URL(address);
    const authorization = url.username
      ? basicAuthorization(decodeURIComponent(url.username), decodeURIComponent(url.password))
      : options.authorization;
    url.username = url.password = '';
    const body = options.form && new URLSearchParams(options.form);
    return await read(
      await fetch(url, { dispatcher, method: body ? 'POST' : 'GET', body, headers: authorization ? { authorization } : {} }),
    );
  } catch (error) {
    if (error instanceof TsibleError) throw error;
    throw httpFailure(address, messageOf(error instanceof Error ? (error.cause ?? error) : error));
  } finally {
    await dispatcher.destroy();
  }
}

/** Saves a file in a temporary folder, and checks it against its SHA-256 sum where that is known. */
export function download(session: Session, address: string, options: Request = {}, sha256?: string): Promise<string> {
  return request(session, address, options, async ({ ok, status, statusText, body }) => {
    if (!ok || !body) throw httpFailure(address, `HTTP ${status} ${statusText}`);
    const file = join(session.folder(), 'archive');
    const hash = createHash('sha256');
    let size = 0;
    await pipeline(
      body,
      async function* (chunks: AsyncIterable<Uint8Array>) {
        for await (const chunk of chunks) {
          size += chunk.length;
          if (size > LARGEST_DOWNLOAD) throw httpFailure(address, 'it is larger than 2 GiB.');
          hash.update(chunk);
          yield chunk;
        }
      },
      createWriteStream(file),
    );
    const actual = hash.digest('hex');
    if (sha256 && actual !== sha256.toLowerCase())
      throw httpFailure(address, `its checksum is ${actual}, but the server promised ${sha256}.`);
    return file;
  });
}
