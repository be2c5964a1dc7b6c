import type { Config } from '../../config/config.ts';
import type { Host } from '../../host/host.ts';
import type { TaskContext } from '../../sdk/module.ts';
import { toBoolean } from '../../values/convert.ts';
import { dictFromPlain } from '../../values/plain.ts';
import type { Dict } from '../../values/value.ts';
import type { AnsibleCore } from '../python/ansible-core.ts';

export interface ForeignServices {
  readonly config: Config;
  core(): AnsibleCore | undefined;
  moduleUtilsPaths(): readonly string[];
  /** The folders that hold an `ansible_collections`. */
  collectionRoots(): readonly string[];
  readonly message: (text: string, verbosity: number, host?: string) => void;
}

/** One call of a module. */
export interface ForeignCall {
  /** As the user knows it. */
  readonly name: string;
  readonly host: Host;
  readonly task: TaskContext;
  readonly services: ForeignServices;
}

/** What a module's process left. */
export interface Output {
  readonly rc: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** The task's arguments, and the `_ansible_*` ones that tell a module about the run. */
export function argumentsOf({ name, task, services: { config } }: ForeignCall, version: string, tmpdir: string | null): Dict {
  const setting = (variable: string, key: string, ...names: string[]) =>
    task.targetVariable(variable) ?? config.option('defaults', key, ...names);
  const isQuiet = toBoolean(setting('ansible_no_target_syslog', 'no_target_syslog', 'ANSIBLE_NO_TARGET_SYSLOG') ?? false);
  const internal = dictFromPlain({
    check_mode: task.checkMode,
    no_log: task.noLog || isQuiet === true,
    debug: false,
    diff: task.diffMode,
    verbosity: task.verbosity,
    version,
    module_name: name,
    syslog_facility: setting('ansible_syslog_facility', 'syslog_facility', 'ANSIBLE_SYSLOG_FACILITY') ?? 'LOG_USER',
    selinux_special_fs: config.get('DEFAULT_SELINUX_SPECIAL_FS'),
    socket: null,
    shell_executable: setting('ansible_shell_executable', 'executable', 'ANSIBLE_EXECUTABLE') ?? '/bin/sh',
    keep_remote_files: false,
    tmpdir,
    remote_tmp: setting('ansible_remote_tmp', 'remote_tmp', 'ANSIBLE_REMOTE_TEMP', 'ANSIBLE_REMOTE_TMP') ?? '~/.ansible/tmp',
    ignore_unknown_opts: false,
    target_log_info: setting('ansible_target_log_info', 'target_log_info', 'ANSIBLE_TARGET_LOG_INFO') ?? null,
    tracebacks_for: task.verbosity >= 3 ? ['error'] : [],
  });
  const all = new Map(task.given);
  for (const [key, value] of internal) all.set(`_ansible_${key as string}`, value);
  return all;
}
