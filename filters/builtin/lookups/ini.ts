import { compileRegex, defineLookup, expectText, str, TsibleError } from 'tsible/sdk';
import { readText } from './files.ts';
import { withInlineOptions } from './inline-options.ts';

const OPTIONS = {
  file: { type: 'string', default: 'ansible.ini', description: 'The file to read.' },
  section: { type: 'string', default: 'global', description: 'The section to look in.' },
  type: { type: 'string', enum: ['ini', 'properties'], default: 'ini', description: 'A properties file has no sections.' },
  re: { type: 'boolean', default: false, description: 'Take the key as a regular expression.' },
  default: { default: '', description: 'The value if the key is not there.' },
  encoding: { type: 'string', default: 'utf-8', description: "The file's encoding." },
  case_sensitive: { type: 'boolean', default: false, description: 'Tell keys apart by case.' },
  allow_no_value: { type: 'boolean', default: false, aliases: ['allow_none'], description: 'Accept keys without a value.' },
  interpolation: { type: 'boolean', default: true, description: 'Fill in %(key)s.' },
} as const;

type Section = Map<string, string | null>;

interface Reading {
  readonly file: string;
  readonly type: string;
  readonly allow_no_value: boolean;
  readonly fold: (key: string) => string;
}

/** The dialect of Python's configparser: `=` or `:`, whole-line comments, and indented lines that continue a value. */
function parseSections(text: string, { file, type, allow_no_value, fold }: Reading): Map<string, Section> {
  const sections = new Map<string, Section>(type === 'properties' ? [['', new Map()]] : []);
  let section = sections.get('');
  let open: { key: string; indent: number } | undefined;
  text
    .replace(/^\uFEFF/, '')
    .split(/\r?\n/)
    .forEach((raw, index) => {
      const fail = (problem: string) => new TsibleError(`${problem} in '${file}', line ${index + 1}.`);
      const [line, indent] = [raw.trim(), raw.search(/\S/)];
      if (/^[#;]/.test(line)) return;
      if (open && (line === '' || indent > open.indent)) return void section!.set(open.key, `${section!.get(open.key)}\n${line}`);
      if (line === '') return;
      open = undefined;
      const name = /^\[(.+)\]/.exec(line)?.[1];
      if (name !== undefined) {
        if (sections.has(name) && name !== 'DEFAULT') throw fail(`Duplicate section '${name}'`);
        return void sections.set(name, (section = sections.get(name) ?? new Map()));
      }
      const cut = line.search(/[=:]/);
      const key = fold(cut < 0 ? line : line.slice(0, cut).trimEnd());
      if (!section) throw fail('A key comes before any section');
      if (cut === 0 || (cut < 0 && !allow_no_value)) throw fail('Expected a key and a value');
      if (section.has(key)) throw fail(`Duplicate option '${key}'`);
      section.set(key, cut < 0 ? null : line.slice(cut + 1).trimStart());
      if (cut > 0) open = { key, indent };
    });
  return sections;
}

function interpolate(value: string, section: Section, fold: Reading['fold'], depth = 0): string {
  return value.trimEnd().replace(/%(?:%|\(([^)]+)\)s)?/g, (whole, key?: string) => {
    if (whole === '%%') return '%';
    const other = key === undefined ? undefined : section.get(fold(key));
    if (typeof other !== 'string' || depth >= 10) {
      throw new TsibleError(`Could not fill in '${whole}'.`, { help: 'Write %% for a percent sign.' });
    }
    return interpolate(other, section, fold, depth + 1);
  });
}

export const ini = defineLookup({
  name: 'ini',
  summary: 'Values from an INI or Java properties file.',
  examples: "{{ lookup('ini', 'user', section='production', file='users.ini') }}",
  exact: true,
  openEnded: true,
  options: OPTIONS,
  run: (terms, given, { surroundings }) =>
    terms.flatMap((term) => {
      const phrases = expectText(term, "The 'ini' lookup")
        .trim()
        .split(/\s+(?=\w+=)/);
      const key = phrases.find((phrase) => !phrase.includes('='));
      if (key === undefined) {
        throw new TsibleError(`No key to look up was provided as first term within string inline options: ${str(term)}`);
      }
      const words = phrases.filter((phrase) => phrase !== key).map((phrase) => phrase.split(/=(.*)/s, 2) as [string, string]);
      const args = withInlineOptions(given, OPTIONS, words);
      const fold = (name: string) => (args.case_sensitive ? name : name.toLowerCase());
      const sections = parseSections(readText(surroundings, args.file, args.encoding), { ...args, fold });
      const own = sections.get(args.type === 'properties' ? '' : args.section);
      if (!own) throw new TsibleError(`No section '${args.section}' in '${args.file}'.`);
      const section = new Map([...(sections.get('DEFAULT') ?? []), ...own]);
      const read = (name: string) => {
        const value = section.get(name) ?? null;
        return value !== null && args.interpolation ? interpolate(value, section, fold) : (value?.trimEnd() ?? null);
      };
      if (args.re) return [...section.keys()].filter((name) => compileRegex(key).match(name)).map(read);
      return (section.has(fold(key)) ? read(fold(key)) : args.default) ?? [];
    }),
});
