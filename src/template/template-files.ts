import { readFileSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { TsibleError } from '../errors/errors.ts';
import { iterate } from '../values/convert.ts';
import { DateTime } from '../values/dates.ts';
import { resealed, unmarked, withMark } from '../values/marks.ts';
import { str } from '../values/text.ts';
import { authored, Undefined, type Value } from '../values/value.ts';
import type { RenderOptions, Scope, Surroundings, Syntax } from './contracts.ts';
import type { CompiledTemplate } from './syntax/compiler.ts';
import type { Templar } from './templar.ts';

/** Where Ansible looks for what a template includes, unless the caller says otherwise. */
export function defaultSearchPath({ searchPath, baseDirectory }: Surroundings, path: string): string[] {
  return [...searchPath, baseDirectory, dirname(path)].flatMap((folder) => [join(folder, 'templates'), folder]);
}

export function compileFile(
  { environment, surroundings }: Templar,
  file: string,
  syntax: Syntax | undefined,
  kind: 'file' | 'part' = 'file',
): CompiledTemplate {
  const bytes = surroundings.readFile(file);
  const text = bytes.toString('utf8');
  if (text.includes('\ufffd') && !bytes.equals(Buffer.from(text))) {
    const line = text.slice(0, text.indexOf('\ufffd')).split('\n').length;
    throw new TsibleError('The template is not valid UTF-8.', { origin: { file, line }, help: 'Save it as UTF-8.' });
  }
  // A byte order mark is output like any other character, but must not hide a header.
  return environment.compile({ text: text.replace(/^\ufeff(?=#jinja2:)/, ''), kind, file, syntax });
}

/** The first of the names that is in the search path. As in Jinja, a name cannot climb out of it. */
export function findTemplate(
  templar: Templar,
  given: Value,
  options: RenderOptions | undefined,
  optional: boolean,
): CompiledTemplate | undefined {
  const folders = options?.searchPath ?? [templar.surroundings.baseDirectory];
  const names = unmarked(given);
  const wanted = (typeof names === 'string' ? [names] : iterate(names ?? [])).filter((name) => !(name instanceof Undefined)).map(str);
  const candidates = wanted
    .filter((name) => !name.split('/').includes('..'))
    .flatMap((name) => folders.map((folder) => join(folder, name)));
  const file = candidates.find(isFile);
  if (file !== undefined) return compileFile(templar, file, options?.syntax, 'part');
  if (optional) return undefined;
  const help = `Looked in ${[...new Set(folders)].join(', ')}.`;
  throw new TsibleError(`The template '${wanted.join("' or '")}' was not found.`, { help });
}

function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}

function ownerOf(path: string): Value {
  const { uid } = statSync(path);
  return new RegExp(`^([^:\\n]+):[^:]*:${uid}:`, 'm').exec(readFileSync('/etc/passwd', 'utf8'))?.[1] ?? BigInt(uid);
}

const modified = (path: string): DateTime => DateTime.fromEpoch(statSync(path).mtimeMs / 1000);

function managedText(path: string, surroundings: Surroundings): Value {
  const fields = new Map([
    ['{host}', '{{ template_host }}'],
    ['{uid}', '{{ template_uid }}'],
    ['{file}', '{{ template_path }}'],
    ['{{', '{'],
    ['}}', '}'],
  ]);
  const setting = str(surroundings.setting('DEFAULT_MANAGED_STR') ?? 'Ansible managed');
  const text = setting.replace(/\{\{|\}\}|\{\w+\}/g, (field) => fields.get(field) ?? field);
  return authored(text.includes('%') ? modified(path).strftime(text) : text);
}

const FILE_VARIABLES = new Map<string, (path: string) => Value>([
  ['template_host', () => hostname()],
  ['template_path', (path) => path],
  ['template_fullpath', (path) => path],
  ['template_destpath', () => null],
  ['template_uid', ownerOf],
  ['template_mtime', modified],
  ['template_run_date', () => DateTime.now()],
]);

/** The scope that a template file sees. Its own variables are worked out only if it reads them. */
export function fileScope(scope: Scope, surroundings: Surroundings, path: string, { variables }: RenderOptions): Scope {
  return {
    get(name) {
      if (variables?.has(name)) return resealed(withMark(variables, name, variables.get(name) ?? null));
      const own = FILE_VARIABLES.get(name);
      const value = own ? own(path) : scope.get(name);
      return value === undefined && name === 'ansible_managed' ? managedText(path, surroundings) : value;
    },
    names: () => new Set([...scope.names(), ...FILE_VARIABLES.keys(), 'ansible_managed', ...Array.from(variables?.keys() ?? [], str)]),
  };
}
