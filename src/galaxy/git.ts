import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, TsibleError } from '../errors/errors.ts';
import { withoutCredentials, type Session } from './session.ts';

async function git(args: string[], purpose: string): Promise<void> {
  try {
    await promisify(execFile)('git', args, { maxBuffer: 2 ** 26 });
  } catch (error) {
    const { code, stderr } = error as { code?: unknown; stderr?: string };
    const reason = code === 'ENOENT' ? 'git is not installed.' : stderr?.trim() || messageOf(error);
    throw new TsibleError(withoutCredentials(`Could not ${purpose}: ${reason}`));
  }
}

/** A temporary clone, at a branch, tag or commit. */
export async function clone(session: Session, repository: string, version = 'HEAD'): Promise<string> {
  if (version.startsWith('-')) throw new TsibleError(`'${version}' is not a branch, tag or commit.`);
  const folder = session.folder();
  const certificates = (session.flags.ignoreCerts ?? session.config.get('GALAXY_IGNORE_CERTS')) ? ['-c', 'http.sslVerify=false'] : [];
  await git([...certificates, 'clone', '--quiet', '--', repository, folder], `clone ${repository}`);
  await git(['-C', folder, 'checkout', '--quiet', version, '--'], `check out '${version}' of ${repository}`);
  return folder;
}

/** A tar file of a clone, without what its `.gitattributes` keep from export. */
export async function archive(session: Session, folder: string): Promise<string> {
  const file = join(session.folder(), 'archive');
  await git(['-C', folder, 'archive', '--format=tar', `--output=${file}`, 'HEAD'], 'archive the repository');
  return file;
}
