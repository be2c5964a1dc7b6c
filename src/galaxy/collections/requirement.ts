import { statSync } from 'node:fs';
import { TsibleError } from '../../errors/errors.ts';
import type { Value } from '../../values/value.ts';
import { isHttp } from '../http.ts';
import { listAt, textAt } from '../records.ts';
import { satisfies } from '../versions.ts';

export interface CollectionRequirement {
  readonly type: 'galaxy' | 'git' | 'url' | 'path';
  /** `namespace.name` for Galaxy, or else an address or path. */
  readonly location: string;
  /** A range, or for git a branch, tag or commit. */
  readonly version: string | undefined;
  /** The Galaxy server to ask. */
  readonly server?: string;
}

const TYPES = new Map<string, CollectionRequirement['type']>([
  ['galaxy', 'galaxy'],
  ['git', 'git'],
  ['url', 'url'],
  ['file', 'path'],
  ['dir', 'path'],
  ['subdirs', 'path'],
]);

export function isCollectionName(name: string): boolean {
  return /^[a-z_]\w*\.[a-z_]\w*$/i.test(name);
}

export function checkedCollectionName(name: string): string {
  if (isCollectionName(name)) return name;
  throw new TsibleError(`'${name}' is not a collection name: it must be namespace.name, in letters, digits and underscores.`);
}

function guessType(location: string): CollectionRequirement['type'] {
  if (/^git[+@]/.test(location)) return 'git';
  if (isHttp(location)) return 'url';
  const local = statSync(location, { throwIfNoEntry: false });
  return local?.isFile() || (local && !isCollectionName(location)) ? 'path' : 'galaxy';
}

/** From `namespace.name[:range]`, an address or a path, or a map with `name`, `version`, `source` and `type`. */
export function collectionRequirement(entry: Value): CollectionRequirement {
  if (listAt(entry, 'signatures').length > 0) throw new TsibleError('Checking the signatures of collections is not supported.');
  const [named, source] = [typeof entry === 'string' ? entry.trim() : textAt(entry, 'name'), textAt(entry, 'source')];
  const declared = textAt(entry, 'type');
  if (declared && !TYPES.has(declared))
    throw new TsibleError(`A collection's type is one of ${[...TYPES.keys()].join(', ')}, not '${declared}'.`);
  const given = declared && declared !== 'galaxy' && (!named || isCollectionName(named)) ? (source ?? named) : named;
  if (!given) throw new TsibleError("A collection needs a 'name'.");

  const type = TYPES.get(declared ?? '') ?? guessType(given);
  const suffix = type === 'git' ? /^(.*),([^,]*)$/s : type === 'galaxy' ? /^(\w+\.\w+)(?::|(?=[<>=!]))(.*)$/s : undefined;
  const [, location = given, inline] = suffix?.exec(given) ?? [];
  const version = inline || textAt(entry, 'version');
  if (type === 'git') return { type, location: location.replace(/^git\+/, ''), version: version === '*' ? undefined : version };
  satisfies('*', version ?? '*');
  if (type !== 'galaxy') return { type, location, version };
  if (!isCollectionName(location))
    throw new TsibleError(`'${given}' is not a file, a folder, an address or a name of the form namespace.name.`);
  return { type, location, version, server: source };
}
