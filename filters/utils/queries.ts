import { TsibleError, type Value } from 'tsible/sdk';
import { Block, formatAddress, maskLength } from './block.ts';

/** `given` is the input, which queries that only select hand back. `hasPrefix` says whether it was written with a slash. */
type Query = (block: Block, given: string, hasPrefix: boolean) => Value;

const networks = (text: string) => text.split(/\s+/).map((network) => Block.require(network));

/** From IANA's registries of special-purpose addresses. */
const NOT_GLOBAL =
  networks(`0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16
  198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 ::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16
  fc00::/7 fe80::/10`);
const GLOBAL_ANYWAY = networks('192.0.0.9 192.0.0.10 2001:1::1 2001:1::2 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28');

const MULTICAST = networks('224.0.0.0/4 ff00::/8');
const LOOPBACK = networks('127.0.0.0/8 ::1');

export const isPrivate = (block: Block) => block.host().within(...NOT_GLOBAL) && !block.host().within(...GLOBAL_ANYWAY);
export const isMulticast = (block: Block) => block.within(...MULTICAST);
export const isLoopback = (block: Block) => block.host().within(...LOOPBACK);
const isPublic = (block: Block) => !isPrivate(block) && !isMulticast(block.host()) && maskLength(block.address, block.family) === undefined;

const netmask = (block: Block) => block.text((1n << BigInt(block.bits)) - block.size);
const hostmask = (block: Block) => block.text(block.size - 1n);
const hasHostPart = (block: Block) => block.size === 2n || block.address !== block.first;
/** An IPv4 network's own address belongs to no host, except in a /31. */
const namesHost = (block: Block) => !block.isNetwork || (block.family === 4 && block.size === 2n);

function select(holds: (block: Block) => boolean): Query {
  return (block, given) => (holds(block) ? given : null);
}

function ofNetwork(answer: (block: Block) => Value): Query {
  return (block, _given, hasPrefix) => {
    if (!hasPrefix) throw new TsibleError('Not a network address');
    return answer(block);
  };
}

function peer(block: Block): string {
  if (block.size !== 2n && block.size !== 4n) throw new TsibleError('Not a point-to-point network');
  if (block.usableAt(0n) === null) throw new TsibleError('The network and broadcast addresses of a /30 have no peer');
  return block.text(block.first + block.last - block.address);
}

function reverseName({ family, address }: Block): string {
  const labels = family === 4 ? formatAddress(address, 4).split('.') : address.toString(16).padStart(32, '0').split('');
  return `${labels.reverse().join('.')}.${family === 4 ? 'in-addr' : 'ip6'}.arpa.`;
}

const sixToFour: Query = (block, given) => {
  if (block.isNetwork) return false;
  if (block.family === 6) return block.host().within('2002::/16') && given;
  return (isPublic(block) || isPrivate(block)) && `2002:${block.address.toString(16).padStart(8, '0').replace(/.{4}/, '$&:')}::1/48`;
};

const asVersion4: Query = (block, given) => {
  if (block.family === 4) return given;
  return (
    block.prefix >= 96 && block.within('::/96', '::ffff:0:0/96') && new Block(4, block.address & 0xffff_ffffn, block.prefix - 96).cidr()
  );
};

const TABLE: Record<string, Query> = {
  '': (block, _given, hasPrefix) => (hasPrefix ? block.cidr() : block.text()),
  '6to4': sixToFour,
  'address ip': (block) => (namesHost(block) || block.family === 6 ? block.text() : null),
  'address/prefix host/prefix hostnet gateway gw router': (block) => (block.size === 1n || block.usableAt(0n) !== null) && block.cidr(),
  bool: () => true,
  broadcast: (block) => (block.size > 2n ? block.text(block.last) : null),
  cidr: (block) => block.cidr(),
  first_usable: ofNetwork((block) => (block.size > 1n ? block.text(block.usable[0]) : null)),
  host: (block) => (namesHost(block) || block.size === 2n ? block.cidr() : null),
  'hostmask wildcard': hostmask,
  int: (block, _given, hasPrefix) => (hasPrefix ? `${block.address}/${block.prefix}` : block.address),
  'ip/prefix': (block) => (hasHostPart(block) ? block.cidr() : null),
  ip_netmask: (block) => (hasHostPart(block) ? `${block.text()} ${netmask(block)}` : null),
  'ipv4 v4': asVersion4,
  'ipv6 v6': (block, given) => (block.family === 6 ? given : new Block(6, block.address + (0xffffn << 32n), block.prefix + 96).cidr()),
  last_usable: ofNetwork((block) => (block.size > 1n ? block.text(block.usable[1]) : null)),
  'link-local': select((block) => block.host().within('169.254.0.0/16', 'fe80::/10')),
  'loopback lo': select(isLoopback),
  multicast: select(isMulticast),
  net: (block) => (block.isNetwork ? block.cidr() : null),
  netmask,
  'network network_id': (block) => block.text(block.first),
  network_netmask: (block) => `${block.text(block.first)} ${netmask(block)}`,
  network_wildcard: (block) => `${block.text(block.first)} ${hostmask(block)}`,
  next_usable: ofNetwork((block) => block.usableAt(1n)),
  peer: ofNetwork(peer),
  prefix: (block) => BigInt(block.prefix),
  previous_usable: ofNetwork((block) => block.usableAt(-1n)),
  private: select(isPrivate),
  public: select(isPublic),
  range_usable: ofNetwork((block) => (block.size > 1n ? block.usable.map((end) => block.text(end)).join('-') : null)),
  revdns: reverseName,
  size: (block) => block.size,
  size_usable: (block) => (block.size === 2n ? 2n : block.size === 1n ? 0n : block.size - 2n),
  'subnet network/prefix': (block) => block.cidr(block.first),
  type: (block) => (block.isNetwork ? 'network' : 'address'),
  unicast: select((block) => !isMulticast(block)),
  version: (block) => BigInt(block.family),
  wrap: (block, given, hasPrefix) => (block.family === 4 ? given : `[${block.text()}]${hasPrefix ? `/${block.prefix}` : ''}`),
};

const QUERIES = new Map(Object.entries(TABLE).flatMap(([names, query]) => names.split(' ').map((name) => [name, query] as const)));

/** A named query, a position in the network, or a network that the input must lie in. */
export function queryOf(name: string): Query {
  const known = QUERIES.get(name);
  if (known) return known;
  if (/^[-+]?\d+$/.test(name)) {
    return (block, given, hasPrefix) => {
      if (block.size === 1n) return TABLE['']!(block, given, hasPrefix);
      const number = block.at(BigInt(name));
      return number !== undefined && block.cidr(number);
    };
  }
  const network = Block.parse(name);
  if (!network) throw new TsibleError(`ipaddr: unknown filter type: ${name}`);
  return select((block) => block.within(network));
}
