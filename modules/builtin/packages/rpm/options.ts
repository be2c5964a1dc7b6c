import type { Arguments, ModuleContext } from 'tsible/sdk';

const off = (description: string) => ({ type: 'boolean', default: false, description }) as const;
const on = (description: string) => ({ type: 'boolean', default: true, description }) as const;
const names = (description: string) => ({ type: 'array', items: { type: 'string' }, default: [], description }) as const;

export const dnfOptions = {
  name: {
    ...names('Packages, as `foo`, `foo-1.0`, `foo >= 1.0`, `@group`, a file that they provide, or an .rpm file or URL.'),
    aliases: ['pkg'],
  },
  state: {
    type: 'string',
    enum: ['absent', 'installed', 'latest', 'present', 'removed'],
    description: '`present` by default; `absent` with `autoremove`.',
  },
  list: { type: 'string', description: 'Only list `installed`, `available`, `updates`, `repos`, or the packages of this name.' },
  update_cache: { ...off('Check the repositories for new metadata first.'), aliases: ['expire-cache'] },
  update_only: off('Pass over packages that are not installed.'),
  security: off('Take only upgrades that are marked as security fixes.'),
  bugfix: off('Take only upgrades that are marked as bug fixes.'),
  autoremove: off('Remove dependencies that nothing needs any more.'),
  allow_downgrade: off('Let an older version replace a newer one.'),
  allowerasing: off('Remove packages that stand in the way.'),
  skip_broken: off('Pass over packages that are unavailable or cannot be installed.'),
  best: { type: 'boolean', description: 'Fail unless the newest version can be installed.' },
  nobest: { type: 'boolean', description: 'The opposite of `best`.' },
  install_weak_deps: on('Install recommended packages too.'),
  download_only: off('Download the packages without installing them.'),
  download_dir: { type: 'string', description: 'Where `download_only` puts them.' },
  cacheonly: off('Use the cached metadata, however old.'),
  enablerepo: names('Repositories to use for this task.'),
  disablerepo: names('Repositories to leave out for this task.'),
  enable_plugin: names('Plugins to use for this task.'),
  disable_plugin: names('Plugins to leave out for this task.'),
  exclude: names('Packages to leave out.'),
  disable_excludes: { type: 'string', description: 'Ignore the excludes of `all`, `main` or one repository.' },
  disable_gpg_check: off('Accept packages whatever their signatures.'),
  sslverify: on("Check the repositories' certificates."),
  validate_certs: on('Check the certificate of a server that a package URL names.'),
  conf_file: { type: 'string', description: 'Another configuration file.' },
  installroot: { type: 'string', default: '/', description: 'The root of the system to change.' },
  releasever: { type: 'string', description: "Another release than the host's." },
  lock_timeout: { type: 'integer', default: 30, description: 'Has no effect: dnf waits for its lock by itself.' },
} as const;

export type DnfContext = ModuleContext<Arguments<typeof dnfOptions>>;

export const dnfSharedDefinition = {
  mutuallyExclusive: [
    ['name', 'list'],
    ['best', 'nobest'],
  ],
  returns: {
    results: 'What was installed and removed, or what `list` found.',
    failures: 'What could not be done.',
    rc: '0, or 1 on failure.',
  },
} as const;

/** An item may itself be a list with commas. */
export function itemsOf(list: readonly string[]): string[] {
  return list
    .flatMap((item) => item.split(','))
    .map((item) => item.trim())
    .filter(Boolean);
}
