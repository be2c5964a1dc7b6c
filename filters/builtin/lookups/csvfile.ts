import { defineLookup, escapeRegex, expectText, parseKeyValues, TsibleError } from 'tsible/sdk';
import { readText } from './files.ts';
import { withInlineOptions } from './inline-options.ts';

const OPTIONS = {
  file: { type: 'string', default: 'ansible.csv', description: 'The file to read.' },
  col: { type: 'integer', default: 1, description: 'The column to give, from 0.' },
  keycol: { type: 'integer', default: 0, description: 'The column to search.' },
  delimiter: { type: 'string', default: 'TAB', description: 'The character between fields, or TAB.' },
  default: { description: 'The value if no row has the key.' },
  encoding: { type: 'string', default: 'utf-8', description: "The file's encoding." },
} as const;

export function parseCsv(text: string, delimiter: string): string[][] {
  if (delimiter.length !== 1) throw new TsibleError('The delimiter must be one character, or TAB.');
  const mark = escapeRegex(delimiter);
  const rows: string[][] = [[]];
  const field = new RegExp(`(?:"([^"]*(?:""[^"]*)*)"?)?([^${mark}\\n]*)(${mark}|\\n|$)`, 'gy');
  for (const [, quoted = '', bare, end] of text
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .matchAll(field)) {
    rows.at(-1)!.push(quoted.replaceAll('""', '"') + bare!);
    if (end === '') break;
    if (end === '\n') rows.push([]);
  }
  return rows.filter((row) => row.length > 1 || row[0]);
}

export const csvfile = defineLookup({
  name: 'csvfile',
  summary: 'A field from the row of a CSV or TSV file that has a key.',
  exact: true,
  openEnded: true,
  options: OPTIONS,
  run(terms, given, { surroundings }) {
    const tables = new Map<string, string[][]>();
    return (terms.length > 0 ? terms : ['']).flatMap((term) => {
      const words = parseKeyValues(expectText(term, "The 'csvfile' lookup"));
      const key = words.get('_raw_params');
      if (!words.delete('_raw_params')) throw new TsibleError('Search key is required but was not found');
      const args = withInlineOptions(given, OPTIONS, words);
      const table = JSON.stringify([args.file, args.encoding, args.delimiter]);
      const rows =
        tables.get(table) ?? parseCsv(readText(surroundings, args.file, args.encoding), args.delimiter === 'TAB' ? '\t' : args.delimiter);
      tables.set(table, rows);
      const row = rows.find((fields) => fields.at(args.keycol) === key);
      if (!row) return args.default ?? [];
      const value = row.at(args.col);
      if (value === undefined) throw new TsibleError(`The row '${key}' of '${args.file}' has no column ${args.col}.`);
      return [value];
    });
  },
});
