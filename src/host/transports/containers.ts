import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { TsibleError, UnreachableError } from '../../errors/errors.ts';
import { formatJson } from '../../values/json.ts';
import { isDict } from '../../values/value.ts';
import type { ConnectionKeywords, HostSettings } from '../settings.ts';
import { splitWords } from '../words.ts';
import { CHILD_DESCRIPTORS, openChild, underTerminal } from './child-channel.ts';
import type { Endpoint, Transport } from './transport.ts';

/** A program on the controller that runs another inside a container. */
interface Launcher {
  readonly container: string;
  readonly login?: string;
  /** The words before and after the place of `-t`. */
  readonly before: readonly string[];
  readonly after: readonly string[];
  /** It passes on the terminal that it is given, and needs no flag for that. */
  readonly inheritsTerminal?: boolean;
  /** Kubernetes configurations that hold secrets, which a flag would show in the process list. */
  readonly kubeconfigs?: readonly string[];
  readonly kubeconfigPath?: string;
}

interface Target {
  readonly name: string;
  readonly keywords: ConnectionKeywords;
}

type Describe = (program: string, settings: HostSettings, target: Target, markSecret: (text: string) => void) => Launcher;

const flag = (name: string, value: string | undefined): string[] => (value ? [`${name}=${value}`] : []);

const engine: Describe = (program, settings, { name, keywords }) => {
  const text = (key: string, ...others: string[]): string | undefined =>
    settings.text({
      variables: [`${program}_${key}`, ...others],
      option: [`${program}_connection`, key, `ANSIBLE_${program}_${key}`.toUpperCase()],
    });
  const container = text('host', 'host') ?? name;
  const login = settings.text({ variables: [`${program}_user`, 'user'], given: keywords.remoteUser, general: 'DEFAULT_REMOTE_USER' });
  const privileged = settings.flag({ variables: [`${program}_privileged`] }) ? ['--privileged'] : [];
  const before = [text('executable') ?? program, ...splitWords(text('extra_args') ?? ''), 'exec', '-i'];
  return {
    container,
    login,
    before,
    after: [...flag('--user', login), ...flag('--workdir', text('working_dir')), ...privileged, container],
  };
};

const cluster: Describe = (program, settings, { name }, markSecret) => {
  const value = (environment: string, ...keys: string[]) =>
    settings.value({ variables: keys.map((key) => `${program}_${key}`), given: settings.config.env[`K8S_AUTH_${environment}`] });
  const text = (environment: string, ...keys: string[]) =>
    settings.text({ variables: keys.map((key) => `${program}_${key}`), given: settings.config.env[`K8S_AUTH_${environment}`] }) ||
    undefined;
  const pod = text('POD', 'pod') ?? settings.text({ variables: ['host'] }) ?? name;
  const user = {
    token: text('TOKEN', 'api_key', 'token') ?? text('API_KEY'),
    username: text('USERNAME', 'user', 'username'),
    password: text('PASSWORD', 'password'),
  };
  const secrets = [user.token, user.password].filter((secret) => secret !== undefined);
  secrets.forEach(markSecret);
  const kubeconfig = value('KUBECONFIG', 'config', 'kubeconfig');
  const kubeconfigs = [
    ...(secrets.length > 0 ? [JSON.stringify({ apiVersion: 'v1', kind: 'Config', users: [{ name: 'tsible', user }] })] : []),
    ...(isDict(kubeconfig) ? [formatJson(kubeconfig)] : []),
  ];
  const verify = settings.flag({
    variables: [`${program}_validate_certs`, `${program}_verify_ssl`],
    given: settings.config.env['K8S_AUTH_VERIFY_SSL'],
  });
  const [namespace, container] = [text('NAMESPACE', 'namespace'), text('CONTAINER', 'container')];
  const before = [
    program,
    ...flag('--context', text('CONTEXT', 'context')),
    ...flag('--server', text('HOST', 'server', 'host') ?? text('SERVER')),
    ...flag('--namespace', namespace),
    ...flag('--client-certificate', text('CERT_FILE', 'client_cert', 'cert_file')),
    ...flag('--client-key', text('KEY_FILE', 'client_key', 'key_file')),
    ...flag('--certificate-authority', text('SSL_CA_CERT', 'ca_cert', 'ssl_ca_cert')),
    ...(verify === undefined ? [] : [`--insecure-skip-tls-verify=${!verify}`]),
    ...(secrets.length > 0 ? ['--user=tsible'] : []),
    ...splitWords(text('EXTRA_ARGS', 'extra_args') ?? ''),
    'exec',
    '-i',
  ];
  const kubeconfigPath = typeof kubeconfig === 'string' ? kubeconfig.replace(/^~(?=\/)/, homedir()) : undefined;
  return {
    container: `${namespace ?? ''}/${pod}`,
    before,
    after: [...flag('--container', container), notAnOption(pod), '--'],
    kubeconfigs,
    kubeconfigPath,
  };
};

const chroot: Describe = (program, settings, { name }) => {
  const folder = settings.text({ variables: ['host'] }) ?? name;
  if (!isAbsolute(folder)) throw new TsibleError(`The folder of a chroot connection must be an absolute path, not '${folder}'.`);
  const exe = settings.text({ variables: ['chroot_exe'], option: ['chroot_connection', 'exe', 'ANSIBLE_CHROOT_EXE'] }) ?? program;
  return { container: folder, login: 'root', before: [exe], after: [folder], inheritsTerminal: true };
};

const LAUNCHERS = new Map([
  ['docker', engine],
  ['podman', engine],
  ['kubectl', cluster],
  ['oc', cluster],
  ['chroot', chroot],
]);

/** How these programs begin their own complaints, as opposed to those of what they ran. */
const OWN_ERROR = /^(Error( response from daemon| from server|:)|error:|(Cannot|Unable to) connect|The connection to|chroot: cannot)/m;

export const CONTAINER_CONNECTIONS = [...LAUNCHERS.keys()];

function notAnOption(name: string): string {
  if (name.startsWith('-')) throw new TsibleError(`'${name}' is not a valid name for a container.`);
  return name;
}

function launcherTransport(launcher: Launcher, inherited: NodeJS.ProcessEnv): Transport {
  const { before, after, kubeconfigs = [], kubeconfigPath } = launcher;
  let folder: string | undefined;
  const environment = (): NodeJS.ProcessEnv => {
    if (kubeconfigs.length === 0) return kubeconfigPath ? { ...inherited, KUBECONFIG: kubeconfigPath } : inherited;
    const fresh = folder === undefined;
    const home = (folder ??= mkdtempSync(join(tmpdir(), 'tsible-kube-')));
    const files = kubeconfigs.map((content, index) => {
      if (fresh) writeFileSync(join(home, String(index)), content, { mode: 0o600 });
      return join(home, String(index));
    });
    return {
      ...inherited,
      KUBECONFIG: [...files, kubeconfigPath ?? inherited['KUBECONFIG'] ?? join(homedir(), '.kube/config')].join(delimiter),
    };
  };
  return {
    descriptors: CHILD_DESCRIPTORS,
    open(argv, options) {
      const words = [...before, ...(options?.terminal && !launcher.inheritsTerminal ? ['-t'] : []), ...after, ...argv];
      return openChild(options?.terminal ? underTerminal(words) : words, { env: environment() });
    },
    blame: (_, output) =>
      OWN_ERROR.test(output) ? new UnreachableError(`Failed to connect to the host via ${before[0]}: ${output}`) : undefined,
    close() {
      if (folder) rmSync(folder, { recursive: true, force: true });
      folder = undefined;
    },
  };
}

/** Nothing if no container connection has this name. */
export function containerEndpoint(
  connection: string,
  settings: HostSettings,
  target: Target,
  markSecret: (text: string) => void,
): Endpoint | undefined {
  const launcher = LAUNCHERS.get(connection)?.(connection, settings, target, markSecret);
  return (
    launcher && {
      key: JSON.stringify(launcher),
      target: `${connection} ${notAnOption(launcher.container)}`,
      login: launcher.login,
      load: () => launcherTransport(launcher, settings.config.env),
    }
  );
}
