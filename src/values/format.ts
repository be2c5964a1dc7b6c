import { TsibleError } from '../errors/errors.ts';
import { numeric } from './compare.ts';
import { toIndex, truncate } from './convert.ts';
import { formatValue, type Layout, layOutFloat, layOutInteger, layOutText } from './format-spec.ts';
import { characterCount } from './strings.ts';
import { escapeCharacter, repr, str, typeName, wrongType } from './text.ts';
import { type Dict, Tuple, Undefined, type Value } from './value.ts';

const CONVERSIONS = new Map<string, (value: Value) => string>([
  ['s', str],
  ['r', repr],
  ['a', (value) => repr(value).replace(/\P{ASCII}/gu, escapeCharacter)],
]);

function percentField(value: Value, flags: string, layout: Layout): string {
  const { type } = layout;
  const convert = CONVERSIONS.get(type);
  if (convert) return layOutText(convert(value), layout);
  const number = numeric(value);
  if (type === 'c' && typeof number === 'bigint') return layOutText(String.fromCodePoint(Number(number)), layout);
  if (type === 'c' && typeof value === 'string' && characterCount(value) === 1) return layOutText(value, layout);
  if (!/[cdiuoxXeEfFgG]/.test(type)) throw new TsibleError(type ? `unsupported format character '${type}'` : 'incomplete format');
  if (number === undefined || (typeof number === 'number' && /[coxX]/.test(type))) {
    return wrongType(`%${type} format: ${/[coxX]/.test(type) ? 'an integer' : 'a real number'} is required, not ${typeName(value)}`, value);
  }
  const padded = flags.includes('0') && layout.align === '>' ? { ...layout, fill: '0', align: '=' } : layout;
  return /[efg]/i.test(type)
    ? layOutFloat(Number(number), padded)
    : layOutInteger(typeof number === 'bigint' ? number : truncate(number), padded);
}

function keyed(values: Value, key: string): Value {
  if (!(values instanceof Map)) return wrongType('format requires a mapping', values);
  const value = values.get(key);
  return value === undefined ? wrongType(`the format needs the key '${key}'`) : value;
}

/** Python's `template % values`. */
export function percentFormat(template: string, values: Value): string {
  if (values instanceof Undefined) values.fail();
  const positional = values instanceof Tuple ? values : [values];
  let used = 0;
  const next = (): Value => (used < positional.length ? positional[used++]! : wrongType('not enough arguments for format string'));
  const amount = (text: string): number => (text === '*' ? toIndex(next()) : Number(text));
  const fields = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?[hlL]?([^]?)/g;
  const text = template.replace(fields, (whole, ...[key, flags = '', size = '', places, type = '']: (string | undefined)[]) => {
    if (whole === '%%') return '%';
    const width = amount(size);
    const layout: Layout = {
      fill: ' ',
      align: flags.includes('-') || width < 0 ? '<' : '>',
      sign: flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '',
      alternate: flags.includes('#'),
      width: Math.abs(width),
      precision: places === undefined ? undefined : amount(places),
      type,
    };
    if (key !== undefined) used = positional.length;
    return percentField(key === undefined ? next() : keyed(values, key), flags, layout);
  });
  const indexable = values instanceof Map || (Array.isArray(values) && !(values instanceof Tuple));
  if (used < positional.length && !indexable) throw new TsibleError('not all arguments converted during string formatting');
  return text;
}

const BRACE_FIELD = /\{\{|\}\}|\{([^{}.[!:]*)((?:\.[^{}.[!:]+|\[[^\]]+\])*)(?:!([sra]))?(?::((?:[^{}]|\{[^{}]*\})*))?\}|[{}]/g;

/** Python's `template.format(...)`. `read` follows the `.name` and `[key]` steps of a field. */
export function braceFormat(
  template: string,
  positional: Value[],
  keywords: Dict | undefined,
  read: (value: Value, key: Value, isAttribute: boolean) => Value,
): string {
  let automatic = 0;
  let manual = false;
  const argument = (name: string): Value => {
    if (!/^\d*$/.test(name)) return keyed(keywords ?? new Map(), name);
    const index = name === '' ? automatic++ : Number(name);
    manual ||= name !== '';
    if (manual && automatic > 0) throw new TsibleError('cannot mix automatic and manual field numbering');
    return index < positional.length ? positional[index]! : wrongType(`Replacement index ${index} out of range for positional args tuple`);
  };
  const expand = (text: string): string =>
    text.replace(BRACE_FIELD, (whole, name: string | undefined, path: string, conversion: string | undefined, spec: string | undefined) => {
      if (name === undefined) return whole.length === 2 ? whole.charAt(0) : wrongType(`Single '${whole}' encountered in format string`);
      let value = argument(name);
      for (const [, attribute, key = ''] of path.matchAll(/\.([^.[]+)|\[([^\]]+)\]/g)) {
        value = read(value, attribute ?? (/^\d+$/.test(key) ? BigInt(key) : key), attribute !== undefined);
      }
      return formatValue(conversion ? CONVERSIONS.get(conversion)!(value) : value, expand(spec ?? ''));
    });
  return expand(template);
}
