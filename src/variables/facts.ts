import { putEntry, withMark } from '../values/marks.ts';
import type { Dict, Value } from '../values/value.ts';

const CONNECTION_NAMES = [
  'connection',
  'connection_user',
  'host',
  'user',
  'password',
  'port',
  'timeout',
  'pipelining',
  'private_key',
  'private_key_file',
  'private_key_passphrase',
  'host_key_checking',
  'shell_type',
  'shell_executable',
  'executable',
  'module_compression',
  'network_os',
  'become',
  'rsync_path',
  'playbook_python',
  'facts',
  'remote_tmp',
  'system_tmpdirs',
  'async_dir',
  'admin_users',
  'common_remote_group',
  'use_tty',
  'control_path',
  'control_path_dir',
  '.*_interpreter',
];
const CONNECTION_FAMILIES = 'ssh|sshpass|sftp|scp|local|paramiko|winrm|psrp|docker|podman|kubectl|chroot|become|sudo|su|doas';
const RESTRICTED = new RegExp(`^(add_host|add_group|ansible_(${CONNECTION_NAMES.join('|')}|sudo|su|(${CONNECTION_FAMILIES})_.*))$`, 's');
/** Real facts that look like settings: host keys, and network interfaces such as `docker_gwbridge`. */
const HARMLESS = /^ansible_(ssh_host_key_(?!checking)\w+|\w+_(gw)?bridge)$/;

/** A fact under this name would let a host choose where or how the controller connects. */
export function isRestrictedFact(name: string): boolean {
  return RESTRICTED.test(name) && !HARMLESS.test(name);
}

const withoutPrefix = (name: Value): Value => (typeof name === 'string' && name !== 'ansible_local' ? name.replace(/^ansible_/, '') : name);

/** The variables that facts give: `ansible_facts`, and with `inject`, each fact under its own name. */
export function factVariables(facts: Dict, inject: boolean): Dict {
  const variables: Dict = new Map();
  const namespaced: Dict = new Map();
  for (const [name, value] of facts) {
    putEntry(namespaced, withoutPrefix(name), withMark(facts, name, value));
    if (typeof name === 'string' && (inject ? !isRestrictedFact(name) && !name.startsWith('_ansible_') : name === 'ansible_local'))
      variables.set(name, value);
  }
  return variables.set('ansible_facts', namespaced);
}
