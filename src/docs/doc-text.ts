import { flatOptions, optionSentences, type PluginDoc, typeLabel } from './plugin-doc.ts';

/** Fills lines up to `width`, each starting with `indent`. A longer word has a line to itself. */
function fill(text: string, indent: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(indent + word);
  }
  return lines;
}

export function listText(docs: readonly PluginDoc[], second: (one: PluginDoc) => string): string {
  const width = Math.max(0, ...docs.map(({ doc }) => doc.plugin_name.length));
  return docs.map((one) => `${one.doc.plugin_name.padEnd(width)}  ${second(one)}`.trimEnd()).join('\n');
}

export function pageText({ doc, examples, return: returns }: PluginDoc, type: string, width: number): string {
  const entry = (head: string, sentences: readonly string[]): string[] => [`  ${head}`, ...fill(sentences.join(' '), '      ', width)];
  const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? [[title, ...lines].join('\n')] : []);
  const paragraphs = [doc.short_description, ...doc.description, ...(doc.aliases ? [`Also named ${doc.aliases.join(', ')}.`] : [])];
  return [
    `> ${type.toUpperCase()} ${doc.plugin_name}${doc.filename ? ` (${doc.filename})` : ''}`,
    ...paragraphs.map((text) => fill(text, '  ', width).join('\n')),
    ...section('OPTIONS', flatOptions(doc.options).flatMap(([name, option]) =>
      entry(`${name} (${typeLabel(option)}${option.required ? ', required' : ''})`, optionSentences(option)))),
    ...section('NOTES', doc.notes.flatMap((note) => fill(note, '  ', width))),
    ...section('RETURN VALUES', Object.entries(returns).flatMap(([key, { description }]) => entry(key, description))),
    ...section('EXAMPLES', examples ? examples.split('\n').map((line) => `  ${line}`.trimEnd()) : []),
  ].join('\n\n');
}

/** A task to fill in. The options that it can do without are commented out. */
export function snippetText({ doc }: PluginDoc): string {
  const options = Object.entries(doc.options).map(([name, option]) =>
    [`    ${option.required ? '' : '# '}${name}:`, optionSentences(option).join(' ').replace(/\s+/g, ' ')] as const);
  const width = Math.max(0, ...options.map(([key]) => key.length));
  const lines = options.map(([key, text]) => (text ? `${key.padEnd(width)}  # ${text}` : key));
  return [`- name: ${JSON.stringify(doc.short_description.replace(/\.$/, ''))}`, `  ${doc.plugin_name}:`, ...lines].join('\n');
}
