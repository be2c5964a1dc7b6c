import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { change, checksumOf, defineModule, fail, type FileStat, type Host, operand, skip, type TaskContext, unchanged } from 'tsible/sdk';
import { reject } from './failures.ts';

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** The controller's path for the file. Neither the source's name nor the host's can lead out of `dest`. */
function localPath(task: TaskContext, src: string, dest: string, flat: boolean): string {
  const base = resolve(task.baseDirectory, dest.replace(/^~(?=\/|$)/, homedir()));
  if (flat && !dest.endsWith('/')) {
    if (isFolder(base)) reject('dest is an existing directory, use a trailing slash if you want to fetch src into that directory');
    return base;
  }
  const path = flat ? join(base, basename(src)) : join(base, task.inventoryHostname, src);
  if (!path.startsWith(join(base, '/'))) reject(`Detected directory traversal, expected to be contained in '${base}' but got '${path}'`);
  return isFolder(path) ? reject(`calculated dest '${path}' is an existing directory, use another path`) : path;
}

/** Streams the file to a temporary name beside `dest`, so that a transfer that fails leaves the old copy whole. */
async function download(host: Host, source: FileStat, dest: string, validate: boolean): Promise<{ checksum: string; md5sum: string }> {
  mkdirSync(dirname(dest), { recursive: true });
  const target = existsSync(dest) ? realpathSync(dest) : dest;
  const temporary = join(dirname(target), `.tsible-${randomUUID()}`);
  // As with sftp, a file from another machine is no more open than it was there.
  const file = await open(temporary, 'wx', host.connection === 'local' ? 0o666 : (source.mode & 0o777) | 0o600);
  try {
    if (existsSync(target)) await file.chmod(statSync(target).mode);
    const hashes = [createHash('sha1'), createHash('md5')];
    await host.run(['cat', operand(source.path)], {
      onStdout(chunk) {
        for (const hash of hashes) hash.update(chunk);
        return file.writeFile(chunk);
      },
    });
    const [checksum, md5sum] = hashes.map((hash) => hash.digest('hex')) as [string, string];
    if (validate && checksum !== source.checksum) {
      fail('checksum mismatch', { file: source.path, dest, checksum, md5sum, remote_checksum: source.checksum, remote_md5sum: null });
    }
    await rename(temporary, target);
    return { checksum, md5sum };
  } finally {
    await file.close();
    await rm(temporary, { force: true });
  }
}

export default defineModule({
  name: 'fetch',
  summary: 'Copy a file from the host to the controller.',
  options: {
    src: { type: 'string', format: 'path', description: 'The file on the host.' },
    dest: { type: 'string', description: "The controller's folder, below which the file is kept as `HOST/SRC`." },
    flat: { type: 'boolean', default: false, description: '`dest` is the file itself, or if it ends in a slash, its folder.' },
    fail_on_missing: { type: 'boolean', default: true, description: 'Fail if the file cannot be read.' },
    validate_checksum: { type: 'boolean', default: true, description: 'Fail if what arrives differs from what the host holds.' },
  },
  // Ansible ignores any other option, and old roles give some.
  openEnded: true,
  returns: { dest: 'The copy.', file: 'The file on the host.', checksum: "The copy's SHA-1.", md5sum: "The copy's MD5." },
  examples: '- fetch:\n    src: /etc/hosts\n    dest: collected',

  async plan({ args, host, task }) {
    if (task.checkMode) return skip('check mode not (yet) supported for this module');
    const file = args.src;
    if (file === undefined || args.dest === undefined) reject('src and dest are required');
    for (const [name, label] of [
      ['dest', 'dest'],
      ['src', 'source'],
    ] as const) {
      if (typeof task.given.get(name) !== 'string') reject(`Invalid type supplied for ${label} option, it must be a string`);
    }
    const source = await host.stat(file, { follow: true, checksum: 'sha1' });
    if (!source?.checksum) {
      let msg = source ? `File is not readable: ${file}` : 'the remote file does not exist, not transferring, ignored';
      if (source?.type === 'directory') msg = 'remote file is a directory, fetch cannot work on directories';
      if (args.fail_on_missing) fail(msg);
      return unchanged(source?.type === 'directory' ? { msg: `${msg}, not transferring, ignored` } : { msg, file });
    }
    const dest = localPath(task, file, args.dest, args.flat);
    const held = { controllerFile: dest };
    if (existsSync(dest) && (await checksumOf(held)) === source.checksum) {
      return unchanged({ file, dest, checksum: source.checksum, md5sum: await checksumOf(held, 'md5') });
    }
    return change({
      result: { file, dest, remote_checksum: source.checksum, remote_md5sum: null },
      apply: () => download(host, source, dest, args.validate_checksum),
    });
  },
});
