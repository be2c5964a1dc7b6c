import { defineFilter, expectText, parseInteger, splitText, str, strip, toIndex, type Value, within } from 'tsible/sdk';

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
  openEnded: true,
  options: {
    style: { type: 'string', enum: ['plain', 'erlang', 'c', 'cblock', 'xml'], default: 'plain', description: 'The comment syntax.' },
  },
  apply(input, { style, keywords }) {
    const part = (name: string, usual: Value) => str(keywords.get(name) ?? usual);
    const [opening, mark, closing] = STYLES[style];
    const [decoration, newline] = [part('decoration', mark), part('newline', '\n')];
    const bare = strip(decoration, undefined, 'right');
    const border = (name: string, line: string) => {
      const count = part(`${name}_count`, 1n);
      return Array<string>(within('items in a list', Math.max(0, toIndex(parseInteger(count) ?? count)))).fill(line);
    };
    const prefix = part('prefix', bare);
    const body = expectText(input, 'comment')
      .split(newline)
      .map((line) => decoration + line)
      .join(newline);
    return [
      ...[part('beginning', opening)].filter(Boolean),
      ...(prefix ? border('prefix', prefix === newline ? '' : prefix) : []),
      body.split(decoration + newline).join(bare + newline),
      ...border('postfix', part('postfix', bare)),
      ...[part('end', closing)].filter(Boolean),
    ].join(newline);
  },
});
