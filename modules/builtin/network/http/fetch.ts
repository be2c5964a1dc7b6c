import { unescape } from 'node:querystring';
import { gunzipSync } from 'node:zlib';
import { fail, type Host, isDict, str, type Value } from 'tsible/sdk';
import { answerChallenge, basicAuthorization, type Credentials, credentialsIn, netrcCredentials } from './authorization.ts';
import { CookieJar } from './cookies.ts';
import { exchangeByCurl } from './curl.ts';
import {
  type Answer,
  type Body,
  type Header,
  headerValue,
  headerValues,
  NoAnswer,
  type TlsSettings,
  type Transport,
  withHeaders,
  withoutHeaders,
} from './exchange.ts';
import { proxyFor } from './proxy.ts';
import { scratchPath } from './scratch.ts';

/** A module's options, under their own names, and what it adds to them. */
export interface Request extends TlsSettings {
  readonly url: string;
  readonly method?: string;
  readonly headers?: Value;
  readonly http_agent?: string;
  readonly url_username?: string;
  readonly url_password?: string;
  readonly force_basic_auth?: boolean;
  readonly use_gssapi?: boolean;
  readonly use_netrc?: boolean;
  readonly use_proxy?: boolean;
  readonly unix_socket?: string;
  readonly timeout?: number;
  readonly force?: boolean;
  readonly decompress?: boolean;
  readonly follow_redirects?: string;
  readonly unredirected_headers?: readonly string[];
  readonly payload?: Body;
  readonly contentType?: string;
  /** Seconds since 1970. */
  readonly modifiedSince?: number;
  readonly saveTo?: string;
}

export interface Response extends Omit<Answer, 'reason'> {
  /** Where the redirects ended. */
  readonly url: string;
  /** The status is one of the 200s. It is -1 if no answer came. */
  readonly ok: boolean;
  readonly msg: string;
  readonly cookies: CookieJar;
}

interface Hop {
  readonly address: string;
  readonly method: string;
  readonly headers: readonly Header[];
  readonly body: Body | undefined;
}

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MOST_REDIRECTS = 10;
const NO_BODY = Buffer.alloc(0);

function parseUrl(address: string, base?: string): URL {
  const url = URL.parse(address, base);
  if (!url) fail(`unknown url type: '${address}'`, { url: address, status: -1 });
  if (!['http:', 'https:', 'ftp:'].includes(url.protocol)) throw NoAnswer.connecting(`unknown url type: ${url.protocol.slice(0, -1)}`);
  return url;
}

function targetOf(address: string): string {
  const target = address
    .trim()
    .replace(/^[^/]*\/\/[^/?#]*/, '')
    .replace(/#.*/s, '')
    .replaceAll(/[^!-~]+/g, encodeURIComponent);
  return target.startsWith('/') ? target : `/${target}`;
}

function firstHeaders(request: Request, eager: Credentials | undefined): Header[] {
  const { force, modifiedSince, payload, contentType = payload && 'application/x-www-form-urlencoded' } = request;
  const implied = Object.entries({
    'Accept-Encoding': 'identity',
    'Content-Type': contentType,
    'User-Agent': request.http_agent ?? 'ansible-httpget',
    'Cache-Control': force ? 'no-cache' : undefined,
    'If-Modified-Since': force || modifiedSince === undefined ? undefined : new Date(modifiedSince * 1000).toUTCString(),
    Connection: 'close',
  }).filter((header): header is [string, string] => Boolean(header[1]));
  const given = isDict(request.headers) ? Array.from(request.headers, ([name, value]): Header => [str(name), str(value)]) : [];
  const broken = given.find(([name, value]) => !/^[!-9;-~]+$/.test(name) || name.startsWith('@') || /[\r\n\0]/.test(value));
  if (broken)
    fail(`Invalid header ${JSON.stringify(broken[0])}: its name must be one word, and its value one line.`, {
      url: request.url,
      status: -1,
    });
  return withHeaders(withHeaders(implied, given), eager ? [['Authorization', basicAuthorization(eager)]] : []);
}

function follows(policy: string, status: number, method: string): boolean {
  const reads = method === 'GET' || method === 'HEAD';
  if (policy === 'urllib2' || policy === 'urllib') return reads || (method === 'POST' && status <= 303);
  return policy === 'all' || policy === 'yes' || (policy === 'safe' && reads);
}

function redirected(request: Request, hop: Hop, { status, headers: received }: Answer): Hop | undefined {
  const location = headerValue(received, 'location') ?? headerValue(received, 'uri');
  if (location === undefined || !REDIRECTS.has(status) || !follows(request.follow_redirects ?? 'urllib2', status, hop.method))
    return undefined;
  const address = parseUrl(location, hop.address).href;
  const headers = withoutHeaders(hop.headers, request.unredirected_headers ?? []);
  if (status >= 307) return { ...hop, address, headers };
  const method = hop.method === 'HEAD' || (status === 301 && hop.method !== 'POST') ? hop.method : 'GET';
  return { address, method, headers: withoutHeaders(headers, ['content-length', 'content-type', 'transfer-encoding']), body: undefined };
}

async function chooseTransport(host: Host): Promise<Transport> {
  if ((await host.script('command -v curl')).rc === 0) return exchangeByCurl;
  return (await import('./tunnel.ts')).exchangeByTunnel;
}

async function readNetrc(host: Host): Promise<string> {
  return (await host.script('file=${NETRC:-$HOME/.netrc}; [ ! -r "$file" ] || cat <"$file"')).stdout;
}

async function unpack(host: Host, { saveTo }: Request, body: Buffer): Promise<Buffer> {
  if (saveTo !== undefined) {
    const ran = await host.script('[ ! -s "$1" ] || { gzip -dc <"$1" >"$1.plain" && mv -f "$1.plain" "$1"; }', [saveTo]);
    return ran.rc === 0 ? body : fail(`gzip could not unpack the answer: ${ran.stderr.trim()}`);
  }
  try {
    return body.length > 0 ? gunzipSync(body, { maxOutputLength: 1 << 29 }) : body;
  } catch {
    return fail('The answer is marked as gzip, but is damaged or unpacks to more than 512 MB.');
  }
}

async function fetchFile(host: Host, { url, saveTo }: Request): Promise<Answer> {
  const path = unescape(url.replace(/^file:(\/\/[^/]*)?/, ''));
  const [stat, ran] = await Promise.all([
    host.stat(path, { follow: true }),
    host.script(saveTo === undefined ? 'cat <"$1"' : 'cat <"$1" >"$2"', [path, saveTo ?? '']),
  ]);
  if (!stat || ran.rc !== 0) throw NoAnswer.connecting(stat ? ran.stderr.trim() : `[Errno 2] No such file or directory: '${path}'`);
  const headers: Header[] = [
    ['Content-Length', String(stat.size)],
    ['Last-Modified', new Date(stat.mtime * 1000).toUTCString()],
  ];
  return { status: 200, reason: 'OK', headers, body: ran.stdoutBytes };
}

async function fetchRemote(host: Host, request: Request, cookies: CookieJar): Promise<Answer & { url: string }> {
  const first = parseUrl(request.url);
  const { url_username: user, url_password: password = '', use_gssapi: kerberos } = request;
  const credentials = user ? { user, password } : credentialsIn(first);
  const [transport, environment, netrc] = await Promise.all([
    chooseTransport(host),
    request.use_proxy === false || request.unix_socket ? new Map<string, string>() : host.environment(),
    credentials || kerberos || request.use_netrc === false ? '' : readNetrc(host),
  ]);
  const send = async ({ address, method, headers, body }: Hop) => {
    const url = parseUrl(address);
    const carried = cookies.text(url);
    const answer = await transport(host, {
      url,
      target: targetOf(address),
      method,
      body,
      headers: withHeaders(carried ? [['Cookie', carried]] : [], headers),
      saveTo: request.saveTo,
      proxy: proxyFor(url, environment),
      unixSocket: request.unix_socket,
      timeout: request.timeout ?? 10,
      tls: request,
      negotiate: kerberos ? `${credentials?.user ?? ''}:${credentials?.password ?? ''}` : undefined,
    });
    cookies.take(url, headerValues(answer.headers, 'set-cookie'));
    return answer;
  };

  const eager = request.force_basic_auth && credentials && !kerberos ? credentials : netrcCredentials(netrc, first.hostname);
  const address = user || first.protocol === 'ftp:' ? request.url : request.url.replace(/\/\/[^/?#]*@/, '//');
  let hop: Hop = { address, method: request.method ?? 'GET', headers: firstHeaders(request, eager), body: request.payload };
  for (let count = 0; ; count++) {
    let answer = await send(hop);
    // Only the server that the credentials were given for may ask for them.
    if (answer.status === 401 && credentials && !eager && !kerberos && parseUrl(hop.address).host === first.host) {
      const authorization = answerChallenge(
        headerValues(answer.headers, 'www-authenticate'),
        credentials,
        hop.method,
        targetOf(hop.address),
      );
      if (authorization) answer = await send({ ...hop, headers: withHeaders(hop.headers, [['Authorization', authorization]]) });
    }
    const next = redirected(request, hop, answer);
    if (!next) return { ...answer, url: hop.address };
    if (count === MOST_REDIRECTS) return { ...answer, reason: `${answer.reason}, after too many redirects`, url: hop.address };
    hop = next;
  }
}

/** Makes a request from the host. Neither an error status nor the lack of an answer is thrown. */
export async function fetchUrl(host: Host, request: Request): Promise<Response> {
  host.defer?.();
  const cookies = new CookieJar();
  try {
    const { reason, ...answer } = request.url.startsWith('file:')
      ? { ...(await fetchFile(host, request)), url: request.url }
      : await fetchRemote(host, request, cookies);
    const { status, headers } = answer;
    if (status < 200 || status > 299) return { ...answer, url: request.url, ok: false, msg: `HTTP Error ${status}: ${reason}`, cookies };
    const packed =
      request.decompress !== false && request.method !== 'HEAD' && headerValue(headers, 'content-encoding')?.toLowerCase() === 'gzip';
    const body = packed ? await unpack(host, request, answer.body) : answer.body;
    return { ...answer, body, ok: true, msg: `OK (${headerValue(headers, 'content-length') ?? 'unknown'} bytes)`, cookies };
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    return { status: -1, headers: [], body: NO_BODY, url: request.url, ok: false, msg: error.message, cookies };
  }
}

/** The body of a URL that has to be there, such as a signing key. */
export async function download(host: Host, request: Request): Promise<Buffer> {
  const { ok, msg, body } = await fetchUrl(host, request);
  return ok ? body : fail(`Failure downloading ${request.url.replace(/\/\/[^/?#]*@/, '//')}, ${msg}`);
}

/** Saves a URL in the shell's private folder, and gives the path. */
export async function downloadTemporary(host: Host, request: Request, suffix: string): Promise<string> {
  const saveTo = await scratchPath(host, suffix);
  await download(host, { ...request, saveTo });
  return saveTo;
}
