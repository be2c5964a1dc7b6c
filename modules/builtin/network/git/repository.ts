import { posix } from 'node:path';
import { type ExecOptions, type ExecResult, fail, quote } from 'tsible/sdk';
import { found, linesOf, PLAIN_LOCALE, streamsOf } from '../../packages/family/output.ts';
import type { GitContext } from './options.ts';

/** What `version` turns out to name on the server. */
export interface Revision {
  readonly kind: 'head' | 'branch' | 'tag' | 'commit';
  readonly commit: string;
}

// The task's own ssh command and options, where it has them, come before the module's.
const WITH_SSH = 'export GIT_SSH_COMMAND="${GIT_SSH:-${GIT_SSH_COMMAND:-ssh}} $GIT_SSH_OPTS $1"; shift; exec "$@"';

function sshFlags({ args }: GitContext): string {
  const checking = args.accept_hostkey ? 'no' : args.accept_newhostkey ? 'accept-new' : undefined;
  const identity = args.key_file && `-i ${quote(args.key_file)} -o IdentitiesOnly=yes`;
  return [args.ssh_opts, checking && `-o StrictHostKeyChecking=${checking}`, '-o BatchMode=yes', identity].filter(Boolean).join(' ');
}

/** Runs git for one checkout. */
export class Repository {
  readonly context: GitContext;
  readonly url: string;
  readonly folder: string;
  private readonly options: ExecOptions;

  constructor(context: GitContext, url: string, folder: string) {
    const { umask } = context.args;
    if (umask !== undefined && typeof umask !== 'string') fail('umask must be defined as a quoted octal integer');
    if (umask !== undefined && !/^[0-7]+$/.test(umask)) fail('umask must be an octal integer');
    this.context = context;
    this.url = url;
    this.folder = folder;
    this.options = { umask, env: { ...PLAIN_LOCALE, GIT_TERMINAL_PROMPT: '0' } };
  }

  get program(): string {
    return this.context.args.executable ?? 'git';
  }

  /** Runs git in the checkout, or with `outside`, where it need not exist. */
  async attempt(words: readonly string[], outside = false): Promise<ExecResult> {
    const argv = [this.program, ...(outside ? [] : ['-C', this.folder]), ...words];
    return found(this.program, await this.context.host.script(`( ${WITH_SSH} )`, [sshFlags(this.context), ...argv], this.options));
  }

  /** Gives the output, or fails the task with `problem` or git's own words. */
  async run(words: readonly string[], problem?: string, outside = false): Promise<string> {
    const ran = await this.attempt(words, outside);
    if (ran.rc !== 0) fail(problem ?? ran.stderr.trimEnd(), { ...streamsOf(ran), cmd: [this.program, ...words].join(' ') });
    return ran.stdout.trimEnd();
  }

  async answer(words: readonly string[]): Promise<string | undefined> {
    const { rc, stdout } = await this.attempt(words);
    return rc === 0 ? stdout.trimEnd() : undefined;
  }

  /** An older git would ignore the ssh settings, and fetch tags instead of branches. */
  async requireRecent(): Promise<void> {
    const version = await this.run(['--version'], undefined, true);
    if (/version (1\.|2\.[012]\.)/.test(version)) fail(`The git module needs Git 2.3 or later, and the host has ${version}.`);
  }

  async head(): Promise<string> {
    return (await this.attempt(['rev-parse', 'HEAD'])).stdout.trim();
  }

  /** The branch that is checked out, or on a detached head, the one that the remote started from. */
  async branch(): Promise<string> {
    const tracking = `refs/remotes/${this.context.args.remote}/`;
    const [own, remote] = await Promise.all(['HEAD', `${tracking}HEAD`].map((name) => this.answer(['symbolic-ref', '--quiet', name])));
    return (
      own?.replace('refs/heads/', '') ??
      remote?.replace(tracking, '') ??
      fail(`Could not tell which branch HEAD stands for in ${this.folder}`)
    );
  }

  /** Asks the server. `HEAD` stands for the tip of `branch` where one is given. */
  async resolve(outside: boolean, branch?: string): Promise<Revision> {
    const { version } = this.context.args;
    const names =
      version === 'HEAD'
        ? [branch ? `refs/heads/${branch}` : 'HEAD']
        : [`refs/heads/${version}`, `refs/tags/${version}^{}`, `refs/tags/${version}`];
    const listing = await this.run(['ls-remote', '--', this.url, ...names], undefined, outside);
    const commits = new Map(linesOf(listing).map((line) => line.split('\t').reverse() as [string, string]));
    const name = names.find((candidate) => commits.has(candidate)) ?? '';
    const commit = commits.get(name);
    if (version === 'HEAD') return { kind: 'head', commit: commit ?? fail('Could not determine remote revision for HEAD') };
    return commit ? { kind: name.startsWith('refs/heads/') ? 'branch' : 'tag', commit } : { kind: 'commit', commit: version };
  }

  /** Whether an address that git has on record is this repository's. */
  isAt(recorded: string): boolean {
    const tidy = (url: string) => posix.normalize(url).replace(/\/$/, '');
    return tidy(recorded) === tidy(this.url);
  }
}
