import { TsibleError } from '../errors/errors.ts';
import { memoize } from './memoize.ts';
import { escapeRegex } from './regex.ts';
import { DAY_NAMES, MONTH_NAMES, TIME_LAYOUTS } from './strftime.ts';

const short = (names: string[]) => names.map((name) => name.slice(0, 3)).join('|');
const positionOf = (word: string, names: string[]) => names.findIndex((name) => name.toLowerCase().startsWith(word.toLowerCase()));
const DAY_OF_MONTH = String.raw`3[01]|[12]\d|0[1-9]|[1-9]| [1-9]`;
const HOUR = String.raw`2[0-3]|[01]\d|\d| \d`;
const ONE_TO_TWELVE = '1[0-2]|0[1-9]|[1-9]';
const WEEK = String.raw`5[0-3]|[0-4]\d|\d`;

const PATTERNS = new Map(
  Object.entries({
    Y: String.raw`\d{4}`,
    y: String.raw`\d\d`,
    m: ONE_TO_TWELVE,
    d: DAY_OF_MONTH,
    j: String.raw`36[0-6]|3[0-5]\d|[12]\d\d|0?[1-9]\d|0{0,2}[1-9]`,
    H: HOUR,
    I: `${ONE_TO_TWELVE}| [1-9]`,
    M: String.raw`[0-5]?\d`,
    S: String.raw`[0-5]?\d`,
    f: String.raw`\d{1,6}`,
    p: 'am|pm',
    B: MONTH_NAMES.join('|'),
    b: short(MONTH_NAMES),
    A: DAY_NAMES.join('|'),
    a: short(DAY_NAMES),
    w: '[0-6]',
    u: '[1-7]',
    U: WEEK,
    W: WEEK,
    G: String.raw`\d{4}`,
    V: String.raw`5[0-3]|0[1-9]|[1-4]\d|\d`,
    z: String.raw`[+-]\d\d:?[0-5]\d(?::?[0-5]\d)?|Z`,
    Z: '[a-z]{3,5}',
  }),
);
const SYNONYMS: Partial<Record<string, string>> = { e: 'd', k: 'H', l: 'I', P: 'p' };

function expand(format: string): string {
  return format.replace(/%[-_0^#]?(.)/gs, (_, letter: string) => {
    const layout = 'DF'.includes(letter) ? undefined : TIME_LAYOUTS[letter];
    return layout ? expand(layout) : `%${SYNONYMS[letter] ?? letter}`;
  });
}

const compile = memoize((format) => {
  const source = expand(format).replace(/%(.?)|(\s+)|[^%\s]/gs, (literal, letter?: string, space?: string) => {
    if (letter === undefined || letter === '%') return space ? String.raw`\s+` : escapeRegex(literal[0]!);
    const pattern = PATTERNS.get(letter);
    if (!pattern) throw new TsibleError(`'${letter}' is a bad directive in format '${format}'`);
    return `(?<${letter}>${pattern})`;
  });
  return new RegExp(`^${source}$`, 'i');
});

type Fields = Partial<Record<string, string>>;

/** From a day of the year, or from a week and a weekday. */
function dayOfYear({ j, U, W, G, V, w, u, A, a = A }: Fields, year: number): number | undefined {
  const weekday = a ? positionOf(a, DAY_NAMES) : Number(w ?? u);
  if ((G ?? V) !== undefined) {
    if (G === undefined || V === undefined || Number.isNaN(weekday)) throw new TsibleError('%G and %V go together, and with a weekday.');
    // The first ISO week is the one that holds 4 January.
    return 4 - (new Date(Date.UTC(year, 0, 4)).getUTCDay() || 7) + 7 * (Number(V) - 1) + (weekday || 7);
  }
  if (j !== undefined || (U ?? W) === undefined || Number.isNaN(weekday)) return j === undefined ? undefined : Number(j);
  const weekStart = U === undefined ? 1 : 0;
  const firstWeek = (7 + weekStart - new Date(Date.UTC(year, 0, 1)).getUTCDay()) % 7;
  return 1 + firstWeek + 7 * (Number(U ?? W) - 1) + ((weekday + 7 - weekStart) % 7);
}

function offsetOf(zone: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = (zone.match(/\d\d/g) ?? []).map(Number);
  const size = hours * 3600 + minutes * 60 + seconds;
  return zone.startsWith('-') ? 0 - size : size;
}

/** What `DateTime.of` takes. */
export type Reading = [fields: number[], offset: number | undefined];

/** Python's `datetime.strptime` in the C locale. */
export function readByFormat(text: string, format: string): Reading {
  const match = compile(format).exec(text);
  if (!match) throw new TsibleError(`time data '${text}' does not match format '${format}'`);
  const fields: Fields = match.groups ?? {};
  const { G, Y = G, y, m = 1, B, b = B, d = 1, H = 0, I, p, M = 0, S = 0, f = '', z } = fields;
  const year = Y === undefined && y !== undefined ? Number(y) + (Number(y) < 69 ? 2000 : 1900) : Number(Y ?? 1900);
  const month = b ? positionOf(b, MONTH_NAMES) + 1 : m;
  const hour = I === undefined ? H : (Number(I) % 12) + (p?.toLowerCase() === 'pm' ? 12 : 0);
  const ordinal = dayOfYear(fields, year);
  const counted = ordinal === undefined ? undefined : new Date(Date.UTC(year, 0, ordinal));
  const date = counted ? [counted.getUTCFullYear(), counted.getUTCMonth() + 1, counted.getUTCDate()] : [year, month, d];
  return [[...date, hour, M, S, f.padEnd(6, '0')].map(Number), z === undefined ? undefined : offsetOf(z)];
}

const ISO_8601 = /^(\d{4})-?(\d\d)-?(\d\d)(?:.(\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?(Z|[+-]\d\d(?::?\d\d){0,2})?)?$/s;

/** Python's `datetime.fromisoformat`, less its week dates. */
export function readIsoFormat(text: string): Reading {
  const match = ISO_8601.exec(text);
  if (!match) throw new TsibleError(`Invalid isoformat string: '${text}'`);
  const [fraction = '', zone] = match.slice(7);
  const fields = [...match.slice(1, 7), fraction.slice(0, 6).padEnd(6, '0')].map((field) => Number(field ?? 0));
  return [fields, zone === undefined ? undefined : offsetOf(zone)];
}
