import { defineFilter, expectText, parseInteger, splitText, str, strip, toIndex, truthy, type Value, within } from 'tsible/sdk';

export const quote = defineFilter({
  name: 'quote',
  summary: 'The input as one word for a POSIX shell.',
  exact: true,
  apply(input) {
    const text = str(input ?? '');
    return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
  },
});

export const split = defineFilter({
  name: 'split',
  summary: 'The pieces of a text.',
  exact: true,
  strict: true,
  options: {
    sep: { type: 'string', description: 'Where to split; at runs of white space by default.' },
    maxsplit: { type: 'integer', default: -1, description: 'The most splits to make.' },
  },
  apply: (input, { sep, maxsplit }) => splitText(expectText(input, 'split'), sep, maxsplit),
});

const STYLES = {
  plain: ['', '# ', ''],
  erlang: ['', '% ', ''],
  c: ['', '// ', ''],
  cblock: ['/*', ' * ', ' */'],
  xml: ['<!--', ' - ', '-->'],
} as const;

export const comment = defineFilter({
  name: 'comment',
  summary: 'Text as a comment block.',
  description: 'Takes `decoration`, `beginning`, `end`, `prefix`, `prefix_count`, `postfix`, `postfix_count` and `newline`.',
  exact: true,
  strict: true,
  openEnded: true,
  options: {
    style: { type: 'string', enum: ['plain', 'erlang', 'c', 'cblock', 'xml'], default: 'plain', description: 'The comment syntax.' },
  },
  apply(input, { style, keywords }) {
    const given = (name: string, usual: Value) => (keywords.has(name) ? keywords.get(name)! : usual);
    const part = (name: string, usual: string) => expectText(given(name, usual), `The ${name} of comment`);
    const optional = (name: string, usual: string) => (truthy(given(name, usual)) ? [str(given(name, usual))] : []);
    const [opening, mark, closing] = STYLES[style];
    const [decoration, newline] = [part('decoration', mark), part('newline', '\n')];
    const bare = strip(decoration, undefined, 'right');
    const border = (line: string, times: Value) => Array<string>(within('items in a list', Math.max(0, toIndex(times)))).fill(line);
    const count = given('prefix_count', 1n);
    const prefixes = typeof count === 'number' && Number.isFinite(count) ? BigInt(Math.trunc(count)) : (parseInteger(str(count)) ?? count);
    const body = expectText(input, 'comment')
      .split(newline)
      .map((line) => decoration + line)
      .join(newline);
    return [
      ...optional('beginning', opening),
      ...optional('prefix', bare).flatMap((line) => border(line === newline ? '' : line, prefixes)),
      body.split(decoration + newline).join(bare + newline),
      ...border(part('postfix', bare), given('postfix_count', 1n)),
      ...optional('end', closing),
    ].join(newline);
  },
});
