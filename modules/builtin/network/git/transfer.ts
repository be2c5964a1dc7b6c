import { fail } from 'tsible/sdk';
import type { Repository, Revision } from './repository.ts';

function valued(flag: string, value: string | number | undefined | false): string[] {
  return value ? [flag, String(value)] : [];
}

export async function clone(repository: Repository, { kind }: Revision): Promise<void> {
  const { args, task } = repository.context;
  const { bare, remote, depth, refspec, version } = args;
  const named = kind === 'branch' || kind === 'tag';
  const shallow = depth && (kind !== 'commit' || refspec) ? depth : undefined;
  if (depth && !shallow) task.warn('depth has no effect: only HEAD, a branch, a tag or a refspec can be cloned shallowly.');
  await repository.run(
    [
      'clone',
      ...(bare ? ['--bare'] : ['--origin', remote]),
      ...valued('--depth', shallow),
      ...valued('--branch', named && (args.single_branch || Boolean(shallow && !refspec)) && version),
      ...(args.single_branch ? ['--single-branch'] : []),
      ...valued('--reference', args.reference),
      ...valued('--separate-git-dir', args.separate_git_dir),
      '--',
      repository.url,
      repository.folder,
    ],
    undefined,
    true,
  );
  if (bare && remote !== 'origin') await repository.run(['remote', 'add', remote, repository.url]);
  if (refspec) await repository.run(['fetch', ...valued('--depth', depth), '--', remote, refspec]);
}

/** The refs that a shallow checkout needs. A bare commit names none, so it takes a whole fetch. */
async function shallowRefspecs(repository: Repository, { kind }: Revision): Promise<string[]> {
  const { refspec, version, remote } = repository.context.args;
  if (refspec) return [refspec];
  if (kind === 'commit' || kind === 'tag') return kind === 'tag' ? [`+refs/tags/${version}:refs/tags/${version}`] : [];
  const current = await repository.branch().catch(() => undefined);
  const branch = kind === 'head' ? (current ?? (await repository.branch())) : version;
  const local = repository.context.args.bare || current !== branch ? [`+refs/heads/${branch}:refs/heads/${branch}`] : [];
  return [...local, `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`];
}

export async function fetch(repository: Repository, revision: Revision): Promise<void> {
  const { depth, bare, refspec, force, remote } = repository.context.args;
  const shallow = depth ? await shallowRefspecs(repository, revision) : [];
  const whole = [...(bare ? ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*'] : []), ...(refspec ? [refspec] : [])];
  const scope = shallow.length > 0 ? valued('--depth', depth) : bare ? [] : ['--tags'];
  const words = ['fetch', ...scope, ...(force ? ['--force'] : []), remote, ...(shallow.length > 0 ? shallow : whole)];
  const { rc, stdout, stderr } = await repository.attempt(words);
  if (rc !== 0) fail(`Failed to download remote objects and refs: ${stdout} ${stderr}`, { cmd: [repository.program, ...words] });
}

export async function checkOut(repository: Repository, { kind }: Revision): Promise<void> {
  const { version, remote, depth } = repository.context.args;
  if (kind === 'tag' || kind === 'commit') {
    await repository.run(['checkout', '--force', version], `Failed to checkout ${version}`);
    return;
  }
  const branch = kind === 'head' ? await repository.branch() : version;
  const problem = `Failed to checkout ${kind === 'head' ? 'branch ' : ''}${branch}`;
  if (kind === 'branch' && (await repository.answer(['rev-parse', '--verify', '--quiet', `refs/heads/${branch}`])) === undefined) {
    if (!depth) {
      await repository.run(['checkout', '--track', '-b', branch, `${remote}/${branch}`], problem);
      return;
    }
    const refspecs = ['heads', `remotes/${remote}`].map((place) => `+refs/heads/${branch}:refs/${place}/${branch}`);
    await repository.run(['fetch', `--depth=${depth}`, remote, ...refspecs], `Failed to fetch branch from remote: ${branch}`);
  }
  // The reset waits for the checkout: after a failed one it would move some other branch.
  await repository.run(['checkout', '--force', branch, '--'], `Failed to checkout branch ${branch}`);
  await repository.run(['reset', '--hard', `${remote}/${branch}`, '--'], problem);
}

/** Tells whether any submodule had to move. */
export async function updateSubmodules(repository: Repository): Promise<boolean> {
  const {
    args: { track_submodules: track, force },
    host,
  } = repository.context;
  if (!(await host.stat(`${repository.folder}/.gitmodules`))) return false;
  const status = () => repository.run(['submodule', 'status']);
  const [before] = await Promise.all([status(), repository.run(['submodule', 'foreach', repository.program, 'fetch'])]);
  if (!track && !/^[^ ]/m.test(before)) return false;
  await repository.run(['submodule', 'sync']);
  const ran = await repository.attempt([
    'submodule',
    'update',
    '--init',
    '--recursive',
    ...(track ? ['--remote'] : []),
    ...(force ? ['--force'] : []),
  ]);
  if (ran.rc !== 0) fail(`Failed to init/update submodules: ${ran.stdout}${ran.stderr}`);
  const commits = (listing: string) =>
    listing
      .match(/^-?[ +U]?[\da-f]+/gm)
      ?.join()
      .replaceAll(/[ +U]/g, '');
  return !track || commits(before) !== commits(await status());
}
