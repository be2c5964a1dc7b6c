import { TsibleError } from '../../errors/errors.ts';
import type { ConnectionKeywords, HostSettings } from '../settings.ts';

/** What Ansible's variables, keywords and flags say about one SSH login. */
export interface SshSettings {
  readonly host: string;
  readonly port: number | undefined;
  readonly user: string | undefined;
  readonly password: string | undefined;
  readonly keyFile: string | undefined;
  /** A private key's text, and its passphrase. */
  readonly key: string | undefined;
  readonly passphrase: string | undefined;
  readonly pkcs11Provider: string | undefined;
  readonly checkHostKey: boolean;
  /** Seconds. */
  readonly timeout: number;
  readonly retries: number;
  readonly executable: string;
  readonly args: string;
  readonly commonArgs: string;
  readonly extraArgs: string;
  readonly controlFolder: string;
}

interface Flags {
  readonly password?: string;
  readonly sshCommonArgs?: string;
  readonly sshExtraArgs?: string;
}

const SECTION = 'ssh_connection';

export function sshSettings(settings: HostSettings, target: { name: string; keywords: ConnectionKeywords }, flags: Flags): SshSettings {
  const { keywords } = target;
  const own = (name: string, given?: string): string | undefined =>
    settings.text({ variables: [name], given: given || undefined, option: [SECTION, name, `ANSIBLE_${name.toUpperCase()}`] });
  const host = settings.text({ variables: ['ssh_host', 'host'] }) || target.name;
  const user = settings.text({ variables: ['ssh_user', 'user'], given: keywords.remoteUser, general: 'DEFAULT_REMOTE_USER' }) || undefined;
  // Both can reach a ProxyCommand's shell. OpenSSH refuses the same characters.
  if (/^-|[\s\p{Cc}'`"$\\;&<>|(){},]/u.test(host)) throw new TsibleError(`'${host}' is not a valid host name.`);
  if (user && /^-|[\p{Cc}'`";&<>|(){}]|\s-|\\$/u.test(user)) throw new TsibleError(`'${user}' is not a valid user name.`);
  const sharedRetries = settings.config.option('connection', 'retries');
  return {
    host,
    user,
    port: settings.integer({ variables: ['ssh_port', 'port'], given: keywords.port, general: 'DEFAULT_REMOTE_PORT' }),
    password: settings.text({ variables: ['ssh_password', 'ssh_pass', 'password'], given: flags.password }) || undefined,
    keyFile: settings.text({ variables: ['ssh_private_key_file', 'private_key_file'], general: 'DEFAULT_PRIVATE_KEY_FILE' }) || undefined,
    key: settings.text({ variables: ['ssh_private_key', 'private_key'], given: settings.config.env['ANSIBLE_PRIVATE_KEY'] }) || undefined,
    passphrase: settings.text({
      variables: ['ssh_private_key_passphrase', 'private_key_passphrase'],
      given: settings.config.env['ANSIBLE_PRIVATE_KEY_PASSPHRASE'],
    }),
    pkcs11Provider: settings.text({ variables: ['ssh_pkcs11_provider'], option: [SECTION, 'pkcs11_provider', 'ANSIBLE_PKCS11_PROVIDER'] }),
    checkHostKey:
      settings.flag({
        variables: ['ssh_host_key_checking', 'host_key_checking'],
        option: [SECTION, 'host_key_checking', 'ANSIBLE_HOST_KEY_CHECKING', 'ANSIBLE_SSH_HOST_KEY_CHECKING'],
        general: 'HOST_KEY_CHECKING',
      }) ?? true,
    timeout:
      settings.integer({
        variables: ['ssh_timeout'],
        option: [SECTION, 'timeout', 'ANSIBLE_TIMEOUT', 'ANSIBLE_SSH_TIMEOUT'],
        general: 'DEFAULT_TIMEOUT',
      }) || 10,
    retries:
      settings.integer({ variables: ['ssh_retries'], option: [SECTION, 'retries', 'ANSIBLE_SSH_RETRIES'] }) ?? Number(sharedRetries ?? 0),
    executable: own('ssh_executable') || 'ssh',
    args: own('ssh_args') ?? '-C -o ControlMaster=auto -o ControlPersist=60s',
    commonArgs: own('ssh_common_args', flags.sshCommonArgs) ?? '',
    extraArgs: own('ssh_extra_args', flags.sshExtraArgs) ?? '',
    controlFolder:
      settings.text({ variables: ['control_path_dir'], option: [SECTION, 'control_path_dir', 'ANSIBLE_SSH_CONTROL_PATH_DIR'] }) ??
      '~/.ansible/cp',
  };
}
