import { defineTest, expectList, type Test, type Value } from 'tsible/sdk';
import { Block } from './block.ts';
import { isLoopback, isMulticast, isPrivate } from './queries.ts';

/** Unlike the filters, the tests refuse a network that is written with a host's address. */
function networkOf(value: Value): Block | undefined {
  const block = Block.parse(value);
  return block?.address === block?.first ? block : undefined;
}

function addressOf(value: Value): Block | undefined {
  return typeof value === 'string' && value.includes('/') ? undefined : Block.parse(value);
}

function test(name: string, summary: string, read: typeof addressOf, holds: (block: Block) => boolean): Test {
  const apply = (input: Value) => {
    const block = read(input);
    return block !== undefined && holds(block);
  };
  return defineTest({ name, summary: `Whether the input is ${summary}.`, exact: true, apply });
}

function liesIn(inner: Value, outer: Value): boolean {
  const network = networkOf(outer);
  return network !== undefined && (networkOf(inner)?.within(network) ?? false);
}

function relation(name: string, summary: string, holds: (input: Value, other: Value) => boolean): Test {
  return defineTest({
    name,
    summary: `Whether the input ${summary}.`,
    exact: true,
    options: { network: { aliases: ['networks'], description: 'What to compare with.' } },
    required: ['network'],
    apply: (input, { network }) => holds(input, network),
  });
}

const homes = (input: Value, networks: Value) => expectList(networks, 'The test').filter((network) => liesIn(input, network)).length;

export const tests = [
  test('ip', 'an IP address or network', networkOf, () => true),
  test('ipv4', 'an IPv4 address or network', networkOf, ({ family }) => family === 4),
  test('ipv6', 'an IPv6 address or network', networkOf, ({ family }) => family === 6),
  test('ip_address', 'an IP address', addressOf, () => true),
  test('ipv4_address', 'an IPv4 address', addressOf, ({ family }) => family === 4),
  test('ipv6_address', 'an IPv6 address', addressOf, ({ family }) => family === 6),
  test('loopback', 'a loopback address', addressOf, isLoopback),
  test('multicast', 'a multicast address', addressOf, isMulticast),
  test('public', 'a globally reachable address', addressOf, (block) => !isPrivate(block)),
  test('private', 'a private address', addressOf, (block) => isPrivate(block) && !block.within('100.64.0.0/10')),
  relation('in_network', 'lies in a network', liesIn),
  relation('subnet_of', 'is a subnet of a network', liesIn),
  relation('supernet_of', 'holds a network', (input, other) => liesIn(other, input)),
  relation('in_any_network', 'lies in any of some networks', (input, networks) => homes(input, networks) > 0),
  relation('in_one_network', 'lies in exactly one of some networks', (input, networks) => homes(input, networks) === 1),
];
