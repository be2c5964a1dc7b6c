import { createHash, randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import {
  type Arguments,
  defineModule,
  describeFile,
  fail,
  fileOptions,
  type FileStat,
  type ModuleContext,
  planAttributes,
  replacementOptions,
} from 'tsible/sdk';
import { type Outcome, planStep } from '../packages/family/step.ts';
import { type Checksum, resolveChecksum } from './http/checksums.ts';
import { fetchUrl, type Request, type Response } from './http/fetch.ts';
import { requestOptions } from './http/options.ts';
import { safeName, saveDownload, secondsSince, suggestedName } from './http/saving.ts';
import { scratchPath } from './http/scratch.ts';

const options = {
  ...requestOptions,
  dest: { type: 'string', format: 'path', description: 'The file to write, or a folder to put it in.' },
  checksum: {
    type: 'string',
    default: '',
    description: '`sha256:DIGEST`, or `sha256:URL` of a list of digests. A file that has it is left alone.',
  },
  force: { type: 'boolean', default: false, description: 'Download even if the file seems current.' },
  backup: replacementOptions.backup,
  tmp_dest: { type: 'string', format: 'path', description: 'The folder that holds the download until it is whole.' },
  timeout: { type: 'integer', default: 10, description: 'How many seconds of silence to bear.' },
  url_username: { type: 'string', aliases: ['username'], description: 'The user for Basic or Digest authentication.' },
  url_password: { type: 'string', aliases: ['password'], secret: true, description: "That user's password." },
  ...fileOptions,
} as const;

type Context = ModuleContext<Arguments<typeof options, 'url' | 'dest'>>;

function filenameOf(url: string): string {
  return (
    safeName(
      url
        .replace(/[?#].*/s, '')
        .replace(/^[^/]*\/\/[^/]*/, '')
        .replace(/.*\//s, ''),
    ) ?? 'index.html'
  );
}

function firstKeys({ args }: Context) {
  return { checksum_dest: null, checksum_src: null, dest: args.dest, elapsed: 0, url: args.url };
}

async function get({ args, host }: Context, request: Partial<Request>, seen?: FileStat): Promise<Response & { elapsed: number }> {
  const started = Date.now();
  const response = await fetchUrl(host, { ...args, ...request });
  const { status, msg } = response;
  const keys = { url: request.url ?? args.url, dest: args.dest, elapsed: secondsSince(started), ...describeFile(seen) };
  if (status === -1) fail(msg, keys);
  if (status !== 200 && status !== 304) fail('Request failed', { ...keys, status_code: status, response: msg });
  return { ...response, elapsed: keys.elapsed };
}

async function stagingPath({ args: { tmp_dest: folder }, host }: Context): Promise<string> {
  if (!folder) return scratchPath(host);
  const stat = await host.stat(folder, { follow: true });
  if (stat?.type !== 'directory')
    fail(stat ? `${folder} is a file but should be a directory.` : `${folder} directory does not exist.`, { elapsed: 0 });
  const path = posix.join(folder, `tmp${randomUUID()}`);
  await host.write(path, '', { mode: 0o600 });
  return path;
}

async function fetchTo(context: Context, src: string, seen: FileStat | undefined, checksum: Checksum | undefined): Promise<Outcome> {
  const { args, host, task } = context;
  const isFile = seen !== undefined && seen.type !== 'directory';
  const force = args.force || (isFile && checksum !== undefined);
  const request = { method: task.checkMode ? 'HEAD' : 'GET', saveTo: src, force, modifiedSince: isFile ? seen.mtime : undefined };
  const { status, msg, elapsed, headers, url } = await get(context, request, seen);
  if (status === 304) return { ...describeFile(seen), url: args.url, dest: args.dest, changed: false, msg, status_code: status, elapsed };

  const dest = seen?.type === 'directory' ? posix.join(args.dest, suggestedName(headers) ?? filenameOf(url)) : args.dest;
  const [, from, byAlgorithm, md5, current, folder] = await Promise.all([
    host.script(': >>"$1"', [src]),
    host.stat(src, { checksum: 'sha1' }),
    checksum && host.stat(src, { checksum: checksum.algorithm }),
    host.stat(src, { checksum: 'md5' }),
    host.stat(dest, { follow: true, checksum: 'sha1' }),
    host.stat(posix.dirname(dest), { follow: true }),
  ]);
  if (!from) fail(`Source ${src} is not readable`);
  // In check mode Ansible asks only for the headers, and compares their empty body.
  const sha1 = task.checkMode && !url.startsWith('file:') ? createHash('sha1').digest('hex') : from.checksum;
  const keys = {
    ...firstKeys(context),
    ...describeFile(current),
    dest,
    src,
    elapsed,
    checksum_src: sha1,
    checksum_dest: current?.checksum ?? null,
  };
  if (!current && (!folder || dest.endsWith('/'))) fail(`Destination ${dest.replace(/\/[^/]*$/, '')} does not exist`, keys);
  if (task.checkMode) return { ...keys, changed: sha1 !== current?.checksum, msg };
  if (checksum && byAlgorithm?.checksum !== checksum.digest) {
    fail(`The checksum for ${src} did not match ${checksum.digest}; it was ${byAlgorithm?.checksum}.`, keys);
  }
  const saved = await saveDownload(context, { from, path: dest, current, attributes: args, backup: args.backup });
  return { ...keys, changed: true, ...saved, md5sum: md5?.checksum ?? null, msg, status_code: /^https?:/.test(url) ? status : null };
}

export default defineModule({
  name: 'get_url',
  summary: 'Download a file to the host.',
  options,
  required: ['url', 'dest'],
  returns: {
    dest: 'The file.',
    status_code: 'The HTTP status.',
    checksum_src: 'The SHA-1 of the download.',
    checksum_dest: 'The SHA-1 of the file that was there.',
    md5sum: 'The MD5 of the file.',
    backup_file: 'Where the old file was kept.',
    elapsed: 'Whole seconds taken.',
  },
  examples: '- get_url:\n    url: https://example.com/tool.tar.gz\n    dest: /opt/\n    checksum: sha256:https://example.com/SHA256SUMS',

  async plan(context) {
    const { args, host, task } = context;
    const read = async (url: string) => (await get(context, { url, decompress: true })).body.toString();
    const checksum = args.checksum ? await resolveChecksum(args.checksum, filenameOf(args.url), read, firstKeys(context)) : undefined;
    const seen = await host.stat(args.dest, { follow: true, checksum: checksum?.algorithm });
    if (checksum && !args.force && seen?.checksum === checksum.digest) {
      const plan = await planAttributes(context, { current: seen, attributes: args, result: firstKeys(context) });
      const msg = plan.kind === 'change' ? 'file already exists but file attributes changed' : 'file already exists';
      return { ...plan, diff: undefined, result: { ...plan.result, msg } };
    }
    return planStep({ host, task }, async () => {
      const src = await stagingPath(context);
      try {
        return await fetchTo(context, src, seen, checksum);
      } finally {
        await host.remove(src);
      }
    });
  },
});
