import {
  capitalize,
  center,
  characterCount,
  compileRegex,
  defineFilter,
  expectNumber,
  type Filter,
  lengthOf,
  percentFormat,
  repeatText,
  replaceText,
  slice,
  SPACES,
  splitLines,
  str,
  strip,
  toIndex,
  TsibleError,
  tuple,
  typeName,
  type Value,
  wrongType,
} from 'tsible/sdk';

const TITLE_WORD = new RegExp(`([^-${SPACES}({[<])([^-${SPACES}({[<]*)`, 'gu');

function onText(name: string, summary: string, convert: (text: string) => Value): Filter {
  return defineFilter({ name, summary, exact: true, apply: (input) => convert(str(input)) });
}

export const basics = [
  onText('string', 'Convert to text.', (text) => text),
  onText('safe', 'Mark text as not needing HTML escapes.', (text) => text),
  onText('lower', 'Convert to lower case.', (text) => text.toLowerCase()),
  onText('upper', 'Convert to upper case.', (text) => text.toUpperCase()),
  onText('capitalize', 'Put the first character in upper case and the rest in lower.', capitalize),
  onText('title', 'Start every word with a capital.', (text) =>
    text.replace(TITLE_WORD, (_, first: string, rest: string) => first.toUpperCase() + rest.toLowerCase()),
  ),
  onText('wordcount', 'Count the words.', (text) => BigInt(compileRegex('\\w+').finditer(text).length)),
];

export const trim = defineFilter({
  name: 'trim',
  summary: 'Strip white space from both ends.',
  exact: true,
  strict: true,
  options: { chars: { type: 'string', description: 'Other characters to strip instead.' } },
  apply: (input, { chars }) => strip(str(input), chars),
});

export const replace = defineFilter({
  name: 'replace',
  summary: 'Replace one text with another.',
  exact: true,
  strict: true,
  options: {
    old: { description: 'What to look for.' },
    new: { description: 'What to put in its place.' },
    count: { type: 'integer', description: 'The most replacements to make.' },
  },
  required: ['old', 'new'],
  apply: (input, args) => replaceText(str(input), str(args.old), str(args.new), args.count ?? -1),
});

export const format = defineFilter({
  name: 'format',
  summary: 'Fill in the `%` fields of the input.',
  exact: true,
  variadic: true,
  openEnded: true,
  apply(input, { rest, keywords }) {
    if (rest.length > 0 && keywords.size > 0) throw new TsibleError("can't handle positional and keyword arguments at the same time");
    return percentFormat(str(input), keywords.size > 0 ? keywords : tuple(rest));
  },
});

export const centered = defineFilter({
  name: 'center',
  summary: 'Pad text with spaces on both sides.',
  exact: true,
  strict: true,
  options: { width: { type: 'integer', default: 80, description: 'The length of the result.' } },
  apply: (input, { width }) => center(str(input), width),
});

export const indent = defineFilter({
  name: 'indent',
  summary: 'Indent every line but the first.',
  exact: true,
  options: {
    width: { default: 4, description: 'How many spaces, or the text to indent with.' },
    first: { type: 'boolean', default: false, aliases: ['indentfirst'], description: 'Indent the first line too.' },
    blank: { type: 'boolean', default: false, description: 'Indent empty lines too.' },
  },
  apply(input, { width, first, blank }) {
    if (typeof input !== 'string') return wrongType(`indent() needs text, not '${typeName(input)}'`);
    const margin = typeof width === 'string' ? width : repeatText(' ', toIndex(width));
    return splitLines(`${input}\n`)
      .map((line, index) => ((index === 0 ? first : blank || line !== '') ? margin + line : line))
      .join('\n');
  },
});

export const truncate = defineFilter({
  name: 'truncate',
  summary: 'Shorten text, and mark the cut.',
  exact: true,
  strict: true,
  options: {
    length: { default: 255, description: 'The length of shortened text.' },
    killwords: { type: 'boolean', default: false, description: 'Cut inside a word.' },
    end: { type: 'string', default: '...', description: 'The mark.' },
    leeway: { type: 'number', description: 'How much longer the text may be before it is cut; 5 by default.' },
  },
  apply(input, { killwords, end, leeway = 5, ...args }) {
    const length = expectNumber(args.length, 'The length of truncate');
    const room = length - characterCount(end);
    if (room < 0 || leeway < 0) throw new TsibleError(`expected length >= ${characterCount(end)} and leeway >= 0`);
    if (lengthOf(input) <= length + leeway) return input;
    const kept = slice(input, null, typeof args.length === 'number' ? room : BigInt(room));
    if (typeof kept !== 'string') return wrongType(`truncate() needs text, not '${typeName(input)}'`);
    return (killwords || !kept.includes(' ') ? kept : kept.slice(0, kept.lastIndexOf(' '))) + end;
  },
});
