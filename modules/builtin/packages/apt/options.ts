import type { Arguments, ModuleContext } from 'tsible/sdk';

export const refreshOptions = {
  update_cache_retries: { type: 'integer', default: 5, description: 'How many times to try refreshing the package lists.' },
  update_cache_retry_max_delay: { type: 'integer', default: 12, description: 'The longest wait between those tries, in seconds.' },
} as const;

export const aptOptions = {
  name: {
    type: 'array',
    items: { type: 'string' },
    aliases: ['package', 'pkg'],
    description: 'Packages, as `foo`, `foo=1.0` or `foo>=1.0`. Names and versions may hold wildcards.',
  },
  state: {
    type: 'string',
    default: 'present',
    enum: ['absent', 'build-dep', 'fixed', 'latest', 'present'],
    description: 'What to bring about.',
  },
  deb: { type: 'string', format: 'path', description: 'A package file on the host, or its URL.' },
  upgrade: {
    type: 'string',
    default: 'no',
    enum: ['dist', 'full', 'no', 'safe', 'yes'],
    description: 'Upgrade the whole host in this way.',
  },
  update_cache: { type: 'boolean', aliases: ['update-cache'], description: 'Refresh the package lists first.' },
  cache_valid_time: { type: 'integer', default: 0, description: 'Refresh the lists only if they are older than this many seconds.' },
  ...refreshOptions,
  purge: { type: 'boolean', default: false, description: 'Delete configuration files along with what is removed.' },
  default_release: { type: 'string', aliases: ['default-release'], description: 'The release to prefer, as with `apt-get -t`.' },
  install_recommends: {
    type: 'boolean',
    aliases: ['install-recommends'],
    description: "Overrides the host's choice about recommended packages.",
  },
  force: { type: 'boolean', default: false, description: 'Pass `--force-yes`, which turns off safety checks, signatures among them.' },
  dpkg_options: { type: 'string', default: 'force-confdef,force-confold', description: 'Long options for dpkg, with commas between.' },
  autoremove: { type: 'boolean', default: false, description: 'Remove dependencies that nothing needs any more.' },
  autoclean: { type: 'boolean', default: false, description: 'Delete cached package files that no repository offers any more.' },
  clean: { type: 'boolean', default: false, description: 'Delete all cached package files.' },
  fail_on_autoremove: { type: 'boolean', default: false, description: 'Fail instead of removing any package.' },
  policy_rc_d: { type: 'integer', description: 'The status that `policy-rc.d` gives meanwhile. 101 keeps services from starting.' },
  only_upgrade: { type: 'boolean', default: false, description: 'Pass over packages that are not installed.' },
  force_apt_get: { type: 'boolean', default: false, description: 'Upgrade with apt-get even where aptitude is installed.' },
  allow_unauthenticated: { type: 'boolean', default: false, aliases: ['allow-unauthenticated'], description: 'Accept unsigned packages.' },
  allow_downgrade: {
    type: 'boolean',
    default: false,
    aliases: ['allow-downgrade', 'allow_downgrades', 'allow-downgrades'],
    description: 'Let an older version replace a newer one.',
  },
  allow_change_held_packages: { type: 'boolean', default: false, description: 'Change packages that are on hold.' },
  lock_timeout: { type: 'integer', default: 60, description: "How many seconds to wait for apt's lock." },
  auto_install_module_deps: { type: 'boolean', default: true, description: 'Has no effect, since the module needs nothing installed.' },
} as const;

export type AptContext = ModuleContext<Arguments<typeof aptOptions>>;
