import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { TsibleError } from '../../errors/errors.ts';
import { clone } from '../git.ts';
import { download, httpFailure } from '../http.ts';
import { mapAt, textAt } from '../records.ts';
import type { Server } from '../server.ts';
import type { Session } from '../session.ts';
import { leavesRoot, unpack } from '../tree.ts';
import { subfolders } from './installed.ts';
import { dependenciesIn, describe, holdsCollection, placeBuilt, placeFolder } from './manifest.ts';
import type { CollectionRequirement } from './requirement.ts';
import type { Candidate } from './resolve-versions.ts';

/** A version on a server, whose details are fetched once, when first needed. */
export interface Release {
  readonly version: string;
  candidate(): Promise<Candidate>;
}

async function fromArchive(session: Session, file: string, label: string): Promise<Required<Candidate>> {
  const tree = await unpack(session, file, label, 'collection');
  if (!tree.files.includes('MANIFEST.json')) throw new TsibleError('The archive is not a built collection: it has no MANIFEST.json.');
  return { ...describe(tree.root), install: (destination) => placeBuilt(tree, destination) };
}

/** A folder holds one collection, or several, each in a folder of its own. */
function fromFolder(folder: string, label: string): Candidate[] {
  const inside = existsSync(folder) ? subfolders(folder).map((name) => join(folder, name)) : [];
  const found = holdsCollection(folder) ? [folder] : inside.filter(holdsCollection);
  if (found.length === 0) throw new TsibleError(`There is no galaxy.yml or MANIFEST.json in ${label}.`);
  return found.map((path) => ({ ...describe(path), install: (destination) => placeFolder(path, destination) }));
}

/** The collections at an address or path. */
export async function fetchCollections(session: Session, { type, location, version }: CollectionRequirement): Promise<Candidate[]> {
  if (type === 'url') return [await fromArchive(session, await download(session, location), location)];
  if (type !== 'git') {
    return statSync(location, { throwIfNoEntry: false })?.isFile()
      ? [await fromArchive(session, location, location)]
      : fromFolder(location, location);
  }
  const [repository = '', fragment = ''] = location.split('#');
  const inner = fragment.replace(/^\/+/, '');
  if (leavesRoot(inner)) throw new TsibleError(`'${fragment}' is not a folder of the repository.`);
  return fromFolder(join(await clone(session, repository, version), inner), 'the repository');
}

async function releaseOn(session: Session, server: Server, address: string, name: string, version: string): Promise<Candidate> {
  const details = await server.get(address);
  const link = textAt(details, 'download_url');
  if (!link) throw httpFailure(address, 'the server lists this version, but offers no file for it.');
  return {
    name,
    version,
    dependencies: dependenciesIn(mapAt(details, 'metadata')),
    async install(destination) {
      session.say(`Downloading ${link}`);
      const built = await fromArchive(session, await server.download(link, textAt(details, 'artifact', 'sha256')), link);
      if (built.name !== name || built.version !== version) throw httpFailure(link, `it holds ${built.name}:${built.version}.`);
      await built.install(destination);
    },
  };
}

/** The versions of a collection on all the servers. Where two have the same one, the earlier server's counts. */
export async function listReleases(session: Session, servers: Server[], name: string): Promise<Release[]> {
  const releases = new Map<string, Release>();
  for (const server of servers) {
    const [v3, api] = [await server.api('v3'), await server.api('v3', 'v2')];
    if (!api) continue;
    const listing = `${api}collections/${name.replace('.', '/')}/versions/`;
    for (const entry of await server.all(`${listing}?${v3 ? 'limit' : 'page_size'}=100`)) {
      const version = textAt(entry, 'version');
      if (!version || releases.has(version)) continue;
      let candidate: Promise<Candidate> | undefined;
      const address = `${listing}${encodeURIComponent(version)}/`;
      releases.set(version, { version, candidate: () => (candidate ??= releaseOn(session, server, address, name, version)) });
    }
  }
  return [...releases.values()];
}
