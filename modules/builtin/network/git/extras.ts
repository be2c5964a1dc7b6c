import { posix } from 'node:path';
import { fail } from 'tsible/sdk';
import { streamsOf } from '../../packages/family/output.ts';
import { scratchPath } from '../http/scratch.ts';
import type { Repository } from './repository.ts';

const FORMATS: Readonly<Record<string, string>> = { '.zip': 'zip', '.gz': 'tar.gz', '.tar': 'tar', '.tgz': 'tgz' };

export async function verifySignature(repository: Repository): Promise<void> {
  const { version, gpg_allowlist: allowed, verify_commit: wanted } = repository.context.args;
  if (!wanted) return;
  const isTag = (await repository.answer(['cat-file', '-t', `refs/tags/${version}`])) === 'tag';
  const ran = await repository.attempt([isTag ? 'verify-tag' : 'verify-commit', ...(allowed.length > 0 ? ['--raw'] : []), version]);
  if (ran.rc !== 0) fail(`Failed to verify GPG signature of commit/tag "${version}"`, streamsOf(ran));
  // The line starts with the signing key, and ends with the primary key that it belongs to.
  const fields = /^\[GNUPG:\] VALIDSIG (.*)$/m.exec(ran.stderr)?.[1]?.split(' ') ?? [];
  if (allowed.length > 0 && !allowed.some((fingerprint) => fingerprint === fields[0] || fingerprint === fields[9])) {
    fail(`The gpg_allowlist does not include the public key "${fields[0]}" for this commit`, streamsOf(ran));
  }
}

/** Tells whether the archive had to be written. */
export async function writeArchive(repository: Repository, archive: string): Promise<boolean> {
  const {
    args: { archive_prefix: prefix, version },
    host,
  } = repository.context;
  const format = FORMATS[posix.extname(archive)] ?? fail(`Unable to get file extension from archive file name : ${archive}`);
  const [path, trial] = [posix.resolve(repository.folder, archive), await scratchPath(host)];
  const [, fresh, current] = await Promise.all([
    repository.run(
      ['archive', '--format', format, '--output', trial, ...(prefix ? ['--prefix', prefix] : []), version],
      'Failed to perform archive operation',
    ),
    host.stat(trial, { checksum: 'sha1' }),
    host.stat(path, { follow: true, checksum: 'sha1' }),
  ]);
  const changed = fresh?.checksum !== current?.checksum;
  await Promise.all([
    changed && host.write(current?.resolved ?? path, { hostFile: trial }, { mode: current?.mode ?? fresh?.mode }),
    host.remove(trial),
  ]);
  return changed;
}

export async function describeChange(repository: Repository, before: string | null, after: string): Promise<object | undefined> {
  const { task } = repository.context;
  if (!task.diffMode || before === after) return undefined;
  if (before === null) return { prepared: `>> Newly checked out ${after}` };
  // Fetching by address brings the objects, and moves no branch or tag.
  if (task.checkMode) await repository.attempt(['fetch', '--no-tags', '--', repository.url, after]);
  const { rc, stdout, stderr } = await repository.attempt(['diff', before, after]);
  const between = `between ${before} and ${after}`;
  return {
    prepared: rc === 0 ? stdout || `>> No visual differences ${between}` : `>> Failed to get proper diff ${between}:\n>> ${stderr}`,
  };
}

/** Moves the repository out to `separate_git_dir`. */
export async function relocate(repository: Repository, from: string, to: string): Promise<object> {
  const { host } = repository.context;
  if (await host.stat(to)) fail(`Separate-git-dir path ${to} already exists.`);
  await host.makeDirectory(posix.dirname(to));
  await host.run(['mv', '--', from, to]);
  await host.write(`${repository.folder}/.git`, `gitdir: ${to}`);
  return { git_dir_before: from, git_dir_now: to };
}
