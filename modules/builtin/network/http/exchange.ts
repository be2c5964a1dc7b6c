import type { Host } from 'tsible/sdk';

export type Header = readonly [name: string, value: string];

/** Bytes on the controller, or a file on the host. */
export type Body = Uint8Array | { readonly path: string };

export interface TlsSettings {
  readonly validate_certs?: boolean;
  readonly ca_path?: string;
  readonly client_cert?: string;
  readonly client_key?: string;
  readonly ciphers?: readonly string[];
}

/** One request and its answer, with no redirect followed and no challenge met. */
export interface Exchange {
  readonly url: URL;
  /** The path and query as they were written, which `URL` would tidy. */
  readonly target: string;
  readonly method: string;
  readonly headers: readonly Header[];
  readonly body: Body | undefined;
  /** The file on the host that takes the answer's body, which otherwise comes back in `Answer.body`. */
  readonly saveTo: string | undefined;
  readonly proxy: URL | undefined;
  readonly unixSocket: string | undefined;
  /** Seconds of silence. */
  readonly timeout: number;
  readonly tls: TlsSettings;
  /** Kerberos credentials as `user:password`, or `:` for the user's ticket. */
  readonly negotiate: string | undefined;
}

export interface Answer {
  readonly status: number;
  readonly reason: string;
  readonly headers: readonly Header[];
  readonly body: Buffer;
}

export type Transport = (host: Host, exchange: Exchange) => Promise<Answer>;

/** No answer came. The messages are those of Python's urllib, since playbooks look for words in them. */
export class NoAnswer extends Error {
  static connecting(detail: string): NoAnswer {
    const known = [
      [/refused|Couldn't connect|Could not connect/i, '[Errno 111] Connection refused'],
      [/resolve|not known|name resolution|bad (address|hostname)/i, '[Errno -2] Name or service not known'],
      [/timed out|timeout/i, 'timed out'],
    ] as const;
    return new NoAnswer(`Request failed: <urlopen error ${known.find(([pattern]) => pattern.test(detail))?.[1] ?? detail}>`);
  }

  static untrusted(detail: string): NoAnswer {
    return new NoAnswer(`Request failed: <urlopen error [SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: ${detail}>`);
  }

  static reading(detail: string): NoAnswer {
    return new NoAnswer(`Connection failure: ${detail}`);
  }
}

export const CLOSED_EARLY = 'Remote end closed connection without response';
export const CUT_SHORT = 'Incomplete read: the connection closed before the whole body came';

export function headerValues(headers: readonly Header[], name: string): string[] {
  return headers.filter(([key]) => key.toLowerCase() === name).map(([, value]) => value);
}

export function headerValue(headers: readonly Header[], name: string): string | undefined {
  return headerValues(headers, name)[0];
}

/** A parameter of a header's value, such as `charset` or `filename`. */
export function headerParameter(value: string | undefined, name: string): string | undefined {
  const [, quoted, bare] = new RegExp(`(?:^|[;,\\s])${name}=(?:"((?:[^"\\\\]|\\\\.)*)"|([^;,]*))`, 'i').exec(value ?? '') ?? [];
  return quoted?.replaceAll(/\\(.)/g, '$1') ?? bare?.trim();
}

export function withoutHeaders(headers: readonly Header[], names: readonly string[]): Header[] {
  return headers.filter(([key]) => !names.some((name) => name.toLowerCase() === key.toLowerCase()));
}

/** Lays headers over others of the same name. */
export function withHeaders(headers: readonly Header[], over: readonly Header[]): Header[] {
  return [
    ...withoutHeaders(
      headers,
      over.map(([name]) => name),
    ),
    ...over,
  ];
}
