import {
  Blank,
  defineFilter,
  formatValue,
  numeric,
  operate,
  parseFloatText,
  parseInteger,
  repr,
  roundNumber,
  TimeDelta,
  toIndex,
  truncate,
  TsibleError,
  typeName,
  type Value,
  wrongType,
} from 'tsible/sdk';

function textOf(value: Value): string | undefined {
  return value instanceof Uint8Array ? Buffer.from(value).toString() : typeof value === 'string' ? value : undefined;
}

/** Python's `float(value)`; nothing if it has none. */
function toFloat(value: Value): number | undefined {
  if (value instanceof Blank) throw new TsibleError('An inline if-expression was false, and has no else.');
  const text = textOf(value);
  const number = text === undefined ? numeric(value) : parseFloatText(text);
  return number === undefined ? undefined : Number(number);
}

function numberFrom(value: Value, use: string): bigint | number {
  return numeric(value) ?? wrongType(`${use}() needs a number, not '${typeName(value)}'`);
}

export const int = defineFilter({
  name: 'int',
  summary: 'Convert to an integer.',
  exact: true,
  options: {
    default: { default: 0, description: 'The result if it cannot be converted.' },
    base: { default: 10, description: 'The base that text is written in.' },
  },
  apply(input, args) {
    if (typeof input === 'bigint') return input;
    // With a base that is not an integer, Jinja goes on to read the text as a float.
    const whole = typeof input === 'string' && typeof args.base === 'bigint' ? parseInteger(input, Number(args.base)) : undefined;
    if (whole !== undefined) return whole;
    const float = toFloat(input);
    if (typeof input === 'number' && !Number.isNaN(input)) return truncate(input);
    return float !== undefined && Number.isFinite(float) ? truncate(float) : args.default;
  },
});

export const float = defineFilter({
  name: 'float',
  summary: 'Convert to a float.',
  exact: true,
  options: { default: { description: 'The result if it cannot be converted; 0.0 unless given.' } },
  apply: (input, { default: fallback = 0 }) => toFloat(input) ?? fallback,
});

export const abs = defineFilter({
  name: 'abs',
  summary: 'Drop the sign of a number.',
  exact: true,
  apply(input) {
    if (input instanceof TimeDelta) return input.microseconds < 0n ? new TimeDelta(-input.microseconds) : input;
    const number = numberFrom(input, 'abs');
    return typeof number === 'number' ? Math.abs(number) : number < 0n ? -number : number;
  },
});

export const round = defineFilter({
  name: 'round',
  summary: 'Round a number. A tie goes to the even digit.',
  exact: true,
  strict: true,
  options: {
    precision: { default: 0, description: 'How many decimal places to keep.' },
    method: { type: 'string', enum: ['common', 'ceil', 'floor'], default: 'common', description: 'To the nearest, up or down.' },
  },
  apply(input, { precision, method }) {
    const number = numberFrom(input, 'round');
    if (method === 'common' && precision === null && typeof number === 'bigint') return number;
    if (method === 'common') return precision === null ? truncate(Number(roundNumber(number, 0))) : roundNumber(number, toIndex(precision));
    const scale = operate('**', 10n, precision);
    return operate('/', truncate(Math[method](Number(operate('*', number, scale)))), scale);
  },
});

export const filesizeformat = defineFilter({
  name: 'filesizeformat',
  summary: 'Write a number of bytes as a size such as 4.1 MB.',
  exact: true,
  options: { binary: { type: 'boolean', default: false, description: 'Count in 1024s: KiB, MiB.' } },
  apply(input, { binary }) {
    const bytes = toFloat(input) ?? wrongType(`could not convert ${repr(input)} to float`);
    const base = binary ? 1024 : 1000;
    if (bytes < base) return bytes === 1 ? '1 Byte' : `${truncate(bytes)} Bytes`;
    let power = 1;
    while (power < 8 && bytes >= base ** (power + 1)) power++;
    const unit = binary ? `${'KMGTPEZY'[power - 1]}iB` : `${'kMGTPEZY'[power - 1]}B`;
    return `${formatValue((base * bytes) / base ** (power + 1), '.1f')} ${unit}`;
  },
});
