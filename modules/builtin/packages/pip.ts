import { posix } from 'node:path';
import { type Arguments, defineModule, type ExecOptions, fail, type ModuleContext, splitWords } from 'tsible/sdk';
import { found, linesOf, PLAIN_LOCALE } from './family/output.ts';
import { type Outcome, planStep, type Step } from './family/step.ts';
import { type Installation, readInstallation, reportSatisfied } from './pip/installed.ts';
import { canonicalName, meets, parseRequirement, rejoin } from './pip/requirements.ts';

const options = {
  name: { type: 'array', items: { type: 'string' }, description: 'Requirements, such as `flask` or `flask>=3`, or URLs.' },
  version: { type: 'string', description: 'The version of the one package in `name`.' },
  requirements: { type: 'string', description: 'A requirements file on the host.' },
  state: {
    type: 'string',
    default: 'present',
    enum: ['absent', 'forcereinstall', 'latest', 'present'],
    description: 'What to bring about.',
  },
  virtualenv: { type: 'string', format: 'path', description: 'A virtual environment to install into. It is made if it is missing.' },
  virtualenv_command: {
    type: 'string',
    format: 'path',
    default: 'virtualenv',
    description: 'The command that makes it, such as `python3 -m venv`.',
  },
  virtualenv_python: { type: 'string', description: 'The Python that it is made for.' },
  virtualenv_site_packages: { type: 'boolean', default: false, description: "Let it see the system's packages." },
  executable: { type: 'string', format: 'path', description: 'The pip to run.' },
  extra_args: { type: 'string', description: 'More arguments for pip.' },
  editable: { type: 'boolean', default: false, description: 'Install with `-e`.' },
  chdir: { type: 'string', format: 'path', description: 'The folder to run pip in.' },
  umask: { type: 'string', description: 'The umask to run it with, in octal.' },
  break_system_packages: { type: 'boolean', default: false, description: 'Install into a Python that the distribution manages.' },
} as const;

type Context = ModuleContext<Arguments<typeof options>>;

const VERBS = {
  present: ['install'],
  absent: ['uninstall', '-y'],
  latest: ['install', '-U'],
  forcereinstall: ['install', '-U', '--force-reinstall'],
};

function requirementsOf({ args: { name = [], version } }: Context): string[] {
  const [first, ...others] = rejoin(name);
  if (version === undefined || first === undefined) return rejoin(name);
  if (others.length > 0) fail("'version' argument is ambiguous when installing multiple package distributions.");
  if (parseRequirement(first)?.clauses.length)
    fail("The 'version' argument conflicts with any version specifier provided along with a package name.");
  return [`${first}${/^\s*\d/.test(version) ? '==' : ''}${version.trim()}`];
}

function failWith(cmd: readonly string[], stdout: string, stderr: string): never {
  return fail(`${stdout && `stdout: ${stdout}`}${stderr && `\n:stderr: ${stderr}`}`, { cmd });
}

/** One task's dealings with pip. */
class Pip {
  private readonly context: Context;
  private readonly wanted: string[];
  private readonly virtualenv: string | undefined;
  private readonly python: string;
  private readonly settings: ExecOptions & { env: Record<string, string> };

  constructor(context: Context) {
    const { args, host, task } = context;
    if (args.umask && !/^[0-7]+$/.test(args.umask)) fail('umask must be an octal integer');
    if (args.state === 'latest' && args.version !== undefined) fail('version is incompatible with state=latest');
    const python = host.name === task.inventoryHostname ? task.variable('ansible_python_interpreter') : undefined;
    this.context = context;
    this.wanted = requirementsOf(context);
    this.virtualenv = args.virtualenv && args.chdir ? posix.resolve(args.chdir, args.virtualenv) : args.virtualenv;
    this.python = typeof python === 'string' && !python.startsWith('auto') ? python : 'python3';
    this.settings = {
      cwd: args.chdir ?? '/tmp',
      umask: args.umask || undefined,
      env: args.break_system_packages ? { PIP_BREAK_SYSTEM_PACKAGES: '1' } : {},
    };
  }

  async look(): Promise<Step> {
    const { args, host, task } = this.context;
    const mayBeDone = args.state === 'present' && !args.extra_args && !args.editable && !task.checkMode && this.wanted.length > 0;
    const [installation, activate] = await Promise.all([
      this.locate(mayBeDone ? this.wanted.flatMap((text) => parseRequirement(text)?.name ?? []) : []),
      this.virtualenv && host.stat(`${this.virtualenv}/bin/activate`),
    ]);
    if (this.virtualenv && !activate) return task.checkMode ? { changed: true } : () => this.createAndRun(this.virtualenv ?? '');
    if (this.wanted.length === 0 && !args.requirements) return { changed: false, warnings: ['No valid name or requirements file found.'] };
    const command = this.command(installation);
    const stdout = mayBeDone ? reportSatisfied(this.wanted, installation) : undefined;
    if (stdout !== undefined) return this.outcome(false, command, stdout, '');
    return task.checkMode ? this.foresee(installation) : () => this.run(installation, { stdout: '', stderr: '' });
  }

  private locate(names: readonly string[]): Promise<Installation> {
    const {
      virtualenv,
      python,
      settings: { env },
      context: {
        args: { executable },
        host,
      },
    } = this;
    return readInstallation(host, { virtualenv, executable, python, env }, names);
  }

  private command({ pip }: Installation): string[] {
    const { state, extra_args: extra = '', editable, requirements = '', executable } = this.context.args;
    if (pip.length === 0 && this.virtualenv)
      fail(`Unable to find pip in the virtualenv, ${this.virtualenv}, under any of these names: pip3, pip.`);
    if (pip.length === 0) fail(`Unable to find any of ${executable ?? 'pip3'} to use.  pip needs to be installed.`);
    const words = splitWords(extra);
    const targets = this.wanted.length > 0 ? this.wanted : ['-r', requirements];
    return [...pip, ...VERBS[state], ...words, ...(editable && !words.includes('-e') ? ['-e'] : []), ...targets];
  }

  private outcome(changed: boolean, cmd: readonly string[], stdout: string, stderr: string): Outcome {
    const { name = null, version = null, requirements = null, state } = this.context.args;
    return { changed, cmd, name, version, state, requirements, virtualenv: this.virtualenv ?? null, stdout, stderr };
  }

  private async freeze({ pip }: Installation): Promise<{ cmd: string; stdout: string; stderr: string }> {
    const argv = [...pip, 'list', '--format=freeze'];
    const { rc, stdout, stderr } = await this.context.host.exec(argv, { ...this.settings, env: PLAIN_LOCALE });
    return rc === 0 ? { cmd: argv.join(' '), stdout, stderr } : failWith(argv, stdout, stderr);
  }

  private async foresee(installation: Installation): Promise<Outcome> {
    const { extra_args: extra, editable, requirements, state } = this.context.args;
    if (extra || editable || requirements || state === 'latest' || state === 'forcereinstall') return { changed: true };
    const listing = await this.freeze(installation);
    const versions = new Map(
      linesOf(listing.stdout)
        .map((line) => line.split('=='))
        .map(([name = '', version]) => [canonicalName(name), version]),
    );
    const present = this.wanted.map(parseRequirement).map((one) => one !== undefined && meets(versions.get(one.name), one));
    return { ...listing, changed: present.includes(state === 'absent') };
  }

  private async createAndRun(folder: string): Promise<Outcome> {
    const { args, host } = this.context;
    const [program = '', ...rest] = splitWords(args.virtualenv_command);
    const builtIn = program === 'pyvenv' || /(^| )-m ?venv( |$)/.test(rest.join(' '));
    if (builtIn && args.virtualenv_python)
      fail('virtualenv_python should not be used when using the venv module or pyvenv as virtualenv_command');
    const cmd = [
      program.includes('/') ? program : await host.requireProgram(program),
      ...rest,
      ...(args.virtualenv_site_packages ? ['--system-site-packages'] : []),
      ...(builtIn ? [] : [`-p${args.virtualenv_python ?? this.python}`]),
      folder,
    ];
    const made = found(program, await host.exec(cmd, this.settings));
    if (made.rc !== 0) failWith(cmd, made.stdout, made.stderr);
    if (this.wanted.length === 0 && !args.requirements) return this.outcome(true, cmd, made.stdout, made.stderr);
    return { ...(await this.run(await this.locate([]), made)), changed: true };
  }

  private async run(installation: Installation, earlier: { stdout: string; stderr: string }): Promise<Outcome> {
    const {
      args: { state, requirements },
      host,
    } = this.context;
    const cmd = this.command(installation);
    // pip installs from version control every time, so only the list of packages shows a change.
    const byListing = state !== 'absent' && (requirements || this.wanted.some((text) => /^(svn|git|hg|bzr)\+/.test(text)));
    const [before, ran, after] = await Promise.all([
      byListing && this.freeze(installation),
      host.script('( PATH=${1:+$1/bin:}$PATH; shift; exec "$@" )', [this.virtualenv ?? '', ...cmd], this.settings),
      byListing && this.freeze(installation),
    ]);
    const [stdout, stderr] = [earlier.stdout + ran.stdout, earlier.stderr + ran.stderr];
    if (ran.rc !== 0 && !(ran.rc === 1 && state === 'absent' && (stdout + stderr).includes('not installed'))) failWith(cmd, stdout, stderr);
    const said = ran.stdout.includes(`Successfully ${state === 'absent' ? 'uninstalled' : 'installed'}`);
    return this.outcome(before && after ? before.stdout !== after.stdout : said, cmd, stdout, stderr);
  }
}

export default defineModule({
  name: 'pip',
  summary: 'Install, upgrade or remove Python packages.',
  options,
  requiredOneOf: [['name', 'requirements']],
  mutuallyExclusive: [
    ['name', 'requirements'],
    ['executable', 'virtualenv'],
  ],
  returns: {
    cmd: "pip's command line.",
    stdout: 'Its output.',
    stderr: 'Its error output.',
    virtualenv: 'The virtual environment, if any.',
  },
  examples: '- pip:\n    name: flask>=3\n    virtualenv: /srv/shop/env\n    virtualenv_command: python3 -m venv',

  plan: async (context) => planStep(context, await new Pip(context).look()),
});
