import { defineFilter, expectNumber, percentFormat, roundNumber, str, TsibleError } from 'tsible/sdk';
import { logarithm, power } from './rounded-math.ts';

const UNITS = 'BKMGTPEZY';
const isbits = { type: 'boolean', default: false, description: 'Count bits, not bytes.' } as const;

function finite(result: number, user: string): number {
  if (!Number.isFinite(result)) throw new TsibleError(`${user}() has no finite result for these numbers.`);
  return result;
}

export const log = defineFilter({
  name: 'log',
  summary: 'The logarithm of a number.',
  exact: true,
  strict: true,
  options: { base: { type: 'number', default: Math.E, description: 'The base.' } },
  apply(input, { base }) {
    const number = expectNumber(input, 'log');
    return finite(base === 10 ? logarithm(number, 10) : logarithm(number) / finite(logarithm(base), 'log'), 'log');
  },
});

export const pow = defineFilter({
  name: 'pow',
  summary: 'A number raised to a power, as a float.',
  exact: true,
  options: { y: { description: 'The exponent.' } },
  required: ['y'],
  apply: (input, { y }) => finite(power(expectNumber(input, 'pow'), expectNumber(y, 'pow')), 'pow'),
});

export const root = defineFilter({
  name: 'root',
  summary: 'The root of a number.',
  exact: true,
  options: { base: { type: 'number', default: 2, description: 'Which root.' } },
  apply: (input, { base }) =>
    finite(base === 2 ? Math.sqrt(expectNumber(input, 'root')) : power(expectNumber(input, 'root'), 1 / base), 'root'),
});

export const humanReadable = defineFilter({
  name: 'human_readable',
  summary: 'A size with a binary unit, such as 1.50 MB.',
  exact: true,
  strict: true,
  options: { isbits, unit: { type: 'string', description: 'The letter of the unit; the largest that fits by default.' } },
  apply(input, args) {
    const size = expectNumber(input, 'human_readable');
    const fits = (letter: string, rank: number) => (args.unit === undefined ? size >= 1024 ** rank : args.unit.toUpperCase() === letter);
    const rank = Math.max(0, UNITS.split('').findLastIndex(fits));
    const word = args.isbits ? 'bits' : 'Bytes';
    return `${percentFormat('%.2f', size / 1024 ** rank)} ${rank ? UNITS[rank]! + word[0]! : word}`;
  },
});

export const humanToBytes = defineFilter({
  name: 'human_to_bytes',
  summary: 'The number that a size such as 1.5 MB stands for.',
  exact: true,
  options: { default_unit: { type: 'string', description: 'The unit of a bare number.' }, isbits },
  apply(input, args) {
    const [, amount, unit = args.default_unit ?? 'B'] = /^\s*(\d+(?:\.\d*)?|\.\d+)\s*([a-z]+)?\s*$/i.exec(str(input)) ?? [];
    const rank = UNITS.indexOf(unit.charAt(0).toUpperCase());
    const [word, letter] = args.isbits ? ['bit', 'b'] : ['byte', 'B'];
    // 2.20 refuses some of these spellings, such as kB and Megabytes, which older releases read.
    const spelled = unit.length === 1 || unit[1] === letter || unit.toLowerCase().includes(word);
    if (amount === undefined || rank < 0 || !spelled) throw new TsibleError(`human_to_bytes() can't interpret the input '${str(input)}'.`);
    return BigInt(roundNumber(finite(Number(amount) * 1024 ** rank, 'human_to_bytes'), 0));
  },
});
