// The pages of docs/reference, from what tsible-doc says.
import { flatOptions, optionSentences, type PluginDoc, typeLabel } from '../src/docs/plugin-doc.ts';

export type Ask = (command: string, ...args: string[]) => Promise<string>;

const KINDS = { module: 'modules', filter: 'filters', test: 'tests', lookup: 'lookups' };
const MARK = '<!-- Written by `npm run docs` from the schemas. Edit those. -->';

/** Outside code spans, `<` would start a tag and `*` an emphasis. */
const prose = (text: string): string => text.replace(/`[^`]*`|[<*]/g, (part) => (part.length > 1 ? part : `\\${part}`));

function table(head: string[], rows: string[][]): string[] {
  const line = (cells: string[]) => `| ${cells.map((cell) => prose(cell).replace(/\s+/g, ' ').replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length > 0 ? [[head, head.map(() => '---'), ...rows].map(line).join('\n')] : [];
}

function section({ doc, examples, return: returns }: PluginDoc, type: string): string[] {
  const aliases = doc.aliases?.length ? ` Also named ${doc.aliases.map((name) => `\`${name}\``).join(', ')}.` : '';
  return [
    `## ${doc.name}`,
    ...[doc.short_description + aliases, ...doc.description].map(prose),
    ...table(
      ['Option', 'Type', 'Meaning'],
      flatOptions(doc.options).map(([name, option]) => [
        `\`${name}\``,
        typeLabel(option) + (option.required ? ', required' : ''),
        optionSentences(option).join(' '),
      ]),
    ),
    ...(doc.notes.length > 0 ? [doc.notes.map((note) => `- ${note}`).join('\n')] : []),
    ...table(
      ['Result', 'Meaning'],
      Object.entries(returns).map(([key, { description }]) => [`\`${key}\``, description.join(' ')]),
    ),
    ...(examples ? [`\`\`\`${type === 'module' ? 'yaml' : 'jinja'}\n${examples}\n\`\`\``] : []),
  ];
}

const page = (blocks: string[]): string => `${[MARK, ...blocks].join('\n\n')}\n`;

export async function referencePages(ask: Ask): Promise<Map<string, string>> {
  const pages = new Map<string, string>();
  const index = ['# Reference', 'The bundled plugins. `tsible-doc NAME` shows the same in a terminal, and your own plugins too.'];
  for (const [type, plural] of Object.entries(KINDS)) {
    const names = Object.keys(JSON.parse(await ask('tsible-doc', '--json', '-t', type, '--list')) as object);
    const docs = Object.values(JSON.parse(await ask('tsible-doc', '--json', '-t', type, ...names)) as Record<string, PluginDoc>);
    index.push(`## ${plural[0]!.toUpperCase()}${plural.slice(1)}`);
    for (const collection of new Set(docs.map(({ doc }) => doc.collection))) {
      const members = docs.filter(({ doc }) => doc.collection === collection);
      const file = `${plural}-${collection.replaceAll('.', '-')}.md`;
      pages.set(file, page([`# The ${plural} of ${collection}`, ...members.flatMap((one) => section(one, type))]));
      index.push(`**${collection}:** ${members.map(({ doc }) => `[${doc.name}](${file}#${doc.name.toLowerCase()})`).join(', ')}`);
    }
  }
  return pages.set('README.md', page(index));
}
