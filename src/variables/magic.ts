import { existsSync } from 'node:fs';
import { isIP } from 'node:net';
import { delimiter, join } from 'node:path';
import { searchPathOf } from '../playbook/find-file.ts';
import { dict, OMIT, TemplateText, type Value } from '../values/value.ts';
import type { VariableScope } from './scope.ts';

/** The release whose behaviour tsible follows, and which roles see in `ansible_version`. */
export const ANSIBLE_VERSION = dict({ string: '2.20.3', full: '2.20.3', major: 2n, minor: 20n, revision: 3n });

type Magic = (scope: VariableScope) => Value | undefined;

function controllerPython(path: string | undefined): string {
  return (
    (path ?? '')
      .split(delimiter)
      .map((folder) => join(folder, 'python3'))
      .find((file) => existsSync(file)) ?? '/usr/bin/python3'
  );
}

function parentRoles({ task }: VariableScope, field: 'fullName' | 'path'): Value | undefined {
  return task?.role?.includers.length ? task.role.includers.map((role) => role[field]).toReversed() : undefined;
}

/** Variables that nothing can override. One that gives nothing here is looked up like any other. */
export const MAGIC = new Map<string, Magic>(
  Object.entries<Magic>({
    omit: () => OMIT,
    inventory_hostname: ({ hostname }) => hostname,
    inventory_hostname_short: ({ hostname }) => (hostname && !isIP(hostname) ? hostname.split('.')[0] : hostname),
    group_names: ({ host, variables }) =>
      host &&
      variables.inventory
        .groupsOf(host)
        .map((group) => group.name)
        .toSorted(),
    groups: ({ variables }) => variables.inventory.groupNames(),
    hostvars: ({ variables, directory }) => variables.hostVars(directory),
    playbook_dir: ({ directory }) => directory,
    ansible_version: () => ANSIBLE_VERSION,
    ansible_config_file: ({ variables }) => variables.config.file ?? null,
    ansible_playbook_python: ({ variables }) => variables.ansiblePython() ?? controllerPython(variables.config.env['PATH']),

    vars: (scope) => scope.play && scope.variables.templar(scope).asVariables(),
    ansible_play_name: ({ play }) => play && (play.hosts?.name ?? play.play.keywords.get('name')?.value ?? ''),
    ansible_play_hosts_all: ({ play }) => play?.hosts?.all,
    ansible_play_hosts: ({ play }) => play?.hosts?.remaining,
    ansible_play_batch: ({ play }) => play?.hosts?.batch,
    ansible_current_hosts: ({ play }) => play?.hosts?.batch,
    ansible_failed_hosts: ({ play }) => play?.hosts?.failed,
    play_hosts: ({ play }) => play?.hosts?.batch,
    role_names: ({ play }) => play?.roleNames,
    ansible_play_role_names: ({ play }) => play?.roleNames,
    ansible_dependent_role_names: ({ play }) => play?.dependencyNames,
    ansible_role_names: ({ play }) => play && [...new Set([...play.dependencyNames, ...play.roleNames])],

    ansible_delegated_vars: ({ delegate, variables }) =>
      delegate && new Map([[delegate.hostname ?? null, variables.templar(delegate).asVariables()]]),
    environment: ({ task }) => task?.environment.map(({ value }) => value),
    ansible_search_path: ({ task, directory }) => task && searchPathOf(task, directory),
    role_name: ({ task }) => task?.role?.name,
    role_path: ({ task }) => task?.role?.path,
    role_uuid: ({ task }) => task?.role && `00000000-0000-4000-8000-${task.role.id.toString(16).padStart(12, '0')}`,
    ansible_role_name: ({ task }) => task?.role?.fullName,
    ansible_collection_name: ({ task }) => task?.role && (task.role.collection ?? null),
    ansible_parent_role_names: (scope) => parentRoles(scope, 'fullName'),
    ansible_parent_role_paths: (scope) => parentRoles(scope, 'path'),
  }),
);

function keyword(scope: VariableScope, name: string): Value | undefined {
  const written = scope.task?.keywords.get(name)?.value;
  if (!(written instanceof TemplateText)) return written;
  const bare = Object.assign(scope.variables.scope(scope), { locals: scope.locals, onRead: scope.onRead, hasConnectionDefaults: false });
  return scope.variables.templar(bare).lazy(written);
}

const address: Magic = (scope) => scope.defined('ansible_ssh_host') ?? scope.defined('ansible_host') ?? scope.hostname;
const user: Magic = (scope) =>
  scope.defined('ansible_ssh_user') ??
  scope.defined('ansible_user') ??
  keyword(scope, 'remote_user') ??
  scope.variables.config.get('DEFAULT_REMOTE_USER');
const port: Magic = (scope) =>
  scope.defined('ansible_ssh_port') ?? scope.defined('ansible_port') ?? scope.variables.config.value('DEFAULT_REMOTE_PORT') ?? undefined;
const keyFile: Magic = (scope) =>
  scope.defined('ansible_ssh_private_key_file') ??
  scope.defined('ansible_private_key_file') ??
  scope.variables.config.get('DEFAULT_PRIVATE_KEY_FILE');

/** A task sees how its host is reached, even where no variable says so. */
export const CONNECTION_DEFAULTS = new Map<string, Magic>(
  Object.entries<Magic>({
    ansible_connection: (scope) => keyword(scope, 'connection') ?? scope.variables.config.get('DEFAULT_TRANSPORT'),
    ansible_host: address,
    ansible_ssh_host: address,
    ansible_user: user,
    ansible_ssh_user: user,
    ansible_port: port,
    ansible_ssh_port: port,
    ansible_private_key_file: keyFile,
    ansible_ssh_private_key_file: keyFile,
    ansible_timeout: ({ variables }) => variables.config.value('DEFAULT_TIMEOUT'),
    ansible_shell_executable: ({ variables }) => variables.config.value('DEFAULT_EXECUTABLE'),
  }),
);
