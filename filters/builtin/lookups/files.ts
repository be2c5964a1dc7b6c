import { defineLookup, expectText, isDict, str, strip, type Surroundings, type Syntax, TsibleError } from 'tsible/sdk';
import { fromBytes } from '../charsets.ts';
import { basename, dirname, globFiles, joinPaths } from '../controller-paths.ts';

export function requireFile(surroundings: Surroundings, subfolder: string, name: string): string {
  const path = name === '' ? undefined : surroundings.findFile(subfolder, name);
  if (path !== undefined) return path;
  const help = `Searched in: ${surroundings.candidates(subfolder, name).join(', ')}`;
  throw new TsibleError(`Unable to access the file '${name}': File not found.`, { help });
}

export function readText(surroundings: Surroundings, name: string, encoding?: string): string {
  return fromBytes(surroundings.readFile(requireFile(surroundings, 'files', name)), encoding);
}

export const file = defineLookup({
  name: 'file',
  summary: 'The text of files on the controller.',
  exact: true,
  openEnded: true,
  options: {
    lstrip: { type: 'boolean', default: false, description: 'Remove white space from the start.' },
    rstrip: { type: 'boolean', default: true, description: 'Remove white space from the end.' },
  },
  run: (terms, { lstrip, rstrip }, { surroundings }) =>
    terms.map((term) => {
      const text = readText(surroundings, expectText(term, "The 'file' lookup"));
      return lstrip || rstrip ? strip(text, undefined, lstrip ? (rstrip ? 'both' : 'left') : 'right') : text;
    }),
});

export const unvault = defineLookup({
  name: 'unvault',
  summary: 'The whole text of files on the controller, decrypted if they are vaults.',
  exact: true,
  openEnded: true,
  run: (terms, _args, { surroundings }) => terms.map((term) => readText(surroundings, expectText(term, "The 'unvault' lookup"))),
});

function globFolders(surroundings: Surroundings, pattern: string): string[] {
  if (!pattern.includes('/')) return surroundings.searchPath.flatMap((folder) => [joinPaths([folder, 'files']), folder]);
  const found = surroundings.findFile('files', dirname(pattern));
  if (found === undefined) surroundings.warn(`Unable to find '${dirname(pattern)}' in expected paths.`);
  return found === undefined ? [] : [found];
}

export const fileglob = defineLookup({
  name: 'fileglob',
  summary: 'The files in one folder of the controller whose names match a pattern.',
  exact: true,
  openEnded: true,
  run: (terms, _args, { surroundings }) =>
    terms.flatMap((term) => {
      const pattern = expectText(term, "The 'fileglob' lookup");
      const matches = globFolders(surroundings, pattern).map((folder) => globFiles(joinPaths([folder, basename(pattern)])));
      return matches.find((paths) => paths.length > 0) ?? [];
    }),
});

const mark = (description: string) => ({ type: 'string', description }) as const;

export const template = defineLookup({
  name: 'template',
  summary: 'Template files on the controller, rendered.',
  exact: true,
  openEnded: true,
  options: {
    template_vars: { description: 'Extra variables for the template.' },
    variable_start_string: mark('What opens an expression.'),
    variable_end_string: mark('What closes an expression.'),
    comment_start_string: mark('What opens a comment.'),
    comment_end_string: mark('What closes a comment.'),
    trim_blocks: { type: 'boolean', description: 'Drop the newline after a block tag, which is the default.' },
    convert_data: {
      type: 'boolean',
      default: true,
      description: 'In the classic dialect, turn text that spells a list or dictionary into one.',
    },
    jinja2_native: { type: 'boolean', description: 'Has no effect.' },
  },
  run(
    terms,
    { template_vars: variables, convert_data: convertData, jinja2_native: _native, rest: _rest, keywords: _keywords, ...marks },
    context,
  ) {
    if (variables !== undefined && variables !== null && !isDict(variables)) throw new TsibleError('template_vars must be a dictionary.');
    const { surroundings } = context;
    const syntax: Syntax = Object.fromEntries(Object.entries(marks).filter(([, value]) => value !== undefined));
    const folders = surroundings.searchPath.flatMap((folder) => [joinPaths([folder, 'templates']), folder]);
    return terms.map((term) => {
      const path = requireFile(surroundings, 'templates', str(term));
      return context.renderFile(path, { syntax, convertData, variables: variables ?? undefined, searchPath: [dirname(path), ...folders] });
    });
  },
});
