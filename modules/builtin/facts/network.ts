import type { Collector, Facts } from './collector.ts';
import { distribution } from './distribution.ts';
import { platform } from './platform.ts';
import { baseName, lines, pairs, type Probe, type Survey, words } from './survey.ts';

const NET = '/sys/class/net';
const TYPES: Record<string, string> = { 1: 'ether', 32: 'infiniband', 512: 'ppp', 772: 'loopback', 65534: 'tunnel' };
/** The default route is the one that leads to these. Only the kernel is asked: nothing is sent. */
const FAR = { 4: '8.8.8.8', 6: '2404:6800:400a:800::1012' };
const BONDING = ['slaves', 'mode', 'miimon', 'lacp_rate', 'primary', 'all_slaves_active'].map((name) => `bonding/${name}`);
const ATTRIBUTES = words('address mtu operstate type speed flags bridge/bridge_id bridge/stp_state bonding_slave/perm_hwaddr');

/** BusyBox's `ip` has no batch mode, so a first batch that fails is asked again piece by piece. */
const probe: Probe = {
  files: [...ATTRIBUTES, ...BONDING].map((name) => `${NET}/*/${name}`),
  exists: [`${NET}/*/brif/*`],
  links: [`${NET}/*/device`, `${NET}/*/device/driver/module`],
  script: `addresses() {
  part "ip$1"
  ip -$1 -force -batch - <<END
addr show
route show table local
route get $2
END
  [ $? = 0 ] || [ "$batches" ] || { part "ip$1"; ip -$1 addr show; ip -$1 route show table local; ip -$1 route get $2; return; }
  batches=yes
}
has ip && { batches=; addresses 4 ${FAR[4]}; addresses 6 ${FAR[6]}; }
has ethtool && for f in ${NET}/*/mtu; do
  f=\${f%/mtu}; f=\${f##*/}; part "features $f"; ethtool -k "$f"; part "timestamps $f"; ethtool -T "$f"
done`,
};

function ethtool(seen: Survey, device: string): Facts {
  const features = pairs(seen.output(`features ${device}`), ': ').map(([key, value]) => [key.replaceAll('-', '_'), value] as const);
  const stamps = seen.output(`timestamps ${device}`);
  const listed = (pattern: RegExp) => stamps?.match(pattern)?.map((name) => name.toLowerCase()) ?? [];
  const clock = /PTP Hardware Clock: (\d+)/.exec(stamps ?? '')?.[1];
  return {
    features: features.length > 0 ? Object.fromEntries(features) : undefined,
    ...(stamps && { timestamping: listed(/(?<=SOF_TIMESTAMPING_)\w+/g), hw_timestamp_filters: listed(/(?<=HWTSTAMP_FILTER_)\w+/g) }),
    phc_index: clock && Number(clock),
  };
}

function describeDevice(seen: Survey, device: string): Facts {
  const read = (name: string) => seen.text(`${NET}/${device}/${name}`);
  const linked = (name: string) => baseName(seen.link(`${NET}/${device}/${name}`) ?? '') || undefined;
  const [slaves, mode, miimon, rate, primary, allActive] = BONDING.map(read);
  const speed = read('speed');
  return {
    device,
    macaddress: read('address') === '00:00:00:00:00:00' ? undefined : read('address'),
    mtu: Number(read('mtu')),
    active: read('operstate') !== 'down',
    module: linked('device/driver/module'),
    type: TYPES[read('type') ?? ''] ?? 'unknown',
    ...(read('bridge/bridge_id') && {
      type: 'bridge',
      interfaces: seen.names(`${NET}/${device}/brif`),
      id: read('bridge/bridge_id'),
      stp: read('bridge/stp_state') === '1',
    }),
    ...(mode && { type: 'bonding', slaves: words(slaves), mode: words(mode)[0], miimon, lacp_rate: words(rate)[0] }),
    ...(primary && { primary, all_slaves_active: allActive === '1' }),
    perm_macaddress: read('bonding_slave/perm_hwaddr'),
    pciid: linked('device'),
    speed: speed && Number(speed),
    promisc: (Number(read('flags')) & 0x100) !== 0,
    ...ethtool(seen, device),
  };
}

interface Address {
  readonly device: string;
  /** The device's name, or an alias such as `eth0:1`. */
  readonly label: string;
  readonly secondary: boolean;
  readonly facts: { address: string; [key: string]: string | undefined };
}

const after = (fields: readonly string[], word: string) => (fields.includes(word) ? fields[fields.indexOf(word) + 1] : undefined);
const dotted = (bits: number) => [24, 16, 8, 0].map((shift) => (bits >>> shift) & 255).join('.');

function parseAddresses(output: string | undefined): Address[] {
  let device = '';
  return lines(output).flatMap((line): Address[] => {
    device = /^\d+: ([^:@]+)/.exec(line)?.[1] ?? device;
    const fields = words(line);
    const [address = '', length] = fields[1]?.split('/') ?? [];
    if (fields[0] === 'inet6') {
      const prefix = length ?? after(fields, 'peer')?.split('/')[1];
      return [{ device, label: device, secondary: false, facts: { address, prefix, scope: after(fields, 'scope') } }];
    }
    if (fields[0] !== 'inet') return [];
    const prefix = length ?? '32';
    const mask = 2 ** 32 - 2 ** (32 - Number(prefix));
    const network = dotted(address.split('.').reduce((bits, byte) => bits * 256 + Number(byte), 0) & mask);
    const facts = { address, broadcast: after(fields, 'brd') ?? '', netmask: dotted(mask), network, prefix };
    return [{ device, label: fields.at(-1) ?? device, secondary: fields.includes('secondary'), facts }];
  });
}

function append(facts: Facts, key: string, item: object): void {
  ((facts[key] ??= []) as object[]).push(item);
}

function defaultRoute(output: string | undefined, addresses: readonly Address[], devices: Map<string, Facts>): Facts {
  const fields = lines(output)
    .map(words)
    .find(([first]) => first === FAR[4] || first === FAR[6]);
  if (!fields) return {};
  const source = addresses.find(({ facts }) => facts.address === after(fields, 'src'));
  const { macaddress = source?.device === 'lo' ? '00:00:00:00:00:00' : '', mtu, type } = devices.get(source?.device ?? '') ?? {};
  return {
    gateway: after(fields, 'via'),
    interface: after(fields, 'dev'),
    address: after(fields, 'src'),
    ...(source && { ...source.facts, macaddress, mtu, type, alias: fields[0] === FAR[4] ? source.label : undefined }),
  };
}

export const network: Collector = {
  name: 'network',
  aliases: ['interfaces', 'default_ipv4', 'default_ipv6', 'all_ipv4_addresses', 'all_ipv6_addresses'],
  needs: [platform, distribution],
  probes: [probe],
  collect({ seen }) {
    if (!seen.parts.has('ip4')) return {};
    const devices = new Map(seen.names(NET).map((name) => [name, describeDevice(seen, name)]));
    const entry = (name: string) => devices.get(name) ?? devices.set(name, {}).get(name) ?? {};
    const [four = [], six = []] = ['ip4', 'ip6'].map((part) => parseAddresses(seen.output(part)));
    for (const { device, label, secondary, facts } of four) {
      const owner = entry(label.replaceAll(':', '_'));
      if (secondary || owner.ipv4) append(owner, 'ipv4_secondaries', facts);
      else owner.ipv4 = facts;
      if (secondary && label !== device) append(entry(device), 'ipv4_secondaries', facts);
    }
    for (const { device, facts } of six) append(entry(device), 'ipv6', facts);
    const reachable = (part: string) => [...new Set(seen.output(part)?.match(/(?<=^local )\S+/gm))];
    return {
      interfaces: [...devices.keys()],
      ...Object.fromEntries(devices),
      default_ipv4: defaultRoute(seen.output('ip4'), four, devices),
      default_ipv6: defaultRoute(seen.output('ip6'), six, devices),
      all_ipv4_addresses: four.map(({ facts }) => facts.address).filter((address) => !address.startsWith('127.')),
      all_ipv6_addresses: six.map(({ facts }) => facts.address).filter((address) => address !== '::1'),
      locally_reachable_ips: { ipv4: reachable('ip4'), ipv6: reachable('ip6') },
    };
  },
};

export const dns: Collector = {
  name: 'dns',
  minimal: true,
  probes: [{ files: ['/etc/resolv.conf'] }],
  collect({ seen }) {
    const found: Facts = {};
    for (const [keyword = '', ...values] of lines(seen.text('/etc/resolv.conf')).map(words)) {
      if (keyword === 'nameserver') found.nameservers = [found.nameservers ?? [], values].flat();
      if (keyword === 'domain') found.domain = values[0];
      if (keyword === 'search' || keyword === 'sortlist') found[keyword] = values;
      if (keyword === 'options')
        found.options = new Map(values.map((option) => option.split(':')).map(([key, value]) => [key, value || true]));
    }
    return { dns: found };
  },
};
