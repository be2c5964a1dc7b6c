import { change, defineModule, fail, type Host, unchanged } from 'tsible/sdk';
import { kernelOf, kernelProbe, nameProbe, qualifiedName } from '../facts/platform.ts';
import { lines, survey, type Survey } from '../facts/survey.ts';
import { withLine } from './setting-line.ts';
import { checkOperand, type Step, takeSteps } from './steps.ts';

/** Where a kind of system keeps its name, and how it is told a new one. */
interface Keeper {
  readonly file?: string;
  /** The variable in that file; without one, the name is the whole file. */
  readonly variable?: string;
  readonly quoted?: boolean;
  /** Stores the name, in place of writing the file. */
  readonly store?: (name: string) => string[][];
  /** Renames the running system. Without it, the name takes effect at the next boot. */
  readonly rename?: (name: string) => string[];
}

const plain = (name: string) => ['hostname', name];

const systemd: Keeper = {
  file: '/etc/hostname',
  store: (name) => [['hostnamectl', '--pretty', '--static', 'set-hostname', name]],
  rename: (name) => ['hostnamectl', '--transient', 'set-hostname', name],
};

const mac: Keeper = {
  store: (name) =>
    Object.entries({ HostName: name, ComputerName: name, LocalHostName: name.replace(/[^a-z\d]+/gi, '-') }).map((setting) => [
      'scutil',
      '--set',
      ...setting,
    ]),
};

const KEEPERS = {
  alpine: { file: '/etc/hostname', rename: plain },
  debian: systemd,
  freebsd: { file: '/etc/rc.conf.d/hostname', variable: 'hostname', quoted: true, rename: plain },
  generic: undefined,
  macos: mac,
  macosx: mac,
  darwin: mac,
  openbsd: { file: '/etc/myname', rename: plain },
  openrc: { file: '/etc/conf.d/hostname', variable: 'hostname', quoted: true },
  redhat: { file: '/etc/sysconfig/network', variable: 'HOSTNAME' },
  sles: { file: '/etc/HOSTNAME' },
  solaris: undefined,
  systemd,
} satisfies Record<string, Keeper | undefined>;

const SIGNS = {
  '/run/systemd/system': systemd,
  '/etc/alpine-release': KEEPERS.alpine,
  '/etc/gentoo-release': KEEPERS.openrc,
  '/etc/redhat-release': KEEPERS.redhat,
  '/usr/sbin/scutil': mac,
  '/etc/myname': KEEPERS.openbsd,
  '/bin/freebsd-version': KEEPERS.freebsd,
};

const probe = {
  files: Object.values<Keeper | undefined>(KEEPERS).flatMap((keeper) => keeper?.file ?? []),
  exists: Object.keys(SIGNS),
  script: 'has scutil && { part mac; scutil --get HostName; }',
};

function storedName(seen: Survey, { file, variable }: Keeper): string {
  if (!file) return seen.output('mac') ?? '';
  const settings = lines(seen.text(file))
    .map((line) => line.trim())
    .filter((line) => !line.startsWith('#'));
  if (!variable) return settings[0] ?? '';
  return (
    settings
      .find((line) => line.startsWith(`${variable}=`))
      ?.slice(variable.length + 1)
      .replaceAll('"', '') ?? ''
  );
}

async function writeName(host: Host, { file = '', variable, quoted }: Keeper, name: string): Promise<void> {
  if (variable && /[^\w.-]/.test(name)) fail(`${JSON.stringify(name)} is not a valid host name.`);
  const setting = `${variable}=${quoted ? `"${name}"` : name}`;
  const content = variable ? withLine(await host.readText(file), new RegExp(`^\\s*${variable}=`), setting) : `${name}\n`;
  // A container's /etc/hostname is a mount point, which no rename can replace.
  await host.write(await host.realPath(file), content, { unsafe: true });
}

export default defineModule({
  name: 'hostname',
  summary: "Set the host's name.",
  options: {
    name: { type: 'string', description: 'The name.' },
    use: { type: 'string', enum: Object.keys(KEEPERS), description: 'The kind of system to treat the host as; detected by default.' },
  },
  required: ['name'],
  returns: { ansible_facts: '`hostname`, `nodename`, `fqdn` and `domain`, brought up to date.' },
  examples: `- hostname:
    name: web01`,

  async plan({ args: { name, use }, host }) {
    checkOperand('host name', name);
    const look = () => survey(host, [kernelProbe, nameProbe, probe]);
    const report = (seen: Survey) => {
      const fqdn = qualifiedName(seen, kernelOf(seen).node);
      const domain = fqdn.split('.').slice(1).join('.');
      return {
        name,
        ansible_facts: { ansible_hostname: name.split('.')[0], ansible_nodename: name, ansible_fqdn: fqdn, ansible_domain: domain },
      };
    };
    const seen = await look();
    const detected = Object.entries(SIGNS).find(([path]) => seen.exists(path))?.[1] ?? { file: '/etc/hostname' };
    const keeper: Keeper = use ? (KEEPERS[use as keyof typeof KEEPERS] ?? fail(`use=${use} is not supported.`)) : detected;
    const stored = storedName(seen, keeper);
    const running = keeper.rename ? kernelOf(seen).node : stored;
    if (stored === name && running === name) return unchanged(report(seen));
    if (keeper === systemd && name.length > 64) fail('name cannot be longer than 64 characters on systemd servers, try a shorter name');
    const steps: Step[] = stored === name ? [] : (keeper.store?.(name) ?? [() => writeName(host, keeper, name)]);
    if (keeper.rename && running !== name) steps.push(keeper.rename(name));
    const diff = { before: `hostname = ${running === name ? stored : running}\n`, after: `hostname = ${name}\n` };
    return change({ diff, result: { ...report(seen), diff }, apply: async () => report((await takeSteps(host, steps, {}, look)).after) });
  },
});
