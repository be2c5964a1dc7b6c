import { TsibleError } from '../errors/errors.ts';
import { numeric } from './compare.ts';
import { exponentDigits, fixedDigits } from './decimals.ts';
import { repeatText } from './limits.ts';
import { characterCount } from './strings.ts';
import { formatFloat, padExponent, str, typeName, wrongType } from './text.ts';
import { Opaque, type Value } from './value.ts';

/** How to lay out one value; `%` and `format` spell it differently. */
export interface Layout {
  readonly fill: string;
  readonly align: string | undefined;
  readonly sign: string;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping?: string;
  readonly precision: number | undefined;
  readonly type: string;
}

const SPEC = /^(?:([^])?([<>=^]))?([-+ ])?(#)?(0)?(\d+)?([,_])?(?:\.(\d+))?([a-zA-Z%])?$/u;
const RADIXES = new Map([
  ['b', 2],
  ['o', 8],
  ['x', 16],
  ['X', 16],
  ['d', 10],
  ['n', 10],
  ['', 10],
]);

function pad(prefix: string, body: string, { fill, width }: Layout, align: string): string {
  const gap = width === 0 ? 0 : Math.max(0, width - prefix.length - characterCount(body));
  if (align === '=') return prefix + repeatText(fill, gap) + body;
  const before = align === '<' ? 0 : align === '>' ? gap : Math.floor(gap / 2);
  return repeatText(fill, before) + prefix + body + repeatText(fill, gap - before);
}

export function layOutText(text: string, layout: Layout): string {
  return pad('', layout.precision === undefined ? text : Array.from(text).slice(0, layout.precision).join(''), layout, layout.align ?? '<');
}

function grouped(digits: string, separator: string, size: number, width: number): string {
  const padded = repeatText('0', width - Math.floor((width - 1) / (size + 1)) - digits.length) + digits;
  const head = padded.length % size || size;
  return padded.slice(0, head) + padded.slice(head).replace(new RegExp(`.{${size}}`, 'g'), `${separator}$&`);
}

function layOutNumber(negative: boolean, base: string, whole: string, rest: string, layout: Layout): string {
  const prefix = (negative ? '-' : layout.sign.replace('-', '')) + base;
  const zeros = layout.fill === '0' && layout.align === '=' ? layout.width - prefix.length - rest.length : 0;
  const digits = layout.grouping && whole ? grouped(whole, layout.grouping, /[boxX]/.test(layout.type) ? 4 : 3, zeros) : whole;
  const text = /[A-Z]/.test(layout.type) ? [prefix.toUpperCase(), (digits + rest).toUpperCase()] : [prefix, digits + rest];
  return pad(text[0]!, text[1]!, layout, layout.align ?? '>');
}

export function layOutInteger(value: bigint, layout: Layout): string {
  const radix = RADIXES.get(layout.type) ?? 10;
  const digits = (value < 0n ? -value : value).toString(radix);
  const base = layout.alternate && radix !== 10 ? `0${layout.type}` : '';
  return layOutNumber(value < 0n, base, repeatText('0', (layout.precision ?? 0) - digits.length) + digits, '', layout);
}

function withExponent(mantissa: string, exponent: number): string {
  return padExponent(`${mantissa}e${exponent < 0 ? '' : '+'}${exponent}`);
}

function floatDigits(size: number, { type, precision, alternate }: Layout): string {
  if (!Number.isFinite(size) || (type === '' && precision === undefined)) return formatFloat(size);
  if (/[fF%]/.test(type)) return fixedDigits(size, precision ?? 6) + (alternate && precision === 0 ? '.' : '');
  const scientific = /e/i.test(type);
  const places = scientific ? (precision ?? 6) : Math.max(0, (precision ?? 6) - 1);
  const { mantissa, exponent } = exponentDigits(size, places);
  const trim = (digits: string) => {
    if (!digits.includes('.')) return alternate ? `${digits}.` : digits;
    return scientific || alternate ? digits : digits.replace(/\.?0*$/, '');
  };
  if (scientific || exponent < -4 || exponent > places - Number(type === '')) return withExponent(trim(mantissa), exponent);
  const digits = trim(fixedDigits(size, places - exponent));
  return type === '' && !digits.includes('.') ? `${digits}.0` : digits;
}

export function layOutFloat(value: number, layout: Layout): string {
  const percent = layout.type === '%';
  const text = floatDigits(Math.abs(value) * (percent ? 100 : 1), layout) + (percent ? '%' : '');
  const [whole = ''] = /^\d*/.exec(text) ?? [];
  return layOutNumber(value < 0 || Object.is(value, -0), '', whole, text.slice(whole.length), layout);
}

/** Python's `format(value, spec)`. */
export function formatValue(value: Value, spec: string): string {
  if (spec === '') return str(value);
  const strftime = value instanceof Opaque ? value.attribute?.('strftime') : undefined;
  if (strftime instanceof Opaque && strftime.call) return str(strftime.call([spec], undefined));
  const number = numeric(value);
  if (number === undefined && typeof value !== 'string') {
    wrongType(`unsupported format string passed to ${typeName(value)}.__format__`, value);
  }
  const match = SPEC.exec(spec);
  if (!match) throw new TsibleError(`Invalid format specifier '${spec}' for object of type '${typeName(value)}'`);
  const [, fill, align, sign = '', alternate, zero, width, grouping, precision, type = ''] = match;
  const layout: Layout = {
    fill: fill ?? zero ?? ' ',
    align: align ?? (zero && number !== undefined ? '=' : undefined),
    alternate: alternate !== undefined,
    width: Number(width ?? 0),
    precision: precision === undefined ? undefined : Number(precision),
    sign,
    grouping,
    type,
  };
  if (typeof value === 'string' && /^s?$/.test(type) && !sign && !grouping && align !== '=') return layOutText(value, layout);
  if (typeof number === 'bigint' && type === 'c') return pad('', String.fromCodePoint(Number(number)), layout, align ?? '>');
  if (typeof number === 'bigint' && RADIXES.has(type)) {
    if (precision !== undefined) throw new TsibleError('Precision not allowed in integer format specifier');
    return layOutInteger(number, layout);
  }
  if (number !== undefined && /^[eEfFgGn%]?$/.test(type)) return layOutFloat(Number(number), layout);
  throw new TsibleError(`Unknown format code '${spec}' for object of type '${typeName(value)}'`);
}
