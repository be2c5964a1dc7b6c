import { TsibleError } from '../../errors/errors.ts';
import { truthy } from '../../values/compare.ts';
import { iterate, toIndex } from '../../values/convert.ts';
import { repeatText, within } from '../../values/limits.ts';
import { slice, sliceBounds } from '../../values/slices.ts';
import { capitalize, center, characterCount, replaceText, reverseText, splitLines, splitText, strip } from '../../values/strings.ts';
import { typeName, wrongType } from '../../values/text.ts';
import { type Dict, Tuple, tuple, type Value } from '../../values/value.ts';
import { encode } from './bytes-methods.ts';
import { asText, type Method, methodTable, optionalText } from './callable.ts';

type TextMethod = Method<string>;

const WINDOW = ['sub', 'start?', 'end?'];

/** The part of the text that `start` and `end` select, and its offset; nothing if `start` is past its end. */
function windowOf(text: string, start: Value = null, end: Value = null): [string, number] | undefined {
  if (start === null && end === null) return [text, 0];
  const length = characterCount(text);
  const [from, to] = sliceBounds(length, start, end);
  return from > to || (start !== null && toIndex(start) > length) ? undefined : [asText(slice(text, start, end)), from];
}

function finder(direction: 'indexOf' | 'lastIndexOf', required: boolean): TextMethod {
  return [
    WINDOW,
    (text, sub, start, end) => {
      const window = windowOf(text, start, end);
      const index = window?.[0][direction](asText(sub)) ?? -1;
      if (window && index >= 0) return BigInt(window[1] + characterCount(window[0].slice(0, index)));
      return required ? wrongType('substring not found') : -1n;
    },
  ];
}

function affixTest(method: 'startsWith' | 'endsWith'): TextMethod {
  return [
    WINDOW,
    (text, affix, start, end) => {
      const window = windowOf(text, start, end);
      return (affix instanceof Tuple ? affix : [affix]).some((one) => window?.[0][method](asText(one)));
    },
  ];
}

function justifier(lay: (text: string, width: number, fill: string) => string): TextMethod {
  return [
    ['width', 'fillchar?'],
    (text, width, fill = ' ') => {
      if (characterCount(asText(fill)) !== 1) throw new TsibleError('The fill character must be exactly one character long');
      return lay(text, toIndex(width!), asText(fill));
    },
  ];
}

function partitioner(fromRight: boolean): TextMethod {
  return [
    ['sep'],
    (text, given) => {
      const separator = asText(given) || wrongType('empty separator');
      const index = fromRight ? text.lastIndexOf(separator) : text.indexOf(separator);
      if (index < 0) return tuple(fromRight ? ['', '', text] : [text, '', '']);
      return tuple([text.slice(0, index), separator, text.slice(index + separator.length)]);
    },
  ];
}

const stripper = (side: 'both' | 'left' | 'right'): TextMethod => [['chars?'], (text, set) => strip(text, optionalText(set), side)];
const matches = (pattern: string): TextMethod => [[], (text) => new RegExp(pattern, 'u').test(text)];
const titled = (text: string): string => text.replace(/\p{Cased}+/gu, capitalize);

function join(separator: string, items: Value = null): string {
  const texts = iterate(items).map((item, index) =>
    typeof item === 'string' ? item : wrongType(`sequence item ${index}: expected str instance, ${typeName(item)} found`, item),
  );
  within(
    'characters of text',
    texts.reduce((sum, text) => sum + text.length + separator.length, 0),
  );
  return texts.join(separator);
}

function expandTabs(text: string, size: Value = 8n): string {
  const width = toIndex(size);
  return text.replace(/([^\t\r\n]*)([\t\r\n]|$)/g, (whole, before: string, end: string) =>
    end === '\t' ? before + repeatText(' ', width - (characterCount(before) % width)) : whole,
  );
}

const codeOf = (character: Value): Value => (typeof character === 'string' ? BigInt(character.codePointAt(0) ?? 0) : character);

function translationTable(from: Value = null, to?: Value, dropped: Value = ''): Dict {
  if (from instanceof Map && to === undefined) return new Map(Array.from(from, ([key, value]) => [codeOf(key), value]));
  const [sources, targets] = [Array.from(asText(from), codeOf), Array.from(asText(to), codeOf)];
  if (sources.length !== targets.length) throw new TsibleError('the first two maketrans arguments must have equal length');
  const table: Dict = new Map(sources.map((code, index) => [code, targets[index]!]));
  for (const character of asText(dropped)) table.set(codeOf(character), null);
  return table;
}

function translate(text: string, table: Value = null): string {
  if (!(table instanceof Map)) return wrongType(`translate() takes a dict, not ${typeName(table)}`, table);
  return text.replace(/[^]/gu, (character) => {
    const target = table.get(codeOf(character));
    return target === undefined
      ? character
      : typeof target === 'bigint'
        ? String.fromCodePoint(Number(target))
        : (optionalText(target) ?? '');
  });
}

const STRING_METHODS: Record<string, TextMethod> = {
  capitalize: [[], capitalize],
  casefold: [[], (text) => text.toUpperCase().toLowerCase()],
  center: justifier(center),
  count: [
    WINDOW,
    (text, sub, start, end) => {
      const [part] = windowOf(text, start, end) ?? [];
      return part === undefined ? 0n : BigInt(sub === '' ? characterCount(part) + 1 : part.split(asText(sub)).length - 1);
    },
  ],
  encode: [['encoding?', 'errors?'], encode],
  endswith: affixTest('endsWith'),
  expandtabs: [['tabsize?'], expandTabs],
  find: finder('indexOf', false),
  index: finder('indexOf', true),
  isalnum: matches('^[\\p{L}\\p{N}]+$'),
  isalpha: matches('^\\p{L}+$'),
  isascii: matches('^\\p{ASCII}*$'),
  isdecimal: matches('^\\p{Nd}+$'),
  isdigit: matches('^[\\p{Nd}²³¹⁰⁴-⁹₀-₉①-⑨]+$'),
  isidentifier: matches('^[\\p{XIDS}_]\\p{XIDC}*$'),
  islower: matches('^(?=[^]*\\p{Lowercase})[^\\p{Uppercase}\\p{Lt}]*$'),
  isnumeric: matches('^\\p{N}+$'),
  isprintable: matches('^(?: |[^\\p{C}\\p{Z}])*$'),
  isspace: [[], (text) => text !== '' && strip(text) === ''],
  istitle: [[], (text) => /\p{Cased}/u.test(text) && titled(text) === text],
  isupper: matches('^(?=[^]*\\p{Uppercase})[^\\p{Lowercase}\\p{Lt}]*$'),
  join: [['iterable'], join],
  ljust: justifier((text, width, fill) => text + repeatText(fill, width - characterCount(text))),
  lower: [[], (text) => text.toLowerCase()],
  lstrip: stripper('left'),
  maketrans: [['x', 'y?', 'z?'], (_, from, to, dropped) => translationTable(from, to, dropped)],
  partition: partitioner(false),
  removeprefix: [['prefix'], (text, prefix) => (text.startsWith(asText(prefix)) ? text.slice(asText(prefix).length) : text)],
  removesuffix: [['suffix'], (text, suffix) => (text.endsWith(asText(suffix)) ? text.slice(0, text.length - asText(suffix).length) : text)],
  replace: [['old', 'new', 'count?'], (text, old, fresh, count = -1n) => replaceText(text, asText(old), asText(fresh), toIndex(count))],
  rfind: finder('lastIndexOf', false),
  rindex: finder('lastIndexOf', true),
  rjust: justifier((text, width, fill) => repeatText(fill, width - characterCount(text)) + text),
  rpartition: partitioner(true),
  rsplit: [
    ['sep?', 'maxsplit?'],
    (text, given, limit = -1n) => {
      const separator = optionalText(given);
      return splitText(reverseText(text), separator && reverseText(separator), toIndex(limit))
        .map(reverseText)
        .reverse();
    },
  ],
  rstrip: stripper('right'),
  split: [['sep?', 'maxsplit?'], (text, separator, limit = -1n) => splitText(text, optionalText(separator), toIndex(limit))],
  splitlines: [['keepends?'], (text, keepEnds = false) => splitLines(text, truthy(keepEnds))],
  startswith: affixTest('startsWith'),
  strip: stripper('both'),
  swapcase: [
    [],
    (text) => text.replace(/[^]/gu, (letter) => (letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase())),
  ],
  title: [[], titled],
  translate: [['table'], translate],
  upper: [[], (text) => text.toUpperCase()],
  zfill: [['width'], (text, width) => text.replace(/^[+-]?/, (sign) => sign + repeatText('0', toIndex(width!) - characterCount(text)))],
};

export const stringMethod = methodTable(STRING_METHODS, {}, /^(?:r?split|splitlines|encode|expandtabs|replace)$/);
