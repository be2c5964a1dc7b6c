import { flag } from '../steps.ts';
import type { Args } from './options.ts';

type Piece = readonly [option: string, value: string | readonly string[] | undefined];

/** A list is joined by commas, and a leading `!` moves in front of the option. */
function spell(...pieces: readonly Piece[]): string[] {
  return pieces.flatMap(([option, given]) => {
    const value = typeof given === 'string' ? given : given?.join();
    return !value ? [] : value.startsWith('!') ? ['!', option, value.slice(1).trimStart()] : [option, value];
  });
}

/** The words of the rule. Their order matters: an option means something only after its match or target. */
export function ruleWords(args: Args, version: 'ipv4' | 'ipv6'): string[] {
  const { match, jump, tcp_flags: tcp } = args;
  const extension = (name: string, listed: boolean, ...pieces: Piece[]) => {
    const own = spell(...pieces);
    return own.length === 0 || listed ? own : ['-m', name, ...own];
  };
  const viaState = match.includes('state') && !match.includes('conntrack');
  const marks = spell(['--set-dscp', args.set_dscp_mark], ['--set-dscp-class', args.set_dscp_mark_class]);
  return [
    ...spell(['-p', args.protocol], ['-s', args.source], ['-d', args.destination], ...match.map((name): Piece => ['-m', name])),
    ...(tcp?.flags && tcp.flags_set ? ['--tcp-flags', tcp.flags.join(), tcp.flags_set.join()] : []),
    ...spell(['-j', jump], ['--gateway', jump?.toUpperCase() === 'TEE' ? args.gateway : undefined]),
    ...spell(['--log-prefix', args.log_prefix], ['--log-level', args.log_level], ['--to-destination', args.to_destination]),
    ...extension('multiport', false, ['--dports', args.destination_ports]),
    ...spell(['--to-source', args.to_source], ['-g', args.goto], ['-i', args.in_interface], ['-o', args.out_interface]),
    ...spell(['-f', args.fragment], ['-c', args.set_counters], ['--source-port', args.source_port]),
    ...spell(['--destination-port', args.destination_port], ['--to-ports', args.to_ports]),
    ...marks,
    ...flag('-j', marks.length > 0 && jump?.toUpperCase() !== 'DSCP' && 'DSCP'),
    ...{ ignore: [], match: ['--syn'], negate: ['!', '--syn'] }[args.syn],
    ...extension('conntrack', viaState || match.includes('conntrack'), [viaState ? '--state' : '--ctstate', args.ctstate]),
    ...extension('iprange', match.includes('iprange'), ['--src-range', args.src_range], ['--dst-range', args.dst_range]),
    ...extension('set', match.includes('set'), ['--match-set', args.match_set]),
    ...(args.match_set && args.match_set_flags ? [args.match_set_flags] : []),
    ...extension('limit', false, ['--limit', args.limit], ['--limit-burst', args.limit_burst]),
    ...extension('owner', false, ['--uid-owner', args.uid_owner]),
    ...extension('owner', false, ['--gid-owner', args.gid_owner]),
    ...flag('-j', jump === undefined && Boolean(args.reject_with) && 'REJECT'),
    ...spell(['--reject-with', args.reject_with], [version === 'ipv4' ? '--icmp-type' : '--icmpv6-type', args.icmp_type]),
    ...extension('comment', false, ['--comment', args.comment]),
  ];
}
