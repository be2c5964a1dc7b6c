import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { TsibleError } from '../errors/errors.ts';
import { originOf } from '../values/origins.ts';
import { str } from '../values/text.ts';
import { isDict, type Value } from '../values/value.ts';
import { type CollectionRequirement, collectionRequirement } from './collections/requirement.ts';
import { listAt, readYaml, textAt } from './records.ts';
import { type RoleRequirement, roleRequirement } from './roles/requirement.ts';

export interface Requirements {
  readonly roles: RoleRequirement[];
  readonly collections: CollectionRequirement[];
}

/** Reads each entry, and says where it was written if it is wrong. */
export function eachEntry<T>(entries: Value[], read: (entry: Value) => T): T[] {
  return entries.map((entry, index) => {
    try {
      return read(entry);
    } catch (error) {
      if (error instanceof TsibleError) error.origin ??= originOf(entries, index);
      throw error;
    }
  });
}

/** A `requirements.yml`: a list of roles, or a map of `roles` and `collections`. */
export function readRequirements(path: string, including: readonly string[] = []): Requirements {
  const file = resolve(path);
  if (!existsSync(file)) throw new TsibleError(`The requirements file '${file}' does not exist.`);
  if (including.includes(file)) throw new TsibleError(`The requirements file '${file}' includes itself.`);
  const content = readYaml(file);
  if (!isDict(content) && !Array.isArray(content)) throw new TsibleError(`No requirements found in file '${file}'.`);
  for (const key of isDict(content) ? content.keys() : []) {
    if (key === 'roles' || key === 'collections') continue;
    throw new TsibleError(`A requirements file has only 'roles' and 'collections', not '${str(key)}'.`, {
      origin: originOf(content, key, 'key'),
    });
  }
  const roles = eachEntry(isDict(content) ? listAt(content, 'roles') : content, (entry) => {
    const included = textAt(entry, 'include');
    return included ? readRequirements(included, [...including, file]).roles : [roleRequirement(entry)];
  });
  return { roles: roles.flat(), collections: eachEntry(listAt(content, 'collections'), collectionRequirement) };
}
