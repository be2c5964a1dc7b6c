import { type Arguments, defineModule, type ExecResult, fail, type ModuleContext } from 'tsible/sdk';
import { found, PLAIN_LOCALE, streamsOf } from '../packages/family/output.ts';
import { planStep, type Step } from '../packages/family/step.ts';

const options = {
  repo: { type: 'string', aliases: ['name', 'repository'], description: "The repository's URL." },
  dest: { type: 'string', format: 'path', description: 'The folder of the working copy.' },
  revision: { type: 'string', default: 'HEAD', aliases: ['rev', 'version'], description: 'The revision to have.' },
  force: { type: 'boolean', default: false, description: 'Throw away local changes instead of failing.' },
  in_place: { type: 'boolean', default: false, description: 'Check out over a folder that has files already.' },
  checkout: { type: 'boolean', default: true, description: 'Check out if there is no working copy.' },
  update: { type: 'boolean', default: true, description: 'Bring a working copy that exists up to date.' },
  switch: { type: 'boolean', default: true, description: 'Switch the working copy to `repo` before updating.' },
  export: { type: 'boolean', default: false, description: 'Write the files alone, with no working copy.' },
  username: { type: 'string', description: 'The user to log in as.' },
  password: { type: 'string', secret: true, description: "That user's password. It needs Subversion 1.10 or later." },
  executable: { type: 'string', format: 'path', description: 'The svn to run.' },
  validate_certs: { type: 'boolean', default: false, description: 'Refuse a server certificate from an unknown authority.' },
} as const;

type Context = ModuleContext<Arguments<typeof options, 'repo'>>;

async function attempt({ args, host }: Context, words: readonly string[]): Promise<ExecResult> {
  const { executable = 'svn', username, password } = args;
  const argv = [
    executable,
    '--non-interactive',
    '--no-auth-cache',
    ...(args.validate_certs ? [] : ['--trust-server-cert']),
    ...(username ? ['--username', username] : []),
    ...(password ? ['--password-from-stdin'] : []),
    ...words,
  ];
  return found(executable, await host.exec(argv, { stdin: password, env: PLAIN_LOCALE }));
}

async function svn(context: Context, ...words: string[]): Promise<string> {
  const ran = await attempt(context, words);
  return ran.rc === 0 ? ran.stdout : fail(ran.stderr.trimEnd(), { ...streamsOf(ran), cmd: ['svn', ...words].join(' ') });
}

/** The `Revision:` and `URL:` lines of `svn info`, whole, which is how Ansible reports them. */
function positionIn(info: string): [revision: string, url: string] {
  return [/^Revision: \d+$/m.exec(info)?.[0] ?? 'Unable to get revision', /^URL: .*$/m.exec(info)?.[0] ?? 'Unable to get URL'];
}

function bringDown(context: Context, dest: string, over: boolean): Step {
  const { args, task } = context;
  if (task.checkMode) return { changed: true };
  return async () => {
    const force = (args.export ? args.force : over) ? ['--force'] : [];
    await svn(context, args.export ? 'export' : 'checkout', ...force, '-r', args.revision, '--', args.repo, dest);
    if (args.export) return { changed: true };
    if (over && args.force) await svn(context, 'revert', '-R', '--', dest);
    return { changed: true, before: null, after: positionIn(await svn(context, 'info', '--', dest)) };
  };
}

async function bringUp(context: Context, dest: string, info: string, status: string): Promise<Step> {
  const { args, task } = context;
  const before = positionIn(info);
  const modified = /^[^?X\n]/m.test(status);
  if (modified && !args.force) fail('ERROR: modified files exist in the repository.');
  if (task.checkMode) {
    const [after] = positionIn(await svn(context, 'info', '-r', args.revision, '--', dest));
    return { changed: before[0] !== after, before: before[0], after };
  }
  return async () => {
    const switched = args.switch ? await svn(context, 'switch', '--revision', args.revision, '--', args.repo, dest) : '';
    if (modified) await svn(context, 'revert', '-R', '--', dest);
    const [updated, after] = await Promise.all([svn(context, 'update', '-r', args.revision, '--', dest), svn(context, 'info', '--', dest)]);
    return { changed: modified || /^[ABDUCGE]\s/m.test(switched + updated), before, after: positionIn(after) };
  };
}

async function look(context: Context): Promise<Step> {
  const { args, host } = context;
  if (!args.export && !args.update && !args.checkout)
    return { changed: false, after: positionIn(await svn(context, 'info', '--', args.repo))[0] };
  const dest = args.dest || fail('the destination directory must be specified unless checkout=no, update=no, and export=no');
  if (args.export) return bringDown(context, dest, false);
  const [stat, info, status] = await Promise.all([
    host.stat(dest, { follow: true }),
    attempt(context, ['info', '--', dest]),
    attempt(context, ['status', '--quiet', '--ignore-externals', '--', dest]),
  ]);
  if (!stat) return args.checkout ? bringDown(context, dest, false) : { changed: false };
  if (info.rc === 0) return args.update ? bringUp(context, dest, info.stdout, status.stdout) : { changed: false };
  return args.in_place
    ? bringDown(context, dest, true)
    : fail(`ERROR: ${dest} folder already exists, but its not a subversion repository.`);
}

export default defineModule({
  name: 'subversion',
  summary: 'Keep a Subversion working copy at a revision.',
  options,
  required: ['repo'],
  returns: { before: 'The revision and URL before.', after: 'The revision and URL after.' },
  examples: '- subversion:\n    repo: https://example.com/svn/shop/trunk\n    dest: /srv/shop',

  plan: async (context) => planStep(context, await look(context)),
});
