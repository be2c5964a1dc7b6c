import { posix } from 'node:path';
import { defineModule, fail } from 'tsible/sdk';
import { type Outcome, perform, planStep, type Step } from '../packages/family/step.ts';
import { describeChange, relocate, verifySignature, writeArchive } from './git/extras.ts';
import { type GitContext, gitOptions } from './git/options.ts';
import { Repository, type Revision } from './git/repository.ts';
import { checkOut, clone, fetch, updateSubmodules } from './git/transfer.ts';

// git itself would go on to the folders above, and so take over a repository that merely contains `dest`.
const FIND_STORE = `store=$1
if [ -f "$store" ]; then
  IFS= read -r line <"$store"
  cd "\${store%/*}" && cd "\${line#gitdir: }" || exit 1
  store=$PWD
fi
[ ! -e "$store/config" ] || { cd "$store" && pwd -P; }`;

async function withArchive(repository: Repository, outcome: Outcome): Promise<Outcome> {
  const {
    args: { archive },
    task,
  } = repository.context;
  return archive ? { ...outcome, changed: task.checkMode || (await writeArchive(repository, archive)) } : outcome;
}

async function finish(repository: Repository, revision: Revision, before: string | null, sofar: Outcome): Promise<Outcome> {
  const { bare, recursive } = repository.context.args;
  if (!bare) {
    await checkOut(repository, revision);
    await verifySignature(repository);
  }
  const [submodules, after] = await Promise.all([recursive && !bare && updateSubmodules(repository), repository.head()]);
  const changed = sofar.changed || submodules || before !== after;
  const diff = await describeChange(repository, before, after);
  return withArchive(repository, { ...sofar, changed, before, after, diff, submodules_changed: submodules || undefined });
}

async function lookAtMissing(repository: Repository): Promise<Step> {
  const { args, task } = repository.context;
  if (task.checkMode || !args.clone) {
    const { commit } = await repository.resolve(true);
    return { changed: true, before: null, after: commit, diff: await describeChange(repository, null, commit) };
  }
  return async () => {
    const revision: Revision = args.version === 'HEAD' ? { kind: 'head', commit: '' } : await repository.resolve(true);
    await clone(repository, revision);
    if (args.bare) await verifySignature(repository);
    return finish(repository, revision, null, { changed: true });
  };
}

async function lookAtCheckout(repository: Repository): Promise<Step> {
  const { args, task } = repository.context;
  if (!args.update) {
    const head = await repository.head();
    const outcome = { changed: false, before: head, after: head };
    return args.archive ? () => withArchive(repository, outcome) : outcome;
  }
  const [before, status, recorded] = await Promise.all([
    repository.head(),
    args.bare ? '' : repository.answer(['status', '--porcelain', '--untracked-files=no']),
    repository.answer(['config', '--get', `remote.${args.remote}.url`]),
  ]);
  const modified = status ? `Local modifications exist in the destination: ${repository.folder}` : undefined;
  if (modified && !args.force) fail(`${modified} (force=no).`, { before });
  const moved = recorded === undefined || !repository.isAt(recorded);

  if (task.checkMode) {
    const { commit } = await repository.resolve(false, args.version === 'HEAD' ? await repository.branch() : undefined);
    const diff = await describeChange(repository, before, commit);
    return { changed: moved || before !== commit, before, after: commit, remote_url_changed: moved, diff };
  }
  return async () => {
    const [revision] = await Promise.all([
      args.version === 'HEAD' ? ({ kind: 'head', commit: '' } as const) : repository.resolve(false),
      moved && repository.run(['remote', 'set-url', '--', args.remote, repository.url]),
      modified && repository.run(['reset', '--hard', 'HEAD']),
    ]);
    await fetch(repository, revision);
    return finish(repository, revision, before, { changed: moved || modified !== undefined, remote_url_changed: moved, msg: modified });
  };
}

async function look(context: GitContext): Promise<Step> {
  const { args, host, task } = context;
  if (!args.dest && args.clone) fail('the destination directory must be specified unless clone=no');
  const flag = [args.version, args.remote, args.refspec].find((name) => name?.startsWith('-'));
  if (flag) fail(`'${flag}' is not a name that git can use.`);
  const { cwd } = await host.identity();
  const repo = args.repo.startsWith('~') ? await host.expandPath(args.repo) : args.repo;
  // git ignores `depth` for a plain path.
  const repository = new Repository(context, repo.startsWith('/') ? `file://${repo}` : repo, posix.resolve(cwd, args.dest ?? ''));
  const [seen, apart] = await Promise.all([
    args.dest ? host.script(`( ${FIND_STORE} )`, [args.bare ? repository.folder : `${repository.folder}/.git`]) : undefined,
    args.separate_git_dir && host.realPath(args.separate_git_dir),
    repository.requireRecent(),
  ]);
  if (seen?.rc)
    fail('Current repo does not have a valid reference to a separate Git dir or it refers to the invalid path', { details: seen.stderr });
  const store = seen?.stdout.replace(/\n$/, '');
  if (!store) return lookAtMissing(repository);
  if (!apart || apart === store) return lookAtCheckout(repository);
  return async () => {
    const moved = task.checkMode ? {} : await relocate(repository, store, apart);
    return { ...(await perform(await lookAtCheckout(repository))), ...moved, changed: true };
  };
}

export default defineModule({
  name: 'git',
  summary: 'Keep a checkout of a Git repository at a version.',
  options: gitOptions,
  required: ['repo'],
  mutuallyExclusive: [
    ['separate_git_dir', 'bare'],
    ['accept_hostkey', 'accept_newhostkey'],
  ],
  requiredBy: { archive_prefix: ['archive'] },
  returns: {
    before: 'The commit before, or null for a new clone.',
    after: 'The commit after.',
    remote_url_changed: "Whether the remote's address was changed.",
    git_dir_before: 'Where the repository was, if it was moved.',
    git_dir_now: 'Where it was moved to.',
  },
  examples: '- git:\n    repo: https://example.com/shop.git\n    dest: /srv/shop\n    version: v2.1',

  plan: async (context) => planStep(context, await look(context)),
});
