import { statSync } from 'node:fs';
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TsibleError } from '../../errors/errors.ts';
import { archive, clone } from '../git.ts';
import { download, isHttp } from '../http.ts';
import { listAt, textAt } from '../records.ts';
import type { Server } from '../server.ts';
import type { Session } from '../session.ts';
import { readTree, subtree, type Tree, unpack } from '../tree.ts';
import { compareVersions, isPrerelease, satisfies } from '../versions.ts';
import { META_FILES } from './installed.ts';
import type { RoleRequirement } from './requirement.ts';

export interface FetchedRole {
  readonly tree: Tree;
  readonly version: string | undefined;
}

/** A range, as opposed to the name of a tag or branch. */
export function isRange(version: string): boolean {
  return /^[<>=!*]/.test(version);
}

function chooseVersion(available: string[], branch: string, { source, version }: RoleRequirement): string {
  const newestFirst = available.toSorted(compareVersions).reverse();
  const newest = (names: string[]) => names.find((name) => !isPrerelease(name)) ?? names[0];
  if (version === undefined) return newest(newestFirst) ?? branch;
  const exists = version === branch || available.length === 0 || available.includes(version);
  const chosen = isRange(version) ? newest(newestFirst.filter((name) => satisfies(name, version))) : exists && version;
  if (chosen) return chosen;
  throw new TsibleError(`The version '${version}' of ${source} was not found. There are: ${newestFirst.join(', ') || 'none'}.`);
}

async function fromGalaxy(session: Session, servers: Server[], wanted: RoleRequirement): Promise<FetchedRole> {
  const [, owner, name] = /^([^/]+)\.([^./]+)$/.exec(wanted.source) ?? [];
  if (!owner || !name) throw new TsibleError(`'${wanted.source}' is not a file, an address or a Galaxy name of the form owner.role.`);
  for (const server of servers) {
    const api = await server.api('v1');
    const [role] = api
      ? listAt(await server.get(`${api}roles/?${new URLSearchParams({ owner__username: owner, name }).toString()}`), 'results')
      : [];
    if (!role) continue;
    session.say(`- downloading role '${name}', owned by ${owner}`);
    const releases = await server.all(`${api}roles/${textAt(role, 'id')}/versions/?page_size=50`);
    const names = releases.map((release) => textAt(release, 'name') ?? '');
    const version = chooseVersion(names, textAt(role, 'github_branch') ?? 'master', wanted);
    const address =
      textAt(releases[names.indexOf(version)], 'download_url') ??
      `https://github.com/${textAt(role, 'github_user')}/${textAt(role, 'github_repo')}/archive/${version}.tar.gz`;
    session.say(`- downloading role from ${address}`);
    return { tree: await unpack(session, await server.download(address), address, 'role'), version };
  }
  throw new TsibleError(`The role ${wanted.source} was not found on ${servers.map(({ url }) => url).join(' or ')}.`);
}

async function fromSource(session: Session, { source, version, git }: RoleRequirement): Promise<Tree | undefined> {
  if (git) {
    const folder = await clone(session, source, version);
    return session.flags.keepScmMeta ? readTree(folder) : unpack(session, await archive(session, folder), source, 'role');
  }
  if (isHttp(source)) {
    session.say(`- downloading role from ${source}`);
    return unpack(session, await download(session, source), source, 'role');
  }
  const path = source.startsWith('file://') ? fileURLToPath(source) : source;
  const local = statSync(path, { throwIfNoEntry: false });
  if (local?.isFile()) return unpack(session, path, path, 'role');
  // A bare `owner.role` means Galaxy's, even beside a folder of that name.
  return local && /\/|^\.$/.test(path) ? readTree(path, (entry) => entry !== '.git') : undefined;
}

/** The role's files. An archive may hold them at any depth, so the role is where the topmost meta file is. */
export async function fetchRole(session: Session, servers: () => Server[], wanted: RoleRequirement): Promise<FetchedRole> {
  const direct = await fromSource(session, wanted);
  const { tree, version } = direct ? { tree: direct, version: wanted.version } : await fromGalaxy(session, servers(), wanted);
  const [meta] = tree.files
    .filter((file) => META_FILES.some((name) => `/${file}`.endsWith(`/${name}`)))
    .sort((a, b) => a.split('/').length - b.split('/').length);
  if (!meta) throw new TsibleError('This role does not appear to have a meta/main.yml file.');
  return { tree: subtree(tree, posix.dirname(posix.dirname(meta))), version };
}
