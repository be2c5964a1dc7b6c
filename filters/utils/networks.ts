import { defineFilter, dict, type Filter, iterate, parseInteger, str, TsibleError, type Value, within } from 'tsible/sdk';
import { Block } from './block.ts';
import { named } from './ipaddr.ts';

function subnet(given: Block, query: string, index: number | undefined): Value {
  // A host in a network stands for itself alone.
  const block = given.isNetwork ? given : new Block(given.family, given.first, given.prefix);
  if (query === '') return block.cidr();
  if (!/^\d+$/.test(query)) {
    const outer = Block.require(query);
    if (!block.within(outer)) throw new TsibleError(`${block.cidr()} is not in the subnet ${outer.cidr(outer.first)}`);
    return String((block.first - outer.first) / block.size + 1n);
  }
  const prefix = Number(query);
  if (prefix > block.bits) return false;
  if (block.size === 1n) {
    const length = index === undefined ? prefix : index < 0 ? block.bits + index : prefix + index;
    return length >= prefix && length < block.bits && block.cidr(new Block(block.family, block.address, length).first, length);
  }
  if (prefix < block.prefix) {
    if (index === undefined) throw new TsibleError(`Requested subnet size of ${prefix} is invalid`);
    return index === 0 && block.cidr(block.first, prefix);
  }
  const { size } = new Block(block.family, 0n, prefix);
  if (index === undefined) return String(block.size / size);
  const start = block.at(BigInt(index) * size);
  return start !== undefined && block.cidr(start, prefix);
}

const listOf = (input: Value): Value[] => (typeof input === 'string' ? [input] : iterate(input));

function isOtherHalf(a: Block | undefined, b: Block): boolean {
  return a?.family === b.family && a.prefix === b.prefix && (a.first ^ b.first) === b.size;
}

/** The fewest networks that cover exactly the given ones. */
function merge(blocks: Block[]): Block[] {
  const merged: Block[] = [];
  for (let block of blocks.toSorted((a, b) => a.family - b.family || Number(a.first - b.first) || a.prefix - b.prefix)) {
    if (merged.length > 0 && block.within(merged.at(-1)!)) continue;
    while (isOtherHalf(merged.at(-1), block)) block = new Block(block.family, merged.pop()!.first, block.prefix - 1);
    merged.push(block);
  }
  return merged;
}

function span([first, ...others]: Block[]): Value {
  if (!first || others.length === 0) return first?.cidr() ?? null;
  if (others.some(({ family }) => family !== first.family)) throw new TsibleError('cidr_merge cannot span both IPv4 and IPv6.');
  let cover = first;
  for (const block of others) while (!block.within(cover)) cover = new Block(cover.family, cover.first, cover.prefix - 1);
  return cover.cidr(cover.first);
}

function stepFilter(name: string, summary: string, direction: bigint): Filter {
  return defineFilter({
    ...named(name, summary),
    options: { offset: { type: 'integer', description: 'How many addresses away.' } },
    required: ['offset'],
    apply(input, { offset }) {
      const block = Block.parse(input);
      return block ? block.usableAt(BigInt(offset) * direction) : false;
    },
  });
}

function containmentFilter(name: string, summary: string, range: (block: Block) => [bigint, bigint]): Filter {
  return defineFilter({
    ...named(name, summary),
    options: { test: { description: 'The address or network to look for.' } },
    required: ['test'],
    apply(input, { test }) {
      const [outer, inner] = [Block.parse(input), Block.parse(test)];
      if (!outer || !inner) return false;
      const [low, high] = range(outer);
      return low <= inner.first && inner.last <= high;
    },
  });
}

export const filters = [
  defineFilter({
    ...named('ipsubnet', 'Count or pick the subnets of a network, or the networks around an address.'),
    options: {
      query: { type: 'string', default: '', description: 'A prefix length, or a network to find the position in.' },
      index: { type: 'integer', description: 'Which one to pick.' },
    },
    apply(input, { query, index }) {
      const block = Block.parse(input);
      return block ? subnet(block, query, index) : false;
    },
  }),
  defineFilter({
    ...named('ipmath', 'The address that lies a given distance away.'),
    options: { amount: { description: 'The distance.' } },
    required: ['amount'],
    apply(input, { amount }) {
      const [block, distance] = [Block.require(input), parseInteger(str(amount))];
      if (distance === undefined) throw new TsibleError(`You must pass an integer for arithmetic; ${str(amount)} is not a valid integer`);
      return block.text(block.address + distance);
    },
  }),
  defineFilter({
    ...named('nthhost', 'The address at a position in a network.'),
    options: { query: { type: 'string', default: '', description: 'The position.' } },
    apply(input, { query }) {
      const [block, index] = [Block.parse(input), parseInteger(query)];
      const number = index === undefined ? undefined : block?.at(index);
      return number !== undefined && block!.text(number);
    },
  }),
  stepFilter('next_nth_usable', 'A later address in the same network, if a host may have it.', 1n),
  stepFilter('previous_nth_usable', 'An earlier address in the same network, if a host may have it.', -1n),
  containmentFilter('network_in_network', 'Whether an address or network lies in this network.', ({ first, last }) => [first, last]),
  containmentFilter('network_in_usable', "Whether an address or network lies among this network's hosts.", ({ usable }) => usable),
  defineFilter({
    ...named('reduce_on_network', 'The addresses that lie in a network.'),
    options: { network: { description: 'The network.' } },
    required: ['network'],
    apply: (input, { network }) => listOf(input).filter((item) => Block.parse(item)?.within(Block.require(network))),
  }),
  defineFilter({
    ...named('cidr_merge', 'The fewest networks that cover a list of them exactly, or the one that spans them.'),
    options: { action: { type: 'string', enum: ['merge', 'span'], default: 'merge', description: 'Which of the two.' } },
    apply(input, { action }) {
      const blocks = listOf(input).map((item) => Block.require(item));
      return action === 'span' ? span(blocks) : merge(blocks).map((block) => block.cidr());
    },
  }),
  defineFilter({
    ...named('ip4_hex', 'An IPv4 address in hexadecimal.'),
    options: { delimiter: { type: 'string', default: '', description: 'What goes between the bytes.' } },
    apply(input, { delimiter }) {
      const { family, address, size } = Block.require(input);
      if (family !== 4 || size !== 1n) throw new TsibleError(`You must pass a valid IPv4 address; ${str(input)} is invalid`);
      return address.toString(16).padStart(8, '0').match(/../g)!.join(delimiter);
    },
  }),
  defineFilter({
    ...named('usable_range', 'Every address of a network, and their number.'),
    apply(input) {
      const block = Block.require(input);
      if (block.address !== block.first) throw new TsibleError(`${str(input)} has host bits set`);
      const length = within('items in a list', Number(block.size));
      return dict({ usable_ips: Array.from({ length }, (_, index) => block.text(block.first + BigInt(index))), number_of_ips: block.size });
    },
  }),
];
