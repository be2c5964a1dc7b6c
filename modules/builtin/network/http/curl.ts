import { fail, type Host } from 'tsible/sdk';
import { type Answer, CLOSED_EARLY, CUT_SHORT, type Exchange, type Header, NoAnswer } from './exchange.ts';
import { scratchPath } from './scratch.ts';

type Setting = readonly [name: string, value: string | boolean | undefined];

const ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\v': '\\v' };

/** curl's configuration format. It goes to standard input, which keeps credentials out of the process list. */
export function formatConfig(settings: readonly Setting[]): string {
  const quoted = (value: string) => `"${value.replaceAll(/["\\\n\r\t\v]/g, (character) => ESCAPES[character] ?? `\\${character}`)}"`;
  return settings.map(([name, value]) => (typeof value === 'string' ? `${name} = ${quoted(value)}\n` : value ? `${name}\n` : '')).join('');
}

function settingsOf(exchange: Exchange, upload: string | undefined): Setting[] {
  const { url, method, tls, proxy } = exchange;
  const seconds = String(Math.max(1, exchange.timeout));
  const origin = url.protocol === 'ftp:' ? url.href.slice(0, url.href.indexOf('/', 'ftp://'.length)) : url.origin;
  const overHttp = url.protocol !== 'ftp:';
  return [
    ['url', origin + exchange.target],
    // HTTP/2 has no reason phrases, which messages quote. A curl too old for one of these flags only warns of it.
    ...['silent', 'show-error', 'globoff', 'path-as-is', 'http1.1'].map((flag): Setting => [flag, true]),
    method === 'HEAD' ? ['head', true] : ['request', overHttp && method],
    // A name with no value takes out a header that curl would add.
    ...['Accept:', 'Expect:', ...exchange.headers.map(([name, value]) => (value ? `${name}: ${value}` : `${name};`))].map(
      (line): Setting => ['header', line],
    ),
    ['data-binary', upload && `@${upload}`],
    ['dump-header', overHttp && '-'],
    ['output', exchange.saveTo ?? (method === 'HEAD' ? '/dev/null' : undefined)],
    ['connect-timeout', seconds],
    ['speed-limit', '1'],
    ['speed-time', seconds],
    ['proxy', proxy?.href ?? ''],
    ['noproxy', ''],
    ['unix-socket', exchange.unixSocket],
    ['insecure', tls.validate_certs === false],
    ['cacert', tls.ca_path],
    ['capath', tls.ca_path && '/dev/null'],
    ['cert', tls.client_cert?.replaceAll(/[\\:]/g, '\\$&')],
    ['key', tls.client_key],
    ['ciphers', tls.ciphers?.join(':')],
    ['negotiate', exchange.negotiate !== undefined],
    ['user', exchange.negotiate],
  ];
}

/** Splits curl's output into the last head and the body. Interim answers, a proxy's and a challenge that curl met come before. */
export function parseOutput(output: Buffer, negotiating = false, tunnelled = false): Answer {
  const text = output.toString('latin1', 0, 1 << 20);
  const [whole = '', head = ''] = /^(.*?)\r?\n\r?\n/s.exec(text) ?? [];
  const [first = '', ...lines] = head.replaceAll(/\r?\n[ \t]+/g, ' ').split(/\r?\n/);
  const [, code, reason = ''] = /^HTTP\/\S+ (\d+) ?(.*)$/.exec(first) ?? [];
  if (code === undefined) throw NoAnswer.reading(`connection was closed before a valid response was received: ${first}`);
  const [status, body] = [Number(code), output.subarray(whole.length)];
  if ((status < 200 || tunnelled || (negotiating && status === 401)) && text.startsWith('HTTP/', whole.length))
    return parseOutput(body, negotiating);
  const headers = lines.map((line): Header => [line.slice(0, line.indexOf(':')), line.slice(line.indexOf(':') + 1).trim()]);
  return { status, reason: reason.trim(), headers, body };
}

function failureOf(rc: number, stderr: string, answered: boolean): NoAnswer {
  const detail = /^curl: \(\d+\) (.*)/m.exec(stderr)?.[1] ?? stderr.trim();
  if (rc === 23 || rc === 26) fail(`curl could not use a file on the host: ${detail}`);
  if (rc === 60 || rc === 51) return NoAnswer.untrusted(detail.replace('SSL certificate problem: ', ''));
  if (rc === 28 && (answered || detail.includes('too slow'))) return NoAnswer.reading('timed out');
  if (rc === 52 || rc === 18) return NoAnswer.reading(rc === 52 ? CLOSED_EARLY : CUT_SHORT);
  return rc === 56 ? NoAnswer.reading(detail) : NoAnswer.connecting(detail);
}

export async function exchangeByCurl(host: Host, exchange: Exchange): Promise<Answer> {
  const { body } = exchange;
  const upload = body instanceof Uint8Array ? await scratchPath(host) : body?.path;
  const copied = body instanceof Uint8Array ? upload : undefined;
  const [, ran] = await Promise.all([
    copied && host.script('cat >"$1"', [copied], { stdin: body as Uint8Array }),
    // -q keeps the user's .curlrc out of it.
    host.exec(['curl', '-q', '--config', '-'], { stdin: formatConfig(settingsOf(exchange, upload)) }),
    copied && host.remove(copied),
  ]);
  if (ran.rc !== 0) throw failureOf(ran.rc, ran.stderr, ran.stdoutBytes.length > 0);
  if (exchange.url.protocol === 'ftp:') return { status: 200, reason: 'OK', headers: [], body: ran.stdoutBytes };
  return parseOutput(ran.stdoutBytes, exchange.negotiate !== undefined, Boolean(exchange.proxy) && exchange.url.protocol === 'https:');
}
