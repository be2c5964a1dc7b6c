import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import {
  type Arguments,
  change,
  defineModule,
  describeFile,
  exact,
  fail,
  fileOptions,
  type FileStat,
  type ModuleContext,
  parseJson,
  unchanged,
} from 'tsible/sdk';
import { encodeBody } from './http/bodies.ts';
import { headerParameter, headerValue, headerValues } from './http/exchange.ts';
import { fetchUrl, type Response } from './http/fetch.ts';
import { requestOptions } from './http/options.ts';
import { safeName, saveDownload, secondsSince, suggestedName } from './http/saving.ts';
import { scratchPath } from './http/scratch.ts';

const options = {
  ...requestOptions,
  method: { type: 'string', default: 'GET', description: 'The HTTP method.' },
  body: { exact: true, description: 'What to send: text, or data for `body_format` to encode.' },
  body_format: {
    type: 'string',
    default: 'raw',
    enum: ['form-urlencoded', 'json', 'raw', 'form-multipart'],
    description: 'How to encode `body`.',
  },
  src: { type: 'string', format: 'path', description: 'A file to send as the body.' },
  remote_src: { type: 'boolean', default: false, description: 'Files to send are on the host, not the controller.' },
  dest: { type: 'string', format: 'path', description: 'A file or folder on the host to save the answer in.' },
  status_code: { type: 'array', items: { type: 'integer' }, default: [200], description: 'The statuses that count as success.' },
  return_content: { type: 'boolean', default: false, description: 'Give the body as `content`.' },
  follow_redirects: {
    type: 'string',
    default: 'safe',
    enum: ['all', 'no', 'none', 'safe', 'urllib2', 'yes'],
    description: 'Which redirects to follow. `safe` follows those of GET and HEAD.',
  },
  url_username: { type: 'string', aliases: ['user'], description: 'The user for Basic or Digest authentication.' },
  url_password: { type: 'string', aliases: ['password'], secret: true, description: "That user's password." },
  ca_path: { type: 'string', format: 'path', description: 'A PEM file on the host with the only authorities to trust.' },
  unix_socket: { type: 'string', format: 'path', description: 'A Unix socket on the host to connect to instead.' },
  timeout: { type: 'integer', default: 30, description: 'How many seconds of silence to bear.' },
  force: { type: 'boolean', default: false, description: 'Ask caches for a fresh copy.' },
  creates: { type: 'string', format: 'path', description: 'Send nothing if this path exists.' },
  removes: { type: 'string', format: 'path', description: 'Send nothing unless this path exists.' },
  ...fileOptions,
} as const;

type Context = ModuleContext<Arguments<typeof options, 'url'>>;

// A server must not be able to steer the task by naming a header after one of these.
const RESERVED = new Set([
  'changed',
  'failed',
  'skipped',
  'unreachable',
  'rc',
  'warnings',
  'deprecations',
  'exception',
  'diff',
  'results',
  'invocation',
  'add_host',
  'add_group',
]);

function headerKeys({ headers, ok }: Response, url: string): object {
  const names = new Set(headers.map(([name]) => name.toLowerCase()));
  // Of a header that an error repeats, Ansible keeps only the last.
  const entries = Array.from(
    names,
    (name) =>
      [
        name.replaceAll('-', '_'),
        headerValues(headers, name)
          .slice(ok ? 0 : -1)
          .join(', '),
      ] as const,
  );
  const location = headerValue(headers, 'location');
  return {
    ...Object.fromEntries(entries.filter(([key]) => !RESERVED.has(key) && !/^_?ansible_/.test(key))),
    location: location && (/^\w+:\/\//.test(location) ? location : (URL.parse(location, url)?.href ?? location)),
  };
}

function decode(body: Buffer, contentType: string | undefined): string {
  try {
    return new TextDecoder(headerParameter(contentType, 'charset') ?? 'utf-8', { ignoreBOM: true }).decode(body);
  } catch {
    return body.toString();
  }
}

function jsonIn(text: string): object | undefined {
  try {
    return exact(parseJson(text));
  } catch {
    return undefined;
  }
}

async function payloadOf({ args, host, task }: Context) {
  const readFile = async (name: string) => {
    if (args.remote_src) return (await host.read(name)) ?? fail(`Unable to open source file ${name}`, { elapsed: 0 });
    return task.readFile(task.findFile('files', name) ?? fail(`Could not find or access '${name}' on the controller.`));
  };
  const encoded = await encodeBody(args.body ?? null, args.body_format, readFile);
  if (!args.src) return encoded;
  if (!args.remote_src) return { ...encoded, payload: await readFile(args.src) };
  if (!(await host.stat(args.src, { follow: true }))) fail(`Unable to open source file ${args.src}`, { elapsed: 0 });
  return { ...encoded, payload: { path: args.src } };
}

async function save(context: Context, response: Response, saveTo: string, dest: string, seen: FileStat | undefined): Promise<object> {
  const { args, host } = context;
  const name = suggestedName(response.headers) ?? safeName(unescape(posix.basename(new URL(response.url).pathname))) ?? 'index.html';
  const path = seen?.type === 'directory' ? posix.join(dest, name) : dest;
  if (!args.status_code.includes(response.status) || response.status === 304) return { path, ...describeFile(await host.stat(path)) };
  const [, from, current] = await Promise.all([
    host.script(': >>"$1"', [saveTo]),
    host.stat(saveTo, { checksum: 'sha1' }),
    host.stat(path, { follow: true, checksum: 'sha1' }),
  ]);
  return { path, ...(from && (await saveDownload(context, { from, path, current, attributes: args }))), changed: true };
}

async function send(context: Context): Promise<object> {
  const { args, host } = context;
  const { url, dest } = args;
  const method = args.method.toUpperCase();
  if (!/^[A-Z]+$/.test(method)) fail("Parameter 'method' needs to be a single word in uppercase, like GET or POST.");
  const [encoded, seen, saveTo] = await Promise.all([
    payloadOf(context),
    dest ? host.stat(dest, { follow: true }) : undefined,
    dest ? scratchPath(host) : undefined,
  ]);
  const started = Date.now();
  const response = await fetchUrl(host, {
    ...args,
    ...encoded,
    method,
    saveTo,
    modifiedSince: seen?.type === 'file' ? seen.mtime : undefined,
  });
  const { status, ok, cookies } = response;
  const elapsed = secondsSince(started);

  const contentType = headerValue(response.headers, 'content-type');
  const isJson = /^[^/]*\/([^;,+]*\+)?(json|javascript)\s*([;,]|$)/i.test(contentType ?? '');
  const body = saveTo && (isJson || args.return_content) ? await host.read(saveTo) : response.body;
  const text = decode(body ?? response.body, contentType);
  const saved = dest && saveTo && status !== -1 ? await save(context, response, saveTo, dest, seen) : {};
  if (saveTo) await host.remove(saveTo);
  const result = {
    ...headerKeys(response, url),
    ...(ok && { cookies: Object.fromEntries(cookies.pairs()), cookies_string: cookies.text() }),
    content: args.return_content ? text : undefined,
    body: !ok && status !== -1 && !isJson && !args.return_content && args.status_code.includes(status) ? text : undefined,
    json: isJson ? jsonIn(text) : undefined,
    redirected: response.url !== url,
    url: response.url,
    status,
    elapsed,
    changed: false,
    ...saved,
  };
  if (!args.status_code.includes(status))
    fail(`Status code was ${status} and not [${args.status_code.join(', ')}]: ${response.msg}`, result);
  return { ...result, msg: response.msg };
}

export default defineModule({
  name: 'uri',
  summary: 'Send an HTTP request from the host.',
  options,
  required: ['url'],
  mutuallyExclusive: [['body', 'src']],
  checkMode: false,
  acts: true,
  returns: {
    status: 'The HTTP status, or -1 if no answer came. Each header is a key too, such as `content_type`.',
    content: 'The body, with `return_content`.',
    json: 'The body as data, if it is JSON.',
    cookies: 'The cookies that were set.',
    cookies_string: 'The same, as the value of a `Cookie` header.',
    url: 'Where the redirects ended.',
    redirected: 'Whether there were any.',
    path: 'The file that was saved.',
    elapsed: 'Whole seconds taken.',
  },
  examples: '- uri:\n    url: http://localhost:8080/health\n  register: health\n  until: health.status == 200',

  async plan(context) {
    const {
      args: { creates, removes },
      host,
    } = context;
    const [made, left] = await Promise.all([creates, removes].map(async (path) => path && host.stat(path, { follow: true })));
    if (made) return unchanged({ stdout: `skipped, since '${creates}' exists` });
    if (removes && !left) return unchanged({ stdout: `skipped, since '${removes}' does not exist` });
    return change({ apply: () => send(context) });
  },
});
