import { posix } from 'node:path';
import { TsibleError } from '../../errors/errors.ts';
import { isDict, type Value } from '../../values/value.ts';
import { textAt } from '../records.ts';
import { leavesRoot } from '../tree.ts';

export interface RoleRequirement {
  /** Its folder below the roles path. */
  readonly name: string;
  /** `owner.name` on Galaxy, an address or a path. */
  readonly source: string;
  readonly version: string | undefined;
  readonly git: boolean;
}

/** A role's name may have folders in it, but must stay below the roles path. */
export function checkedRoleName(name: string): string {
  if (leavesRoot(name) || posix.resolve('/', name) === '/') throw new TsibleError(`'${name}' cannot be the name of a role.`);
  return name;
}

function nameFor(source: string): string {
  const last = posix.basename(posix.resolve(source));
  return /:\/\/|@/.test(source) ? last.replace(/^.*:|(\.git|\.tar\.gz)$/g, '') : last.replace(/\.git$/, '');
}

/** From `source[,version[,name]]`, or a map with `src`, `name`, `version` and `scm`. */
export function roleRequirement(entry: Value): RoleRequirement {
  const parts = typeof entry === 'string' ? entry.split(',').map((part) => part.trim() || undefined) : [];
  if (parts.length > 3) throw new TsibleError("A role is written as 'source[,version[,name]]', with at most two commas.");
  const name = parts[2] ?? textAt(entry, 'name') ?? textAt(entry, 'role');
  const given = parts[0] ?? textAt(entry, 'src') ?? name;
  if (!given) throw new TsibleError("A role needs a 'src' or a 'name'.");
  const [, prefix, source = given] = /^(git|hg)\+(.*)/s.exec(given) ?? [];
  const onGitHub = isDict(entry) && /^https?:\/\/([^/]*@)?github\.com\//.test(source) && !source.endsWith('.tar.gz');
  const scm = prefix ?? textAt(entry, 'scm') ?? (onGitHub ? 'git' : undefined);
  if (scm !== undefined && scm !== 'git') throw new TsibleError(`Roles can be installed from git, but not from '${scm}'.`);
  const folder = name === undefined || (name === given && /:\/\/|@/.test(name)) ? nameFor(source) : name;
  return { name: checkedRoleName(folder), source, version: parts[1] ?? textAt(entry, 'version'), git: scm === 'git' };
}
