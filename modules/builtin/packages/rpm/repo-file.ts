import { fail } from 'tsible/sdk';

/** A `.repo` file: sections of settings. A value's further lines are joined by newlines. */
export type RepoFile = Map<string, Map<string, string>>;

export function parseRepoFile(text: string, path: string): RepoFile {
  const file: RepoFile = new Map();
  let section: Map<string, string> | undefined;
  let last: { key: string; indent: number } | undefined;
  for (const [index, raw] of text
    .replace(/^\uFEFF/, '')
    .split('\n')
    .entries()) {
    const [line, indent] = [raw.trim(), raw.search(/\S/)];
    if (!line || /^[#;]/.test(line)) continue;
    const [title, setting] = [/^\[(.+)\]/.exec(line)?.[1], /^([^=:]+)[=:](.*)$/.exec(line)];
    if (section && last && indent > last.indent) {
      section.set(last.key, `${section.get(last.key)}\n${line}`);
    } else if (title !== undefined) {
      file.set(title, (section = file.get(title) ?? new Map<string, string>()));
      last = undefined;
    } else if (section && setting) {
      last = { key: (setting[1] ?? '').trim().toLowerCase(), indent };
      section.set(last.key, (setting[2] ?? '').trim());
    } else {
      fail(`${path}:${index + 1}: this line is neither a section nor a setting inside one.`);
    }
  }
  return file;
}

function sorted<T>(map: ReadonlyMap<string, T>): [string, T][] {
  return [...map].sort(([left], [right]) => (left < right ? -1 : 1));
}

function format(sections: Iterable<[string, Iterable<[string, string]>]>, lineBreak: string): string {
  const formatSetting = ([key, value]: [string, string]) => `${key} = ${value.replaceAll('\n', lineBreak)}\n`;
  return Array.from(sections, ([title, settings]) => `[${title}]\n${Array.from(settings, formatSetting).join('')}\n`).join('');
}

export function formatRepoFile(file: RepoFile): string {
  return format(file, '\n\t');
}

/** A form in which order, spacing and comments make no difference. */
export function canonicalForm(file: RepoFile): string {
  return format(
    sorted(file).map(([title, settings]) => [title, sorted(settings)]),
    '\n',
  );
}
