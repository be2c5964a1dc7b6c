import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { type Arguments, compileRegex, defineModule, type Dict, fail, isDict, type TaskContext, unchanged } from 'tsible/sdk';

const options = {
  file: { type: 'string', description: 'The file, looked for in `vars` and beside it.' },
  dir: { type: 'string', description: 'A folder whose files are read in alphabetical order.' },
  name: { type: 'string', description: 'Put everything under this one variable.' },
  depth: { type: 'integer', default: 0, description: 'How many levels of `dir` to read; 0 is all.' },
  files_matching: { type: 'string', description: 'Read only files whose names match this regular expression.' },
  ignore_files: {
    type: 'array',
    items: { type: 'string' },
    default: [],
    description: 'Regular expressions for the ends of names to pass over.',
  },
  extensions: {
    type: 'array',
    items: { type: 'string' },
    default: ['json', 'yaml', 'yml'],
    description: 'The endings that files in `dir` may have.',
  },
  ignore_unknown_extensions: { type: 'boolean', default: false, description: 'Pass over other files rather than fail.' },
  hash_behaviour: { type: 'string', enum: ['replace', 'merge'], description: 'What a dict does to an existing one of the same name.' },
} as const;

type Args = Arguments<typeof options>;

function refuse(message: string): never {
  fail(message, { message, ansible_included_var_files: [], ansible_facts: {} });
}

function foldersBelow(folder: string, depth: number, above: readonly string[]): string[] {
  const real = realpathSync(folder);
  if (above.includes(real)) return [];
  const children =
    depth === 1
      ? []
      : readdirSync(folder)
          .map((name) => join(folder, name))
          .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  return [folder, ...children.flatMap((child) => foldersBelow(child, depth - 1, [...above, real]))];
}

function filesInFolder(given: string, args: Args, task: TaskContext): string[] {
  const base = task.rolePath
    ? join(task.rolePath, given.split('/')[0] === 'vars' ? '' : 'vars')
    : task.file?.startsWith('/')
      ? dirname(task.file)
      : task.baseDirectory;
  const root = resolve(base, given);
  if (!existsSync(root)) refuse(`${root} directory does not exist`);
  if (!statSync(root).isDirectory()) refuse(`${root} is not a directory`);
  const ignored = args.ignore_files.flatMap((patterns) => patterns.split(' ')).map((pattern) => compileRegex(`${pattern}$`));
  const isWanted = (name: string): boolean =>
    compileRegex(args.files_matching ?? '').search(name) !== undefined && !ignored.some((pattern) => pattern.search(name));
  const files = foldersBelow(root, args.depth, [])
    .toSorted()
    .flatMap((folder) =>
      readdirSync(folder)
        .toSorted()
        .map((name) => join(folder, name)),
    )
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile() && isWanted(basename(path)));
  const isKnown = (path: string): boolean => args.extensions.includes(extname(path).slice(1));
  const unknown = args.ignore_unknown_extensions ? undefined : files.find((path) => !isKnown(path));
  if (unknown) refuse(`'${unknown}' does not have a valid extension: ${args.extensions.join(', ')}`);
  return files.filter(isKnown);
}

function findFile(name: string, task: TaskContext): string {
  if (name === '') refuse('Could not find file on the Ansible Controller.');
  const searched = (): string => task.candidates('vars', name).join('\n\t');
  return (
    task.findFile('vars', name) ?? refuse(`Could not find or access '${name}'\nSearched in:\n\t${searched()} on the Ansible Controller.`)
  );
}

export default defineModule({
  name: 'include_vars',
  summary: 'Read variables from a file or a folder on the controller.',
  onController: true,
  freeForm: 'file',
  options,
  mutuallyExclusive: [
    ['file', 'dir'],
    ['file', 'depth'],
    ['file', 'files_matching'],
    ['file', 'ignore_files'],
    ['file', 'extensions'],
  ],
  returns: { ansible_included_var_files: 'The files that were read.' },
  plan({ args, task }) {
    const files = args.dir ? filesInFolder(args.dir, args, task) : [findFile((args.file ?? '').replace(/\n+$/, ''), task)];
    const all: Dict = new Map();
    for (const file of files) {
      const { variables, encrypted } = task.run.readVariables(file);
      if (encrypted) task.run.showResult('never');
      if (variables !== null && !isDict(variables)) refuse(`'${file}' must be stored as a dictionary/hash`);
      for (const [name, value] of variables ?? []) all.set(name, value);
    }
    const included = task.run.includeVariables(args.name ? new Map([[args.name, all]]) : all, { merge: args.hash_behaviour === 'merge' });
    return unchanged({ ansible_included_var_files: files, ansible_facts: included });
  },
});
