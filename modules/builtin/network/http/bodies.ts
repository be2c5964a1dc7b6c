import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { dict, type Dict, fail, formatJson, isDict, str, typeName, type Value } from 'tsible/sdk';

export interface Encoded {
  readonly payload?: Uint8Array;
  readonly contentType?: string;
}

type ReadFile = (name: string) => Promise<Buffer>;

const MEDIA_TYPES: Readonly<Record<string, string>> = {
  txt: 'text/plain',
  html: 'text/html',
  htm: 'text/html',
  css: 'text/css',
  csv: 'text/csv',
  xml: 'text/xml',
  js: 'text/javascript',
  json: 'application/json',
  pdf: 'application/pdf',
  zip: 'application/zip',
  tar: 'application/x-tar',
  sh: 'application/x-sh',
  png: 'image/png',
  jpg: 'image/jpeg',
  jpeg: 'image/jpeg',
  gif: 'image/gif',
  svg: 'image/svg+xml',
};

function formWord(value: Value): string {
  const escaped = encodeURIComponent(str(value)).replaceAll(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return escaped.replaceAll('%20', '+');
}

export function formatForm(body: Dict | Value[]): string {
  const fields = [...body].flatMap((pair) => {
    if (!Array.isArray(pair) || pair.length !== 2)
      fail('failed to parse body as form_urlencoded: each item must be a name and a value', { elapsed: 0 });
    const [name = null, given = null] = pair;
    const values = Array.isArray(given) ? given : isDict(given) ? [...given.keys()] : [given];
    return values.filter((value) => value !== null).map((value) => `${formWord(name)}=${formWord(value)}`);
  });
  return fields.join('&');
}

async function formatPart(name: string, given: Value, readFile: ReadFile): Promise<Buffer> {
  const refuse = (reason: string) => fail(`failed to parse body as form-multipart: ${reason}`);
  const part = typeof given === 'string' ? dict({ content: given, mime_type: 'text/plain' }) : given;
  if (!isDict(part)) return refuse(`value must be a string, or mapping, cannot be type ${typeName(given)}`);
  const [filename, content, type, encoding] = ['filename', 'content', 'mime_type', 'multipart_encoding'].map((key) =>
    str(part.get(key) ?? ''),
  );
  if (!filename && !content && part === given) refuse('at least one of filename or content must be provided');
  if (encoding && encoding !== 'base64' && encoding !== '7or8bit') refuse('multipart_encoding must be base64 or 7or8bit');
  const file = filename && !content ? await readFile(filename) : undefined;
  const transfer = file && (encoding === '7or8bit' ? (file.some((byte) => byte > 127) ? '8bit' : '7bit') : 'base64');
  const quoted = (text: string) => `"${text.replaceAll(/["\\]/g, '\\$&').replaceAll(/[\r\n]/g, ' ')}"`;
  const head = [
    ...(transfer ? [`Content-Transfer-Encoding: ${transfer}`] : []),
    `Content-Type: ${
      type?.replaceAll(/[\r\n]/g, ' ') ||
      MEDIA_TYPES[
        posix
          .extname(filename ?? '')
          .slice(1)
          .toLowerCase()
      ] ||
      'application/octet-stream'
    }`,
    `Content-Disposition: form-data; name=${quoted(name)}${filename ? `; filename=${quoted(posix.basename(filename))}` : ''}`,
  ];
  const bytes =
    transfer === 'base64'
      ? Buffer.from(file?.toString('base64').replaceAll(/.{1,76}/g, '$&\r\n') ?? '')
      : (file ?? Buffer.from(content ?? ''));
  return Buffer.concat([Buffer.from(`${head.join('\r\n')}\r\n\r\n`), bytes]);
}

async function formatMultipart(body: Value, readFile: ReadFile): Promise<Encoded> {
  if (!isDict(body)) fail(`body must be mapping, cannot be type ${typeName(body)}`);
  const boundary = randomUUID();
  const fields = Array.from(body, ([name, value]) => [str(name), value] as const).sort(([left], [right]) => (left < right ? -1 : 1));
  const parts = await Promise.all(fields.map(([name, value]) => formatPart(name, value, readFile)));
  const framed = parts.flatMap((part) => [Buffer.from(`--${boundary}\r\n`), part, Buffer.from('\r\n')]);
  return {
    payload: Buffer.concat([...framed, Buffer.from(`--${boundary}--\r\n`)]),
    contentType: `multipart/form-data; boundary="${boundary}"`,
  };
}

export async function encodeBody(body: Value, format: string, readFile: ReadFile): Promise<Encoded> {
  if (format === 'form-multipart') return formatMultipart(body, readFile);
  const contentType = format === 'raw' ? undefined : `application/${format === 'json' ? 'json' : 'x-www-form-urlencoded'}`;
  if (typeof body === 'string' || body instanceof Uint8Array) return { payload: Buffer.from(body), contentType };
  if (format === 'json') return { payload: Buffer.from(formatJson(body)), contentType };
  if (body === null) return { contentType };
  if (format === 'raw' || !(isDict(body) || Array.isArray(body)))
    fail(`A body of type ${typeName(body)} cannot be sent as ${format}: set body_format.`);
  return { payload: Buffer.from(formatForm(body)), contentType };
}
