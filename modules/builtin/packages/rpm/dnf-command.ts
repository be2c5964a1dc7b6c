import { type ExecResult, fail } from 'tsible/sdk';
import { found, linesOf, PLAIN_LOCALE } from '../family/output.ts';
import { type DnfContext, itemsOf } from './options.ts';
import type { Rpm } from './packages.ts';

export type Generation = 'yum' | 'dnf' | 'dnf5';

const DETECT = `if program=$(command -v dnf); then case $(readlink -f "$program") in *dnf5) echo dnf5 ;; *) echo dnf ;; esac
elif command -v dnf5 >/dev/null; then echo dnf5
elif command -v yum >/dev/null; then echo yum
fi`;

function settings({ args }: DnfContext, generation: Generation): string[] {
  const best = args.best ?? (args.nobest === undefined ? undefined : !args.nobest);
  const fifth = generation === 'dnf5';
  const options = {
    // As in Ansible, removing a package leaves its dependencies, and a package file needs a signature, whatever dnf.conf says.
    clean_requirements_on_remove: args.autoremove,
    gpgcheck: !args.disable_gpg_check,
    localpkg_gpgcheck: generation === 'yum' ? undefined : !args.disable_gpg_check,
    install_weak_deps: generation === 'yum' ? undefined : args.install_weak_deps,
    best,
    strict: args.skip_broken && !fifth ? false : undefined,
    skip_broken: args.skip_broken || undefined,
    skip_unavailable: (args.skip_broken && fifth) || undefined,
    skip_missing_names_on_install: generation === 'yum' ? args.skip_broken : undefined,
    sslverify: args.sslverify && undefined,
    '*.sslverify': args.sslverify && undefined,
  };
  const each = (flag: string, values: readonly (string | undefined | false)[]) => values.filter(Boolean).map((value) => `${flag}=${value}`);
  return [
    ...Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : `--setopt=${name}=${Number(value)}`)),
    ...each('--disablerepo', itemsOf(args.disablerepo)),
    ...each('--enablerepo', itemsOf(args.enablerepo)),
    ...each('--disableplugin', itemsOf(args.disable_plugin)),
    ...each('--enableplugin', itemsOf(args.enable_plugin)),
    ...each('--exclude', itemsOf(args.exclude)),
    ...each(fifth ? '--setopt=disable_excludes' : '--disableexcludes', [
      fifth && args.disable_excludes === 'all' ? '*' : args.disable_excludes,
    ]),
    ...each('--config', [args.conf_file]),
    ...each('--releasever', [args.releasever]),
    ...each('--installroot', [args.installroot !== '/' && args.installroot]),
    ...(args.disable_gpg_check ? ['--nogpgcheck'] : []),
    ...(args.cacheonly ? ['--cacheonly'] : []),
  ];
}

/** The packages of the table that dnf and yum show before they ask, each under its heading, such as `Upgrading`. */
export function parseTransaction(output: string): (Rpm & { heading: string })[] {
  const table = output.split(/^Transaction Summary/m)[0] ?? '';
  return table.split(/^(?=[A-Z][\w /]*:$)/m).flatMap((section) => {
    const heading = /^(Installing|Upgrading|Updating|Downgrading|Reinstalling|Removing)/.exec(section)?.[1];
    // A long name pushes the rest of its row to the next line.
    const rows = heading ? section.matchAll(/^ (\S+)\s+(\w+)\s+(?:0:)?(\S+-\S+)\s+\S+\s+[\d.]+ /gm) : [];
    return Array.from(rows, ([, name = '', arch = '', evr = '']) => ({ name, arch, evr, heading: heading ?? '' }));
  });
}

function failOn({ stdout, stderr }: ExecResult): never {
  const missing = Array.from(
    `${stdout}${stderr}`.matchAll(/^(?:No match for argument: (.+)|No package (.+) available\.)$/gm),
    (match) => match[1] ?? match[2],
  );
  const group = /Module or Group '(.+)' is not available/.exec(stderr)?.[1];
  const reason = stderr.trim().replace(/^Error: */m, '');
  const result = { rc: 1, results: [], failures: missing.map((spec) => `No package ${spec} available.`) };
  if (group) fail(`No group ${group} available.`, { results: [] });
  if (missing.length > 0) fail('Failed to install some of the specified packages', result);
  if (/GPG check FAILED|is not signed|Public key for .* is not installed|Signature verification failed/.test(stdout + stderr)) {
    fail(`Failed to validate GPG signature: ${/^(Package .* is not signed|Public key .*)$/m.exec(stdout + stderr)?.[0] ?? reason}`);
  }
  return fail(/Problem|Failed to resolve|Requires: /.test(stderr) ? `Depsolve Error occurred: ${reason}` : reason, result);
}

/** The host's dnf, dnf5 or yum, with a task's settings. */
export class Dnf {
  readonly generation: Generation;
  private readonly context: DnfContext;

  private constructor(context: DnfContext, generation: Generation) {
    this.context = context;
    this.generation = generation;
  }

  static async open(context: DnfContext, chosen?: Generation): Promise<Dnf> {
    const generation = chosen ?? ((await context.host.script(DETECT)).stdout.trim() as Generation | '');
    return new Dnf(context, generation || fail('Failed to find required executable "dnf" or "yum" on the host.'));
  }

  /** With `rehearse`, it only says what it would do. */
  async run(words: readonly string[], rehearse = false): Promise<string> {
    const argv = [this.generation, rehearse ? '--assumeno' : '-y', ...settings(this.context, this.generation), ...words];
    const ran = found(this.generation, await this.context.host.exec(argv, { env: PLAIN_LOCALE }));
    const declined = rehearse && /Operation aborted|Exiting on user [cC]ommand/.test(ran.stdout + ran.stderr);
    return ran.rc === 0 || declined ? ran.stdout : failOn(ran);
  }

  async list(what: string): Promise<object[]> {
    if (what === 'repos' || what === 'repositories') {
      const lines = linesOf(await this.run(['-q', 'repolist'])).filter((line) => !/^(repo id |repolist:)/.test(line));
      return lines.map((line) => ({ repoid: line.replace(/^[!*]/, '').split(/[\s/]/)[0], state: 'enabled' }));
    }
    if (this.generation === 'yum') fail('The list option needs dnf on the host.');
    const whole = ['installed', 'available', 'upgrades'].find((kind) => kind === what.replace('updates', 'upgrades'));
    const format = '%{name} %{epoch} %{version} %{release} %{arch} %{repoid}\n';
    const queries = whole
      ? [[`--${whole}`]]
      : [
          ['--installed', what],
          ['--available', what],
        ];
    const listings = await Promise.all(queries.map((query) => this.run(['-q', 'repoquery', '--queryformat', format, ...query])));
    return linesOf(listings.join('\n')).map((line) => {
      const [name, epoch, version, release, arch, repo] = line.split(' ');
      const envra = `${epoch}:${name}-${version}-${release}.${arch}`;
      return { name, epoch, version, release, arch, repo, envra, nevra: envra, yumstate: repo === '@System' ? 'installed' : 'available' };
    });
  }
}
