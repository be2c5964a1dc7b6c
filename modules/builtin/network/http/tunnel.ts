// For hosts without curl: the controller speaks HTTP and TLS over a socket that the host opens.
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { connect, type ConnectionOptions } from 'node:tls';
import { fail, type Host, messageOf, TsibleError } from 'tsible/sdk';
import { basicAuthorization, credentialsIn } from './authorization.ts';
import { type Answer, CLOSED_EARLY, CUT_SHORT, type Exchange, type Header, NoAnswer, type TlsSettings, withHeaders } from './exchange.ts';
import { openRelay } from './relay.ts';

const TRUSTED = `cat "\${SSL_CERT_FILE:-/dev/null}" "\${SSL_CERT_DIR:-/dev/null}"/* /etc/ssl/certs/ca-certificates.crt \\
  /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem /etc/ssl/cert.pem /etc/ansible/*.pem /etc/ansible/*.crt 2>/dev/null; :`;

/** Bytes a millisecond. How far an upload has come cannot be seen from here, so the wait for its answer allows for this pace. */
const SLOWEST_UPLOAD = 100;

async function readOnHost(host: Host, path: string | undefined): Promise<Buffer | undefined> {
  return path === undefined ? undefined : ((await host.read(path)) ?? fail(`The file ${path} does not exist on the host.`));
}

/** The host's authorities decide what is trusted, never the controller's. */
async function tlsOptions(host: Host, { validate_certs: validate = true, ...tls }: TlsSettings): Promise<ConnectionOptions> {
  const [ca, cert, key] = await Promise.all([
    tls.ca_path === undefined && validate ? host.script(TRUSTED).then((ran) => ran.stdoutBytes) : readOnHost(host, tls.ca_path),
    readOnHost(host, tls.client_cert),
    readOnHost(host, tls.client_key),
  ]);
  return { ca: ca ? [ca] : [], cert, key: key ?? cert, ciphers: tls.ciphers?.join(':'), rejectUnauthorized: validate };
}

function addressOf(url: URL): [name: string, port: string] {
  return [url.hostname.replaceAll(/^\[|\]$/g, ''), url.port || (url.protocol === 'https:' ? '443' : '80')];
}

function proxyHeaders(proxy: URL): Header[] {
  const credentials = credentialsIn(proxy);
  return credentials ? [['Proxy-Authorization', basicAuthorization(credentials)]] : [];
}

async function connectThrough(socket: Duplex, proxy: URL, url: URL): Promise<void> {
  const path = `${url.hostname}:${addressOf(url)[1]}`;
  const headers = Object.fromEntries([['Host', path], ...proxyHeaders(proxy)]);
  const [answer] = (await once(request({ createConnection: () => socket, method: 'CONNECT', path, headers }).end(), 'connect')) as [
    IncomingMessage,
  ];
  if (answer.statusCode !== 200) throw NoAnswer.connecting(`Tunnel connection failed: ${answer.statusCode} ${answer.statusMessage}`);
}

async function secure(socket: Duplex, url: URL, options: ConnectionOptions): Promise<Duplex> {
  const [name] = addressOf(url);
  const secured = connect({ ...options, socket, host: name, servername: isIP(name) ? undefined : name });
  try {
    await once(secured, 'secureConnect');
  } catch (error) {
    if (error instanceof NoAnswer || error instanceof TsibleError) throw error;
    throw secured.authorizationError ? NoAnswer.untrusted(messageOf(error)) : NoAnswer.connecting(`[SSL] ${messageOf(error).trim()}`);
  }
  return secured;
}

async function converse(host: Host, socket: Duplex, exchange: Exchange, body: Uint8Array | undefined): Promise<Answer> {
  const { url, proxy, method, saveTo } = exchange;
  const forwarded = proxy !== undefined && url.protocol === 'http:';
  const implied: Header[] = [['Host', url.host], ...(forwarded ? proxyHeaders(proxy) : [])];
  if (body) implied.push(['Content-Length', String(body.length)]);
  // Node writes a header's characters as bytes.
  const headers = withHeaders(implied, exchange.headers).flatMap(([name, value]) => [name, Buffer.from(value).toString('latin1')]);
  const path = (forwarded ? url.origin : '') + exchange.target;
  const sent = request({ createConnection: () => socket, method, path, headers, maxHeaderSize: 1 << 20 });
  const [answer] = (await once(sent.on('error', () => {}).end(body), 'response')) as [IncomingMessage];
  const received = answer.rawHeaders.flatMap((name, at, all): Header[] => (at % 2 === 0 ? [[name, all[at + 1] ?? '']] : []));
  const head = { status: answer.statusCode ?? -1, reason: answer.statusMessage ?? '', headers: received };
  if (saveTo === undefined) return { ...head, body: await buffer(answer) };
  await host.write(saveTo, answer, { mode: 0o600 });
  return { ...head, body: Buffer.alloc(0) };
}

export async function exchangeByTunnel(host: Host, exchange: Exchange): Promise<Answer> {
  const { url, proxy, unixSocket, body: source } = exchange;
  if (url.protocol === 'ftp:') fail('An ftp:// URL needs curl on the host.');
  if (exchange.negotiate !== undefined) fail('use_gssapi needs curl on the host.');
  const [tls, body] = await Promise.all([
    url.protocol === 'https:' ? tlsOptions(host, exchange.tls) : undefined,
    source === undefined || source instanceof Uint8Array ? source : readOnHost(host, source.path),
  ]);
  const [address, port] = unixSocket === undefined ? addressOf(proxy ?? url) : [unixSocket, ''];
  const relay = await openRelay(host, address, port, () => silence.refresh());
  let connected = false;
  // A reader that holds the stream back is not a silent server.
  const expire = () =>
    relay.readableLength > 0
      ? silence.refresh()
      : relay.destroy(connected ? NoAnswer.reading('timed out') : NoAnswer.connecting('timed out'));
  const silence: NodeJS.Timeout = setTimeout(expire, Math.max(1, exchange.timeout) * 1000 + (body?.length ?? 0) / SLOWEST_UPLOAD);
  relay.on('error', () => {}).once('connect', () => (connected = true));
  try {
    if (tls && proxy) await connectThrough(relay, proxy, url);
    return await converse(host, tls ? await secure(relay, url, tls) : relay, exchange, body);
  } catch (error) {
    const cause = relay.errored instanceof NoAnswer || relay.errored instanceof TsibleError ? relay.errored : error;
    if (cause instanceof NoAnswer || cause instanceof TsibleError) throw cause;
    const message = messageOf(cause);
    throw NoAnswer.reading(message === 'socket hang up' ? CLOSED_EARLY : message === 'aborted' ? CUT_SHORT : message);
  } finally {
    clearTimeout(silence);
    relay.destroy();
  }
}
