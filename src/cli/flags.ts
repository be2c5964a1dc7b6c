import type { FlagTable, Flags } from './command-line.ts';

export const COMMON_FLAGS = {
  version: ['--version', 'switch', 'show the version and where settings and plugins are found'],
  verbose: ['-v --verbose', 'count', 'print more; repeat it for more still'],
} as const satisfies FlagTable;

export const VAULT_FLAGS = {
  vaultIds: ['--vault-id ID', 'list', 'a vault password, as [LABEL@]FILE or [LABEL@]prompt'],
  askVaultPass: ['-J --ask-vault-password --ask-vault-pass', 'switch', 'ask for the vault password'],
  vaultPasswordFiles: ['--vault-password-file --vault-pass-file FILE', 'list', 'a file or script that gives a vault password'],
} as const satisfies FlagTable;

export const PROJECT_FLAGS = {
  ...COMMON_FLAGS,
  inventory: ['-i --inventory --inventory-file SOURCE', 'list', 'an inventory file, folder or script, or hosts between commas'],
  limit: ['-l --limit PATTERN', 'text', 'keep to the hosts that match, or to those listed in @FILE'],
  extraVars: ['-e --extra-vars VARS', 'list', 'variables that override all others: key=value, YAML, JSON or @FILE'],
  flushCache: ['--flush-cache', 'switch', 'forget the cached facts of every host'],
  dialect: ['--dialect NAME', 'text', 'template as ansible-core 2.20 does (current) or as 2.18 and older do (classic)'],
  ...VAULT_FLAGS,
} as const satisfies FlagTable;

export const PLAYBOOK_DIRECTORY_FLAG = {
  playbookDir: ['--playbook-dir FOLDER', 'text', 'find roles, group_vars and the like as if a playbook were in this folder'],
} as const satisfies FlagTable;

export const RUN_FLAGS = {
  ...PROJECT_FLAGS,
  check: ['-C --check', 'switch', 'change nothing, and report what would change'],
  diff: ['-D --diff', 'switch', 'show how files change'],
  live: ['--live', 'switch', 'show the output of commands as they run'],
  report: ['--report FILE.html', 'text', 'write a page about the run to this file'],
  listHosts: ['--list-hosts', 'switch', 'list the hosts that would be used, and run nothing'],
  forks: ['-f --forks COUNT', 'integer', 'how many hosts work at once (50)'],
  modulePath: ['-M --module-path FOLDERS', 'list', 'search these folders for modules first'],
  user: ['-u --user NAME', 'text', 'log in as this user'],
  connection: ['-c --connection TYPE', 'text', 'how to reach the hosts (ssh)'],
  timeout: ['-T --timeout SECONDS', 'integer', 'how long to wait for a connection (10)'],
  privateKey: ['--private-key --key-file FILE', 'text', 'log in with this key'],
  askPass: ['-k --ask-pass', 'switch', 'ask for the login password'],
  passwordFile: ['--connection-password-file --conn-pass-file FILE', 'text', 'a file or script that gives the login password'],
  sshCommonArgs: ['--ssh-common-args ARGS', 'text', 'further arguments for ssh, sftp and scp'],
  sshExtraArgs: ['--ssh-extra-args ARGS', 'text', 'further arguments for ssh'],
  sftpExtraArgs: ['--sftp-extra-args ARGS', 'text', 'further arguments for sftp'],
  scpExtraArgs: ['--scp-extra-args ARGS', 'text', 'further arguments for scp'],
  become: ['-b --become', 'switch', 'run tasks as another user'],
  becomeUser: ['--become-user NAME', 'text', 'the user to become (root)'],
  becomeMethod: ['--become-method METHOD', 'text', 'how to become that user (sudo)'],
  askBecomePass: ['-K --ask-become-pass', 'switch', 'ask for the become password'],
  becomePasswordFile: ['--become-password-file --become-pass-file FILE', 'text', 'a file or script that gives the become password'],
} as const satisfies FlagTable;

/** Any of the flags that commands share. */
export type SharedFlags = Flags<typeof RUN_FLAGS & typeof PLAYBOOK_DIRECTORY_FLAG>;
