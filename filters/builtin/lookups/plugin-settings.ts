import { parseInteger, str, toBoolean, type Value, wrongType } from 'tsible/sdk';

/** Each list of names has the weakest first. */
export interface PluginSetting {
  readonly fallback: Value;
  readonly read: (given: Value) => Value;
  readonly variables: readonly string[];
  readonly env: readonly string[];
  readonly ini: readonly (readonly [section: string, key: string])[];
}

const flag = (given: Value) => toBoolean(given) ?? false;
const integer = (given: Value) => parseInteger(str(given)) ?? wrongType(`The setting must be an integer, not '${str(given)}'.`);
const list = (given: Value) => (typeof given === 'string' ? given.split(',').map((item) => item.trim()) : given);

/** Variables and environment variables are written without their prefix, and keys of ansible.cfg as `section.key`. */
type Row = [fallback: Value, variables: string, env?: string, ini?: string, read?: PluginSetting['read']];

function table(rows: Record<string, Row>): Map<string, PluginSetting> {
  const words = (text: string) => text.split(' ').filter(Boolean);
  const settingOf = ([fallback, variables, env = '', ini = '', read = str]: Row): PluginSetting => ({
    fallback,
    read,
    variables: words(variables).map((name) => (name === 'inventory_hostname' ? name : `ansible_${name}`)),
    env: words(env).map((name) => `ANSIBLE_${name}`),
    ini: words(ini).map((entry) => entry.split('.') as [string, string]),
  });
  return new Map(Object.entries(rows).map(([name, row]) => [name, settingOf(row)]));
}

const sshOwn = (name: string, fallback: string): Row => [fallback, name, name.toUpperCase(), `ssh_connection.${name}`];
const shellOwn = (name: string, fallback: Value, read?: Row[4]): Row => [fallback, name, name.toUpperCase(), `defaults.${name}`, read];

function sudoOwn(name: string, key: string, fallback: string): Row {
  const names = `become_${name} sudo_${name}`;
  return [fallback, names, names.toUpperCase(), `privilege_escalation.become_${name} sudo_become_plugin.${key}`];
}

const SSH = table({
  host: ['inventory_hostname', 'inventory_hostname host ssh_host'],
  port: [null, 'port ssh_port', 'REMOTE_PORT', 'defaults.remote_port', integer],
  remote_user: [null, 'user ssh_user', 'REMOTE_USER', 'defaults.remote_user'],
  private_key_file: [null, 'private_key_file ssh_private_key_file', 'PRIVATE_KEY_FILE', 'defaults.private_key_file'],
  host_key_checking: [
    true,
    'host_key_checking ssh_host_key_checking',
    'HOST_KEY_CHECKING SSH_HOST_KEY_CHECKING',
    'defaults.host_key_checking ssh_connection.host_key_checking',
    flag,
  ],
  pipelining: [
    false,
    'pipelining ssh_pipelining',
    'PIPELINING SSH_PIPELINING',
    'defaults.pipelining connection.pipelining ssh_connection.pipelining',
    flag,
  ],
  timeout: [10n, 'ssh_timeout', 'TIMEOUT SSH_TIMEOUT', 'defaults.timeout ssh_connection.timeout', integer],
  reconnection_retries: [0n, 'ssh_retries', 'SSH_RETRIES', 'connection.retries ssh_connection.retries', integer],
  control_path: [null, 'control_path', 'SSH_CONTROL_PATH', 'ssh_connection.control_path'],
  control_path_dir: ['~/.ansible/cp', 'control_path_dir', 'SSH_CONTROL_PATH_DIR', 'ssh_connection.control_path_dir'],
  use_tty: [true, 'ssh_use_tty', 'SSH_USETTY', 'ssh_connection.usetty', flag],
  ssh_args: sshOwn('ssh_args', '-C -o ControlMaster=auto -o ControlPersist=60s'),
  ssh_common_args: sshOwn('ssh_common_args', ''),
  ssh_extra_args: sshOwn('ssh_extra_args', ''),
  scp_extra_args: sshOwn('scp_extra_args', ''),
  sftp_extra_args: sshOwn('sftp_extra_args', ''),
  ssh_executable: sshOwn('ssh_executable', 'ssh'),
  scp_executable: sshOwn('scp_executable', 'scp'),
  sftp_executable: sshOwn('sftp_executable', 'sftp'),
});

const SH = table({
  remote_tmp: ['~/.ansible/tmp', 'remote_tmp', 'REMOTE_TEMP REMOTE_TMP', 'defaults.remote_tmp'],
  async_dir: shellOwn('async_dir', '~/.ansible_async'),
  common_remote_group: shellOwn('common_remote_group', null),
  system_tmpdirs: shellOwn('system_tmpdirs', ['/var/tmp', '/tmp'], list),
  admin_users: shellOwn('admin_users', ['root', 'toor'], list),
});

const SUDO = table({
  become_user: sudoOwn('user', 'user', 'root'),
  become_exe: sudoOwn('exe', 'executable', 'sudo'),
  become_flags: sudoOwn('flags', 'flags', '-H -S -n'),
});

/** What the `config` lookup can tell of Ansible's plugins. Passwords and keys are left out. */
export const PLUGIN_SETTINGS = new Map([
  ['ssh connection', SSH],
  ['sh shell', SH],
  ['sudo become', SUDO],
]);
