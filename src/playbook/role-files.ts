import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { type Origin, ParseError, TsibleError } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import { originOf } from '../values/origins.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';
import { expandHome } from '../config/paths.ts';
import { expectDict } from './keywords.ts';
import type { RoleLocation } from './model.ts';
import type { PlayReader, Reader } from './reading.ts';

const EXTENSIONS = ['.yml', '.yaml', '.json'];

export interface RoleSearch {
  readonly collections: readonly string[];
  /** The folder that holds the role that depends on this one. */
  readonly beside?: string;
  readonly origin: Origin | undefined;
}

export function findRole({ reader, directory }: PlayReader, name: string, { collections, beside, origin }: RoleSearch): RoleLocation {
  const inCollection = reader.catalog.findCollectionRole(name, collections);
  if (inCollection) return inCollection;
  const folders = [join(directory, 'roles'), ...reader.config.get('DEFAULT_ROLES_PATH'), ...(beside ? [beside] : []), directory];
  const path = folders.map((folder) => resolve(folder, name)).find((candidate) => existsSync(candidate));
  if (path) return { name, path };
  const direct = resolve(reader.config.cwd, expandHome(name));
  if (existsSync(direct)) return { name: basename(name), path: direct };
  const present = folders.slice(0, -1).flatMap((folder) => (existsSync(folder) ? readdirSync(folder) : []));
  throw new TsibleError(`the role '${name}' was not found in ${[...collections, ...folders].join(':')}.${didYouMean(name, present)}`, {
    origin,
  });
}

function candidates(role: RoleLocation, part: string, from: string | undefined, origin: Origin | undefined): string[] {
  const folder = join(role.path, part);
  const base = resolve(folder, from ?? 'main');
  if (!base.startsWith(`${folder}/`)) {
    throw new ParseError(`Failed loading '${base}' for role (${role.name}) as it is not inside the expected role path: '${folder}'`, {
      origin,
    });
  }
  return (from === undefined ? [...EXTENSIONS, ''] : ['', ...EXTENSIONS]).map((extension) => base + extension);
}

function refuseMissing(role: RoleLocation, part: string, from: string | undefined, origin: Origin | undefined): undefined {
  if (from !== undefined && existsSync(join(role.path, part)))
    throw new ParseError(`Could not find specified file in role: ${part}/${from}`, { origin });
}

/** A role's `tasks`, `handlers` or `meta` file: `main`, or the one that `from` names. */
export function findRoleFile(role: RoleLocation, part: string, from?: string, origin?: Origin): string | undefined {
  const found = candidates(role, part, from, origin).find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  return found ?? refuseMissing(role, part, from, origin);
}

/** A role's `defaults` or `vars`, where a folder may stand in place of the file. */
export function readRoleVariables(
  { loader }: Reader,
  role: RoleLocation,
  part: string,
  from: string | undefined,
  origin: Origin | undefined,
): Dict[] {
  const path = candidates(role, part, from, origin).find((candidate) => existsSync(candidate)) ?? refuseMissing(role, part, from, origin);
  if (!path) return [];
  const files = statSync(path).isDirectory() ? loader.variableFiles(join(path, '..'), basename(path)) : [path];
  return files.flatMap((file) => {
    const data = loader.load(file);
    return data === null ? [] : [expectDict(data, `The ${part} of role '${role.name}'`, { file })];
  });
}

export function readRoleMeta({ loader }: Reader, role: RoleLocation): Dict {
  const file = findRoleFile(role, 'meta');
  return expectDict((file ? loader.load(file) : null) ?? new Map(), `The meta file of role '${role.name}'`, file ? { file } : undefined);
}

/** The argument specification for one entry point, from `meta/argument_specs.yml` or else `meta/main.yml`. */
export function readArgumentSpec(
  { loader }: Reader,
  role: RoleLocation,
  meta: Dict,
  entryPoint: string,
): { spec: Dict; origin: Origin | undefined } | undefined {
  const file = EXTENSIONS.map((extension) => join(role.path, 'meta', `argument_specs${extension}`)).find((path) => existsSync(path));
  const holder: Value = file ? loader.load(file) : meta;
  const specs = isDict(holder) ? holder.get('argument_specs') : undefined;
  const spec = isDict(specs) ? specs.get(entryPoint) : undefined;
  return isDict(spec) && spec.size > 0 ? { spec, origin: originOf(spec) } : undefined;
}
