import { spawnSync } from 'node:child_process';
import { type Arguments, defineLookup, str, TsibleError, type Value } from 'tsible/sdk';
import { linesOf, MAX_OUTPUT } from './commands.ts';

const OPTIONS = {
  split_lines: { type: 'boolean', default: true, description: 'Give the lines, not the whole text.' },
  validate_certs: { type: 'boolean', default: true, description: "Check the server's certificate." },
  ca_path: { type: 'string', description: 'A file of trusted certificates.' },
  ciphers: { type: 'array', items: { type: 'string' }, description: 'The TLS ciphers to offer.' },
  use_proxy: { type: 'boolean', default: true, description: 'Honour the proxy environment variables.' },
  username: { type: 'string', description: 'The user to authenticate as.' },
  password: { type: 'string', secret: true, description: "That user's password." },
  force_basic_auth: { type: 'boolean', default: false, description: 'Send the password without waiting to be asked.' },
  use_gssapi: { type: 'boolean', default: false, description: 'Authenticate with Kerberos.' },
  use_netrc: { type: 'boolean', default: true, description: 'Take credentials from ~/.netrc.' },
  headers: { type: 'object', description: 'Extra request headers.' },
  unredirected_headers: { type: 'array', items: { type: 'string' }, description: 'Headers that must not reach another host.' },
  http_agent: { type: 'string', default: 'ansible-httpget', description: 'The User-Agent header.' },
  force: { type: 'boolean', default: false, description: 'Ask caches for a fresh copy.' },
  follow_redirects: { type: 'string', default: 'urllib2', description: 'With none or no, a redirect is an error.' },
  timeout: { type: 'number', default: 10, description: 'Seconds of silence to wait for.' },
  unix_socket: { type: 'string', description: 'A socket to connect through.' },
} as const;

type Request = Arguments<typeof OPTIONS, never, Value>;

/** A curl configuration. It goes on standard input, so that no secret shows in the process list. */
function configure(url: string, args: Request): string {
  const headers = Object.entries({ ...args.headers, ...(args.force && { 'Cache-Control': 'no-cache' }) });
  const exposed = args.unredirected_headers?.find((name) => !/^(?:authorization|cookie)$/i.test(name));
  if (exposed) throw new TsibleError(`unredirected_headers supports only Authorization and Cookie, not '${exposed}'.`);
  const settings: [string, string | boolean | undefined][] = [
    ['url', url],
    ['user-agent', args.http_agent],
    ['connect-timeout', String(args.timeout)],
    ['speed-time', String(Math.ceil(args.timeout))],
    ['location', true],
    ['max-redirs', /^(?:no|none|false)$/i.test(args.follow_redirects) ? '0' : '10'],
    ['insecure', !args.validate_certs],
    ['cacert', args.ca_path],
    ['ciphers', args.ciphers?.join(':')],
    ['noproxy', !args.use_proxy && '*'],
    ['unix-socket', args.unix_socket],
    ['netrc-optional', args.use_netrc],
    ['user', (args.username !== undefined || args.use_gssapi) && `${args.username ?? ''}:${args.password ?? ''}`],
    [args.use_gssapi ? 'negotiate' : 'anyauth', args.use_gssapi || (args.username !== undefined && !args.force_basic_auth)],
    ...headers.map(([name, value]): [string, string] => [
      'header',
      `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
    ]),
  ];
  const broken = settings.find(([, value]) => typeof value === 'string' && /[\r\n]/.test(value));
  if (broken) throw new TsibleError(`The ${broken[0]} of a url lookup cannot hold a line break.`);
  return settings
    .map(([name, value]) => (value === true ? `${name}\n` : value ? `${name} = "${value.replace(/["\\]/g, '\\$&')}"\n` : ''))
    .join('');
}

export const url = defineLookup({
  name: 'url',
  summary: 'What URLs hold, fetched from the controller with curl.',
  exact: true,
  options: OPTIONS,
  run: (terms, args) =>
    terms.map(str).flatMap((address) => {
      const flags = ['--disable', '--silent', '--show-error', '--fail', '--globoff', '--config', '-'];
      const { error, status, stdout, stderr } = spawnSync('curl', flags, { input: configure(address, args), maxBuffer: MAX_OUTPUT });
      if (error) throw new TsibleError('The url lookup could not run curl on the controller.', { cause: error });
      const shown = address.replace(/(?<=\/\/)[^/]*@/, '');
      if (status !== 0) {
        throw new TsibleError(`${status === 22 ? 'Received HTTP error' : 'Failed lookup url'} for ${shown} : ${stderr.toString().trim()}`);
      }
      return args.split_lines ? linesOf(stdout.toString()) : [stdout.toString()];
    }),
});
