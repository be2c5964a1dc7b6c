import { resolve } from 'node:path';
import { defineLookup, type Dialect, isDict, str, toBoolean, TsibleError, typeName, Undefined, type Value } from 'tsible/sdk';
import { joinPaths } from '../controller-paths.ts';

/** What the terms ask for. A dictionary's `paths` and `skip` also hold for the terms after it. */
class Search {
  readonly names: string[] = [];
  skip: boolean;
  #paths: Value;
  readonly #inLoop: boolean;

  constructor(paths: Value, skip: boolean, inLoop: boolean) {
    this.#paths = paths;
    this.skip = skip;
    this.#inLoop = inLoop;
  }

  add(term: Value): void {
    if (Array.isArray(term)) return term.forEach((item) => this.add(item));
    if (isDict(term)) {
      this.#paths = term.get('paths') ?? [];
      this.skip = toBoolean(term.get('skip') ?? false) ?? false;
    } else if (typeof term !== 'string' && !(term instanceof Undefined)) {
      throw new TsibleError(`Invalid term supplied. A string, dict or list is required, not '${typeName(term)}'.`);
    }
    const files = this.#split(isDict(term) ? (term.get('files') ?? []) : term, /[,;]/);
    const folders = this.#split(this.#paths, /[,:;]/);
    this.names.push(...(folders.length > 0 ? folders.flatMap((folder) => files.map((file) => joinPaths([folder, file]))) : files));
  }

  #split(value: Value, separators: RegExp): string[] {
    if (Array.isArray(value)) return value.flatMap((item) => this.#split(item, separators));
    return value instanceof Undefined && this.#inLoop
      ? []
      : str(value)
          .split(separators)
          .map((name) => name.trim());
  }
}

/** Outside a loop 2.20 no longer looks in `files`; where it would fail for that, the older search runs. */
function subfoldersFor(action: Value | undefined, dialect: Dialect, skip: boolean): string[] {
  if (action !== undefined) return [`${['template', 'var'].find((kind) => str(action).includes(kind)) ?? 'file'}s`];
  return dialect === 'classic' ? ['files'] : skip ? [''] : ['', 'files'];
}

export const firstFound = defineLookup({
  name: 'first_found',
  summary: 'The first of several files that exists on the controller.',
  exact: true,
  acceptsUndefined: true,
  openEnded: true,
  options: {
    files: { description: 'The names to try.' },
    paths: { description: 'The folders to try each name in.' },
    skip: { type: 'boolean', default: false, description: 'Give nothing, and do not fail, if there is none.' },
  },
  run(terms, { files, paths, skip, keywords }, { surroundings, dialect }) {
    // `with_first_found` passes its task's action, which picks the subfolder. It also drops names that are undefined.
    const action = keywords.get('_action');
    const search = new Search(paths ?? [], skip, action !== undefined);
    search.add(terms.length > 0 ? terms : (files ?? []));
    for (const subfolder of subfoldersFor(action, dialect, search.skip)) {
      for (const name of search.names) {
        const path = surroundings.findFile(subfolder, name);
        if (path !== undefined) return [resolve(path)];
      }
    }
    if (search.skip) return [];
    throw new TsibleError('No file was found when using first_found.', { help: `Looked for: ${search.names.join(', ')}` });
  },
});
