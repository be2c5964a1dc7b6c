import type { Arguments, ModuleContext } from 'tsible/sdk';

export const gitOptions = {
  repo: { type: 'string', aliases: ['name'], description: "The repository's address." },
  dest: { type: 'string', format: 'path', description: 'The folder of the checkout. Needed unless `clone` is off.' },
  version: { type: 'string', default: 'HEAD', description: 'A branch, a tag, a commit or `HEAD`.' },
  remote: { type: 'string', default: 'origin', description: "The remote's name." },
  refspec: { type: 'string', description: 'One more refspec to fetch.' },
  reference: { type: 'string', description: 'A repository on the host to borrow objects from.' },
  depth: { type: 'integer', description: 'How many commits of history to fetch.' },
  single_branch: { type: 'boolean', default: false, description: 'Clone only the history of `version`.' },
  force: { type: 'boolean', default: false, description: 'Throw away changes to tracked files.' },
  clone: { type: 'boolean', default: true, description: 'Clone if there is no checkout.' },
  update: { type: 'boolean', default: true, description: 'Bring a checkout that exists up to date.' },
  bare: { type: 'boolean', default: false, description: 'Keep no working tree.' },
  recursive: { type: 'boolean', default: true, description: 'Check out submodules too.' },
  track_submodules: { type: 'boolean', default: false, description: 'Move submodules to the tips of their branches.' },
  separate_git_dir: { type: 'string', format: 'path', description: 'Where to keep the repository, away from the working tree.' },
  verify_commit: { type: 'boolean', default: false, description: 'Check the signature of the commit or tag.' },
  gpg_allowlist: {
    type: 'array',
    items: { type: 'string' },
    default: [],
    aliases: ['gpg_whitelist'],
    description: 'The only fingerprints that may have signed it.',
  },
  accept_hostkey: { type: 'boolean', default: false, description: "Do not check the SSH server's key." },
  accept_newhostkey: { type: 'boolean', default: false, description: 'Accept the key of an SSH server that is not yet known.' },
  key_file: { type: 'string', format: 'path', description: 'The SSH private key on the host to use.' },
  ssh_opts: { type: 'string', description: 'More flags for ssh.' },
  executable: { type: 'string', format: 'path', description: 'The git to run.' },
  umask: { description: 'The umask for new files, as quoted octal.' },
  archive: { type: 'string', format: 'path', description: 'A .zip, .tar, .tar.gz or .tgz file to pack the tree into.' },
  archive_prefix: { type: 'string', description: 'What to put before each path in it.' },
} as const;

export type GitContext = ModuleContext<Arguments<typeof gitOptions, 'repo'>>;
