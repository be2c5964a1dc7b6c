import { type Origin, OptionsError } from '../errors/errors.ts';

export interface ConfigEntry {
  text: string;
  readonly origin: Origin;
}

export type ConfigSections = Map<string, Map<string, ConfigEntry>>;

/** Reads ansible.cfg by the rules of Python's configparser: `;` may end a line, `#` only start one, indented lines continue a value. */
export function parseConfigFile(content: string, file: string): ConfigSections {
  const sections: ConfigSections = new Map();
  let section: Map<string, ConfigEntry> | undefined;
  let open: { entry: ConfigEntry; indent: number } | undefined;

  for (const [index, raw] of content.split(/\r\n?|\n/).entries()) {
    const origin = { file, line: index + 1 };
    const fault = (cause: string) => new OptionsError(`Error reading config file (${file}): ${cause}`, { origin });
    const line = raw.replace(/(^|\s);.*/, '').trim();
    if (line === '' || line.startsWith('#')) continue;
    const indent = raw.search(/\S/);
    if (open && indent > open.indent) {
      open.entry.text = `${open.entry.text}\n${line}`.trimStart();
      continue;
    }

    const header = /^\[(.+)\]/.exec(line)?.[1];
    if (header !== undefined) {
      if (sections.has(header) && header !== 'DEFAULT') throw fault(`the section [${header}] appears twice.`);
      section = sections.get(header) ?? new Map();
      sections.set(header, section);
      open = undefined;
      continue;
    }

    const split = line.search(/[=:]/);
    if (!section) throw fault('a setting comes before the first [section].');
    if (split < 1) throw fault('expected "key = value".');
    const key = line.slice(0, split).trim().toLowerCase();
    if (section.has(key)) throw fault(`'${key}' appears twice in its section.`);
    open = { entry: { text: line.slice(split + 1).trim(), origin }, indent };
    section.set(key, open.entry);
  }
  return sections;
}
