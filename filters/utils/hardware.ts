import { defineFilter, type Filter, str, TsibleError, type Value } from 'tsible/sdk';
import { Block } from './block.ts';
import { named } from './ipaddr.ts';

/** The twelve hexadecimal digits of a MAC address, in any of its usual spellings. */
export function macDigits(value: Value): string | undefined {
  const groups = str(value).toLowerCase().split(/[:.-]/);
  const width = 12 / groups.length;
  const shortest = groups.length === 1 ? 11 : groups.length === 2 ? 5 : 1;
  const fits =
    groups.length !== 4 &&
    groups.length <= 6 &&
    groups.every((group) => /^[\da-f]+$/.test(group) && group.length >= shortest && group.length <= width);
  return fits && Number.isInteger(width) ? groups.map((group) => group.padStart(width, '0')).join('') : undefined;
}

const grouped = (digits: string, width: number, separator: string) => digits.match(new RegExp(`.{${width}}`, 'g'))!.join(separator);
const windows = (digits: string) => grouped(digits, 2, '-').toUpperCase();
const postgres = (digits: string) => grouped(digits, 6, ':');

const SPELLINGS = new Map<string, (digits: string) => Value>([
  ['bare', (digits) => digits.toUpperCase()],
  ['int', (digits) => BigInt(`0x${digits}`)],
  ['cisco', (digits) => grouped(digits, 4, '.')],
  ['linux', (digits) => grouped(digits, 2, ':')],
  ['unix', (digits) => grouped(digits, 2, ':').replace(/\b0(?=\w)/g, '')],
  ['eui48', windows],
  ['win', windows],
  ['pgsql', postgres],
  ['postgresql', postgres],
  ['psql', postgres],
]);

function macFilter(name: string): Filter {
  return defineFilter({
    ...named(name, 'Check a MAC address, or spell it another way.'),
    options: { query: { type: 'string', enum: ['', 'bool', ...SPELLINGS.keys()], default: '', description: 'The spelling.' } },
    apply(input, { query }) {
      const digits = macDigits(input);
      const spell = SPELLINGS.get(query);
      if (!spell) return digits === undefined ? null : query === 'bool' || input;
      if (digits === undefined) throw new TsibleError(`${name}: not a hardware address: ${str(input)}`);
      return spell(digits);
    },
  });
}

export const filters = [
  macFilter('hwaddr'),
  macFilter('macaddr'),
  defineFilter({
    ...named('slaac', 'The address that a MAC address configures for itself in an IPv6 network.'),
    options: { query: { type: 'string', default: '', description: 'The MAC address.' } },
    apply(input, { query }) {
      const [block, digits] = [Block.parse(input), macDigits(query)];
      if (block?.family !== 6 || digits === undefined) return false;
      return block.text(block.first + (BigInt(`0x${digits.slice(0, 6)}fffe${digits.slice(6)}`) ^ (1n << 57n)));
    },
  }),
];
