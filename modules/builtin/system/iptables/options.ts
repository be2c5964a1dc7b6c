import type { Arguments } from 'tsible/sdk';

const text = (description: string) => ({ type: 'string', description }) as const;
const texts = (description: string) => ({ type: 'array', items: { type: 'string' }, default: [], description }) as const;

export const options = {
  table: { ...text('The table.'), enum: ['filter', 'nat', 'mangle', 'raw', 'security'], default: 'filter' },
  chain: text('The chain.'),
  state: { ...text('Whether the rule, or without one the chain, should exist.'), enum: ['absent', 'present'], default: 'present' },
  action: { ...text('Whether a new rule goes last, or first or at `rule_num`.'), enum: ['append', 'insert'], default: 'append' },
  rule_num: text('The place of an inserted rule.'),
  ip_version: { ...text('Which firewall.'), enum: ['ipv4', 'ipv6', 'both'], default: 'ipv4' },
  flush: { type: 'boolean', default: false, description: 'Remove every rule of the chain, or without one of the table.' },
  policy: { ...text("The built-in chain's policy."), enum: ['ACCEPT', 'DROP', 'QUEUE', 'RETURN'] },
  chain_management: { type: 'boolean', default: false, description: 'Allow the chain itself to be made or removed.' },
  wait: text("Seconds to wait for iptables' lock."),
  numeric: { type: 'boolean', default: false, description: 'List chains without looking names up, which is always done.' },

  protocol: text('The protocol to match. Here and below, `!` in front turns a match round.'),
  source: text('The source address or network.'),
  destination: text('The destination address or network.'),
  source_port: text('The source port, or a range `FIRST:LAST`.'),
  destination_port: text('The destination port, or a range.'),
  destination_ports: texts('Several destination ports or ranges.'),
  src_range: text('A range of source addresses.'),
  dst_range: text('A range of destination addresses.'),
  in_interface: text('The interface that the packet came in by.'),
  out_interface: text('The interface that it leaves by.'),
  fragment: text('Match only the later fragments of a packet.'),
  match: texts('Match extensions to load.'),
  tcp_flags: {
    type: 'object',
    description: 'TCP flags to match.',
    properties: {
      flags: { type: 'array', items: { type: 'string' }, description: 'Those to examine.' },
      flags_set: { type: 'array', items: { type: 'string' }, description: 'Those of them that must be set.' },
    },
  },
  syn: { ...text('Match packets that open a connection, or all others.'), enum: ['ignore', 'match', 'negate'], default: 'ignore' },
  ctstate: texts('Connection states, such as `NEW` or `ESTABLISHED`.'),
  icmp_type: text('The ICMP type.'),
  match_set: text('An ipset to match.'),
  match_set_flags: { ...text('What is looked up in that set.'), enum: ['src', 'dst', 'src,dst', 'dst,src', 'src,src', 'dst,dst'] },
  limit: text('The highest rate of matches, such as `5/minute`.'),
  limit_burst: text('How many packets match before `limit` sets in.'),
  uid_owner: text('The user whose process sent the packet.'),
  gid_owner: text('The group of that process.'),
  comment: text('A note on the rule.'),
  set_counters: text("The rule's first packet and byte counts."),

  jump: text('The target.'),
  goto: text('A chain to go on in, without coming back.'),
  gateway: text('Where `TEE` sends its copy.'),
  log_prefix: text('What `LOG` puts before each line.'),
  log_level: {
    ...text("`LOG`'s level."),
    enum: ['0', '1', '2', '3', '4', '5', '6', '7', 'emerg', 'alert', 'crit', 'error', 'warning', 'notice', 'info', 'debug'],
  },
  reject_with: text('The error that `REJECT` answers with.'),
  to_destination: text('The new destination, for `DNAT`.'),
  to_source: text('The new source, for `SNAT`.'),
  to_ports: text('The new port or range, for `REDIRECT` and `MASQUERADE`.'),
  set_dscp_mark: text('The value that `DSCP` sets.'),
  set_dscp_mark_class: text('The class that `DSCP` sets.'),
} as const;

export type Args = Arguments<typeof options>;
