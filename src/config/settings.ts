import { flag, integer, list, path, pathlist, pathspec, type Setting, text } from './setting.ts';

const SEVERITIES = ['error', 'warning', 'ignore'];
const SPARE_FILES = ['.pyc', '.pyo', '.swp', '.bak', '~', '.rpm', '.md', '.txt', '.rst'];
const VARIABLE_LEVELS = [
  'all_inventory',
  'groups_inventory',
  'all_plugins_inventory',
  'all_plugins_play',
  'groups_plugins_inventory',
  'groups_plugins_play',
];

function plugins(kind: string, key = `${kind}_plugins`): Setting<string[]> {
  const folders = [`$ANSIBLE_HOME/plugins/${kind}`, `/usr/share/ansible/plugins/${kind}`];
  return pathspec(folders, `Folders searched for plugins of the kind "${kind}".`, { env: `ANSIBLE_${key.toUpperCase()}`, ini: key });
}

function colour(key: string, fallback: string, subject: string): Setting<string> {
  return text(fallback, `The colour of ${subject}.`, { ini: `colors.${key}` });
}

const named = (key: string) => ({ env: `ANSIBLE_${key.toUpperCase()}`, ini: key });
const become = (key: string) => ({ ini: `privilege_escalation.${key}` });

/** Every setting, under the name that `ansible-config list` gives it. */
export const SETTINGS = {
  DIALECT: text('current', 'Templating as in ansible-core 2.20 (current) or as up to 2.18 (classic).', {
    env: 'TSIBLE_DIALECT',
    ini: 'tsible.dialect',
    choices: ['current', 'classic'],
  }),
  ANSIBLE_CORE: path(undefined, 'The ansible-core that runs Python plugins.', { env: 'TSIBLE_ANSIBLE_CORE', ini: 'tsible.ansible_core' }),
  PLUGIN_PACKAGES: list([], 'npm packages that hold plugins.', { env: 'TSIBLE_PLUGIN_PACKAGES', ini: 'tsible.plugin_packages' }),

  // Running plays
  DEFAULT_FORKS: integer(50, 'How many hosts work at once.'),
  DEFAULT_STRATEGY: text('linear', 'The strategy of plays that name none.'),
  DEFAULT_GATHERING: text('implicit', 'When a play gathers facts.', { choices: ['implicit', 'explicit', 'smart'] }),
  FACTS_MODULES: list(['smart'], 'The modules that gather facts.'),
  DEFAULT_FORCE_HANDLERS: flag(false, 'Run notified handlers on hosts that have failed.'),
  ERROR_ON_MISSING_HANDLER: flag(true, 'Notifying an unknown handler is an error rather than a warning.'),
  ANY_ERRORS_FATAL: flag(false, 'One failed host ends the play for all.'),
  INVALID_TASK_ATTRIBUTE_FAILED: flag(true, 'An unknown task keyword is an error rather than a warning.'),
  TASK_TIMEOUT: integer(0, 'Seconds that a task may take; 0 is no limit.'),
  DEFAULT_POLL_INTERVAL: integer(15, 'Seconds between checks on an async task.'),
  DEFAULT_NO_LOG: flag(false, 'Hide the arguments and results of every task.'),
  TAGS_RUN: list([], 'Run only tasks with these tags.', { env: 'ANSIBLE_RUN_TAGS', ini: 'tags.run' }),
  TAGS_SKIP: list([], 'Leave out tasks with these tags.', { env: 'ANSIBLE_SKIP_TAGS', ini: 'tags.skip' }),
  DEFAULT_MODULE_NAME: text('command', 'The module of an ad hoc command without -m.', { env: [] }),
  DEFAULT_MODULE_ARGS: text(undefined, 'The arguments of an ad hoc command without -a.'),
  PLAYBOOK_DIR: path(undefined, "Stands in for the playbook's folder in commands that have no playbook."),
  RETRY_FILES_ENABLED: flag(false, 'Write the names of failed hosts to a .retry file.'),
  RETRY_FILES_SAVE_PATH: path(undefined, 'The folder for .retry files, if not that of the playbook.'),
  ENABLE_TASK_DEBUGGER: flag(false, 'Open the debugger when a task fails.', { unsupported: true }),
  VALIDATE_ACTION_GROUP_METADATA: flag(true, "Warn of faults in a collection's action groups."),

  // Variables and templates
  DEFAULT_HASH_BEHAVIOUR: text('replace', 'What a dict does to one of lower precedence.', { choices: ['replace', 'merge'] }),
  DEFAULT_PRIVATE_ROLE_VARS: flag(false, "Keep a role's variables from the rest of the play."),
  INJECT_FACTS_AS_VARS: flag(true, 'Make each fact a variable as well.', { env: 'ANSIBLE_INJECT_FACT_VARS' }),
  VARIABLE_PRECEDENCE: list(VARIABLE_LEVELS, 'The order of group variables, weakest first.', named('precedence')),
  VARIABLE_PLUGINS_ENABLED: list(['host_group_vars'], 'The vars plugins in use.', {
    env: 'ANSIBLE_VARS_ENABLED',
    ini: 'vars_plugins_enabled',
  }),
  RUN_VARS_PLUGINS: text('demand', 'When group_vars and host_vars beside the inventory are read.', { choices: ['demand', 'start'] }),
  PLAYBOOK_VARS_ROOT: text('top', 'Which playbooks of an import chain supply group_vars.', { choices: ['top', 'bottom', 'all'] }),
  YAML_FILENAME_EXTENSIONS: list(['.yml', '.yaml', '.json'], 'The endings of variables files.', {
    env: 'ANSIBLE_YAML_FILENAME_EXT',
    ini: 'yaml_valid_extensions',
  }),
  DUPLICATE_YAML_DICT_KEY: text('warn', 'What a repeated YAML key causes.', {
    ini: 'duplicate_dict_key',
    choices: ['error', 'warn', 'ignore'],
  }),
  ALLOW_BROKEN_CONDITIONALS: flag(false, 'Accept conditions that are empty or not boolean.'),
  ALLOW_EMBEDDED_TEMPLATES: flag(true, 'Evaluate templates in the string constants of conditions and lookups.'),
  DEFAULT_MANAGED_STR: text('Ansible managed', 'The text of ansible_managed.', { env: [], ini: 'ansible_managed' }),
  DEFAULT_JINJA2_NATIVE: flag(true, 'Has no effect, as in ansible-core 2.20.'),
  DEFAULT_JINJA2_EXTENSIONS: list([], 'Jinja extensions. Those for do, break and continue are built in.', {
    choices: ['jinja2.ext.do', 'jinja2.ext.loopcontrols'],
  }),
  DEFAULT_UNDEFINED_VAR_BEHAVIOR: flag(true, 'Has no effect, as in ansible-core 2.20.', named('error_on_undefined_vars')),
  CACHE_PLUGIN: text('memory', 'Where facts are kept: memory or jsonfile.', { ini: 'fact_caching' }),
  CACHE_PLUGIN_CONNECTION: text(undefined, 'The folder of the fact cache.', { ini: 'fact_caching_connection' }),
  CACHE_PLUGIN_PREFIX: text('ansible_facts', "What the fact cache's file names begin with.", { ini: 'fact_caching_prefix' }),
  CACHE_PLUGIN_TIMEOUT: integer(86400, 'Seconds until cached facts expire; 0 is never.', { ini: 'fact_caching_timeout' }),

  // Inventory
  DEFAULT_HOST_LIST: pathlist(['/etc/ansible/hosts'], 'The inventory sources used without -i.', named('inventory')),
  INVENTORY_ENABLED: list(['host_list', 'script', 'auto', 'yaml', 'ini', 'toml'], 'The formats tried on a source, in order.', {
    ini: 'inventory.enable_plugins',
  }),
  INVENTORY_IGNORE_EXTS: list([...SPARE_FILES, '.orig', '.cfg', '.retry'], 'Endings of files to pass over in an inventory folder.', {
    env: 'ANSIBLE_INVENTORY_IGNORE',
    ini: ['inventory_ignore_extensions', 'inventory.ignore_extensions'],
  }),
  INVENTORY_IGNORE_PATTERNS: list([], 'Regular expressions for files to pass over in an inventory folder.', {
    env: 'ANSIBLE_INVENTORY_IGNORE_REGEX',
    ini: ['inventory_ignore_patterns', 'inventory.ignore_patterns'],
  }),
  INVENTORY_ANY_UNPARSED_IS_FAILED: flag(false, 'Stop if any source cannot be read.', { ini: 'inventory.any_unparsed_is_failed' }),
  INVENTORY_UNPARSED_IS_FAILED: flag(false, 'Stop if no source can be read.', {
    env: 'ANSIBLE_INVENTORY_UNPARSED_FAILED',
    ini: 'inventory.unparsed_is_failed',
  }),
  INVENTORY_UNPARSED_WARNING: flag(true, 'Warn if no source can be read.', { ini: 'inventory.inventory_unparsed_warning' }),
  INVENTORY_EXPORT: flag(false, 'Make --export the default of tsible-inventory.', { ini: 'inventory.export' }),
  LOCALHOST_WARNING: flag(true, 'Warn if the inventory has no hosts.'),
  HOST_PATTERN_MISMATCH: text('warning', 'What a pattern that matches nothing causes.', {
    ini: 'inventory.host_pattern_mismatch',
    choices: SEVERITIES,
  }),
  TRANSFORM_INVALID_GROUP_CHARS: text('never', 'Whether group names are made into valid variable names.', {
    ini: 'force_valid_group_names',
    choices: ['always', 'never', 'ignore', 'silently'],
  }),

  // Connecting and becoming
  DEFAULT_TRANSPORT: text('ssh', 'The connection of hosts that name none.'),
  DEFAULT_REMOTE_USER: text(undefined, 'The user to log in as.'),
  DEFAULT_REMOTE_PORT: integer(undefined, 'The port to connect to.'),
  DEFAULT_PRIVATE_KEY_FILE: path(undefined, 'The key to log in with.'),
  DEFAULT_TIMEOUT: integer(10, 'Seconds to wait for a connection.'),
  HOST_KEY_CHECKING: flag(true, 'Check host keys against known_hosts.'),
  DEFAULT_ASK_PASS: flag(false, 'Ask for the login password.'),
  CONNECTION_PASSWORD_FILE: path(undefined, 'A file or script that gives the login password.'),
  DEFAULT_EXECUTABLE: text('/bin/sh', 'The shell on the hosts.'),
  ASYNC_DIR: text('~/.ansible_async', 'The folder on the hosts for the status of async jobs.'),
  SSH_USE_TTY: flag(true, 'Give raw and script the output that a terminal would over SSH.', {
    env: 'ANSIBLE_SSH_USETTY',
    ini: 'ssh_connection.usetty',
  }),
  SSH_AGENT: text('none', 'An agent to load ansible_private_key into.', { ini: 'connection.ssh_agent', unsupported: true }),
  ANSIBLE_PIPELINING: flag(false, 'Has no effect: requests are always pipelined.', { ini: ['pipelining', 'connection.pipelining'] }),
  DEFAULT_KEEP_REMOTE_FILES: flag(false, 'Has no effect: no module files are copied to the hosts.'),
  DEFAULT_LOCAL_TMP: path('$ANSIBLE_HOME/tmp', 'The folder for temporary files on the controller.', { env: 'ANSIBLE_LOCAL_TEMP' }),
  INTERPRETER_PYTHON: text('auto', 'The Python that runs Python modules on the hosts.', { env: 'ANSIBLE_PYTHON_INTERPRETER' }),
  DEFAULT_SELINUX_SPECIAL_FS: list(['fuse', 'nfs', 'vboxsf', 'ramfs', '9p', 'vfat'], 'File systems with one SELinux context.', {
    ini: 'selinux.special_context_filesystems',
  }),
  DEFAULT_BECOME: flag(false, 'Run tasks as another user.', become('become')),
  DEFAULT_BECOME_METHOD: text('sudo', 'How to become another user.', become('become_method')),
  DEFAULT_BECOME_USER: text('root', 'The user to become.', become('become_user')),
  DEFAULT_BECOME_EXE: text(undefined, "The become method's program.", become('become_exe')),
  DEFAULT_BECOME_FLAGS: text('', "Flags for the become method's program.", become('become_flags')),
  DEFAULT_BECOME_ASK_PASS: flag(false, 'Ask for the become password.', become('become_ask_pass')),
  BECOME_PASSWORD_FILE: path(undefined, 'A file or script that gives the become password.'),
  BECOME_ALLOW_SAME_USER: flag(false, 'Use the become method even to become the login user.', become('become_allow_same_user')),
  AGNOSTIC_BECOME_PROMPT: flag(true, 'Ask for a "BECOME password" whatever the method.', become('agnostic_become_prompt')),

  // Vault
  DEFAULT_VAULT_PASSWORD_FILE: path(undefined, 'A file or script that gives the vault password.'),
  DEFAULT_VAULT_IDENTITY_LIST: list([], 'Vault ids to use besides those of --vault-id.'),
  DEFAULT_VAULT_IDENTITY: text('default', 'The id of a password that is given without one.'),
  DEFAULT_VAULT_ENCRYPT_IDENTITY: text(undefined, 'The vault id to encrypt with.'),
  DEFAULT_VAULT_ID_MATCH: flag(false, 'Try only the password whose id the vault names.'),
  DEFAULT_ASK_VAULT_PASS: flag(false, 'Ask for the vault password.'),
  VAULT_ENCRYPT_SALT: text(undefined, 'A fixed salt for encryption, in place of a random one.'),
  EDITOR: text('vi', 'The editor of tsible-vault.', { env: ['ANSIBLE_EDITOR', 'EDITOR'] }),
  PAGER: text('less', 'The pager of tsible-vault view.', { env: ['ANSIBLE_PAGER', 'PAGER'] }),

  // Finding roles and plugins
  ANSIBLE_HOME: path('~/.ansible', 'The folder that other default paths are below.'),
  DEFAULT_ROLES_PATH: pathspec(['$ANSIBLE_HOME/roles', '/usr/share/ansible/roles', '/etc/ansible/roles'], 'Folders searched for roles.'),
  COLLECTIONS_PATHS: pathspec(
    ['$ANSIBLE_HOME/collections', '/usr/share/ansible/collections'],
    'Folders searched for collections.',
    named('collections_path'),
  ),
  COLLECTIONS_SCAN_SYS_PATH: flag(true, "Search Python's own path for collections too."),
  DEFAULT_MODULE_PATH: plugins('modules', 'library'),
  DEFAULT_MODULE_UTILS_PATH: plugins('module_utils', 'module_utils'),
  DEFAULT_ACTION_PLUGIN_PATH: plugins('action'),
  BECOME_PLUGIN_PATH: plugins('become'),
  DEFAULT_CACHE_PLUGIN_PATH: plugins('cache'),
  DEFAULT_CALLBACK_PLUGIN_PATH: plugins('callback'),
  DEFAULT_CONNECTION_PLUGIN_PATH: plugins('connection'),
  DEFAULT_FILTER_PLUGIN_PATH: plugins('filter'),
  DEFAULT_INVENTORY_PLUGIN_PATH: plugins('inventory'),
  DEFAULT_LOOKUP_PLUGIN_PATH: plugins('lookup'),
  DEFAULT_STRATEGY_PLUGIN_PATH: plugins('strategy'),
  DEFAULT_TEST_PLUGIN_PATH: plugins('test'),
  DEFAULT_VARS_PLUGIN_PATH: plugins('vars'),
  MODULE_IGNORE_EXTS: list([...SPARE_FILES, '.yaml', '.yml', '.ini'], 'Endings of files that are not modules.'),
  PLUGIN_FILTERS_CFG: path(undefined, 'A file that lists forbidden modules.', { env: [], unsupported: true }),
  GALAXY_SERVER: text('https://galaxy.ansible.com', 'The server of tsible-galaxy.', { ini: 'galaxy.server' }),
  GALAXY_SERVER_LIST: list(undefined, 'Names of [galaxy_server.NAME] sections.', { ini: 'galaxy.server_list' }),
  GALAXY_SERVER_TIMEOUT: integer(60, 'Seconds to wait for a Galaxy server.', { ini: 'galaxy.server_timeout' }),
  GALAXY_IGNORE_CERTS: flag(undefined, "Do not check a Galaxy server's certificate.", {
    env: 'ANSIBLE_GALAXY_IGNORE',
    ini: 'galaxy.ignore_certs',
  }),

  // Output
  DEFAULT_STDOUT_CALLBACK: text('default', 'The format of the output.'),
  CALLBACKS_ENABLED: list([], 'Further outputs, such as junit or profile_tasks.'),
  DEFAULT_LOAD_CALLBACK_PLUGINS: flag(false, 'Apply the two settings above to ad hoc commands.', { ini: 'bin_ansible_callbacks' }),
  DEFAULT_VERBOSITY: integer(0, 'As many -v as this.'),
  VERBOSE_TO_STDERR: flag(false, 'Write the lines that -v adds to standard error.'),
  DEFAULT_LOG_PATH: path(undefined, 'A file that the output is appended to.'),
  LOG_VERBOSITY: integer(undefined, "The log's verbosity, if above that of the screen."),
  DISPLAY_ARGS_TO_STDOUT: flag(false, "Show a task's arguments in its banner."),
  DISPLAY_SKIPPED_HOSTS: flag(true, 'Show skipped tasks.'),
  SHOW_CUSTOM_STATS: flag(false, 'Show the figures of set_stats after the recap.'),
  DIFF_ALWAYS: flag(false, 'Always act as with --diff.', { ini: 'diff.always' }),
  DIFF_CONTEXT: integer(3, 'Unchanged lines shown around a change.', { ini: 'diff.context' }),
  MAX_FILE_SIZE_FOR_DIFF: integer(104448, 'The size in bytes of the largest file that gets a diff.', named('max_diff_size')),
  DEPRECATION_WARNINGS: flag(true, 'Show deprecation warnings.'),
  ACTION_WARNINGS: flag(true, 'Show the warnings of modules.'),
  SYSTEM_WARNINGS: flag(true, 'Show warnings about the controller.'),
  ANSIBLE_FORCE_COLOR: flag(false, 'Use colour even in a pipe.'),
  ANSIBLE_NOCOLOR: flag(false, 'Use no colour.', { env: ['ANSIBLE_NOCOLOR', 'NO_COLOR'] }),
  COLOR_OK: colour('ok', 'green', 'unchanged results'),
  COLOR_CHANGED: colour('changed', 'yellow', 'changed results'),
  COLOR_SKIP: colour('skip', 'cyan', 'skipped results'),
  COLOR_ERROR: colour('error', 'red', 'failures and errors'),
  COLOR_UNREACHABLE: colour('unreachable', 'bright red', 'unreachable hosts'),
  COLOR_INCLUDED: colour('included', 'cyan', 'includes'),
  COLOR_WARN: colour('warn', 'bright purple', 'warnings'),
  COLOR_DEPRECATE: colour('deprecate', 'purple', 'deprecation warnings'),
  COLOR_VERBOSE: colour('verbose', 'blue', 'the lines that -v adds'),
  COLOR_DEBUG: colour('debug', 'dark gray', 'retries and task paths'),
  COLOR_HIGHLIGHT: colour('highlight', 'white', 'highlights'),
  COLOR_DIFF_ADD: colour('diff_add', 'green', 'added lines'),
  COLOR_DIFF_REMOVE: colour('diff_remove', 'red', 'removed lines'),
  COLOR_DIFF_LINES: colour('diff_lines', 'cyan', "a diff's line numbers"),
} satisfies Record<string, Setting>;

export type SettingName = keyof typeof SETTINGS;
export type SettingValue<N extends SettingName> = (typeof SETTINGS)[N]['fallback'];

export function isSettingName(name: string): name is SettingName {
  return Object.hasOwn(SETTINGS, name);
}
