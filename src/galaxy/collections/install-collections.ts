import { messageOf, OptionsError, TsibleError } from '../../errors/errors.ts';
import { dict } from '../../values/value.ts';
import { Servers } from '../server.ts';
import type { Session } from '../session.ts';
import { compareVersions, isPrerelease, pins, satisfies } from '../versions.ts';
import { collectionRoots, folderOf, installedIn, isWorkingCopy } from './installed.ts';
import { type CollectionRequirement, collectionRequirement } from './requirement.ts';
import { type Candidate, type Catalog, type Demand, resolveVersions } from './resolve-versions.ts';
import { fetchCollections, listReleases, type Release } from './sources.ts';

/** Everything that could be installed: what is there already, what was named by address, and what the servers have. */
class Available implements Catalog {
  readonly #session: Session;
  readonly #roots: string[];
  readonly #servers: Servers;
  readonly #sources = new Map<string, string | undefined>();
  readonly #fetched = new Map<string, Candidate[]>();
  readonly #releases = new Map<string, Release[]>();

  constructor(session: Session, roots: string[]) {
    this.#session = session;
    this.#roots = roots;
    this.#servers = new Servers(session);
  }

  async demandsFor(requirement: CollectionRequirement, by?: string): Promise<Demand[]> {
    const { type, location, version, server } = requirement;
    if (type === 'galaxy') {
      if (server) this.#sources.set(location, server);
      return [{ name: location, range: version ?? '*', by }];
    }
    const key = `${location},${version}`;
    const found = this.#fetched.get(key) ?? (await fetchCollections(this.#session, requirement));
    this.#fetched.set(key, found);
    return found.map(({ name }) => ({ name, range: (type !== 'git' && version) || '*', by }));
  }

  async demandsOf({ name, dependencies }: Candidate): Promise<Demand[]> {
    const demands: Demand[] = [];
    for (const [other, version] of this.#session.flags.deps ? dependencies : []) {
      demands.push(...(await this.demandsFor(collectionRequirement(dict({ name: other, version })), name)));
    }
    return demands;
  }

  async *candidates(name: string, demands: readonly Demand[]): AsyncIterable<Candidate> {
    const { force, forceWithDeps, upgrade, pre, offline } = this.#session.flags;
    const fits = ({ version }: { version: string }) => demands.every(({ range }) => satisfies(version, range));
    const given = [...this.#fetched.values()].flat().find((candidate) => candidate.name === name);
    if (given) {
      if (fits(given)) yield given;
      return;
    }
    const forced = forceWithDeps || (force && demands.some(({ by }) => by === undefined));
    const current = forced ? undefined : this.#roots.map((root) => installedIn(root, name)).find(Boolean);
    let installed = current && fits(current) ? current : undefined;
    if (installed && (!upgrade || offline || installed.version === '*')) {
      yield installed;
      installed = undefined;
    }
    const allowed = ({ version }: Release) => pre || !isPrerelease(version) || demands.some(({ range }) => pins(range, version));
    for (const release of offline ? [] : (await this.#releasesOf(name)).filter(fits).filter(allowed)) {
      if (installed && compareVersions(installed.version, release.version) >= 0) {
        yield installed;
        installed = undefined;
      }
      if (release.version !== current?.version) yield await release.candidate();
    }
    if (installed) yield installed;
  }

  /** Newest first. */
  async #releasesOf(name: string): Promise<Release[]> {
    const releases = this.#releases.get(name) ?? (await listReleases(this.#session, this.#servers.for(this.#sources.get(name)), name));
    this.#releases.set(name, releases);
    return releases.sort((a, b) => compareVersions(b.version, a.version));
  }
}

export async function installCollections(session: Session, requirements: CollectionRequirement[]): Promise<void> {
  const { flags, config } = session;
  const configured = collectionRoots(config.get('COLLECTIONS_PATHS'));
  const [root] = [...collectionRoots(flags.collectionsPath ?? []), ...configured];
  if (!root) throw new OptionsError('There is no collections path to install into. Name one with --collections-path.');
  session.say('Starting galaxy collection install process');
  if (!configured.includes(root)) session.warn(`${root} is not on the collections path, so only a playbook beside 'collections' finds it.`);

  const available = new Available(session, configured.includes(root) ? [root, ...configured] : [root]);
  const demands: Demand[] = [];
  for (const requirement of requirements) demands.push(...(await available.demandsFor(requirement)));
  const chosen = await resolveVersions(demands, available);
  if (!chosen.some((candidate) => 'install' in candidate))
    return session.say('Nothing to do. All requested collections are already installed.');

  for (const candidate of chosen) {
    const label = `${candidate.name}:${candidate.version}`;
    if (!candidate.install) {
      session.say(`'${label}' is already installed, skipping.`);
      continue;
    }
    try {
      const destination = folderOf(root, candidate.name);
      if (isWorkingCopy(destination)) throw new TsibleError(`${destination} is a working copy. Remove it by hand if it is to be replaced.`);
      session.say(`Installing '${label}' to '${destination}'`);
      await candidate.install(destination);
      session.say(`${label} was installed successfully`);
    } catch (error) {
      const message = `${label} was NOT installed successfully: ${messageOf(error)}`;
      if (!flags.ignoreErrors) throw new TsibleError(message);
      session.warn(message);
    }
  }
}
