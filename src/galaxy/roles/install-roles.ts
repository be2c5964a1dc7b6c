import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf, TsibleError } from '../../errors/errors.ts';
import { dict, type Value } from '../../values/value.ts';
import { formatYaml } from '../../yaml/format-yaml.ts';
import { listAt, readYaml, textAt } from '../records.ts';
import { eachEntry } from '../requirements.ts';
import { Servers } from '../server.ts';
import type { Session } from '../session.ts';
import { place } from '../tree.ts';
import { satisfies } from '../versions.ts';
import { fetchRole, isRange } from './fetch-role.ts';
import { INSTALL_INFO, installedVersion, metaFile, rolePaths } from './installed.ts';
import { type RoleRequirement, roleRequirement } from './requirement.ts';

/** A dependency with a plain name is a role of the user's own project, and one with two dots is in a collection. */
function isInstallable(entry: Value): boolean {
  const source = typeof entry === 'string' ? entry : (textAt(entry, 'src') ?? textAt(entry, 'name') ?? textAt(entry, 'role') ?? '');
  return textAt(entry, 'src') !== undefined || /:\/\/|@|^git\+|^[\w-]+\.[\w-]+(,|$)/.test(source);
}

function dependenciesOf(role: string): RoleRequirement[] {
  const [meta, extra] = [metaFile(role), ['yml', 'yaml'].map((extension) => join(role, `meta/requirements.${extension}`)).find(existsSync)];
  const listed = extra ? readYaml(extra) : null;
  return [meta ? listAt(readYaml(meta), 'dependencies') : [], Array.isArray(listed) ? listed : listAt(listed, 'roles')].flatMap((entries) =>
    eachEntry(entries, (entry) => (isInstallable(entry) ? [roleRequirement(entry)] : [])).flat(),
  );
}

function reportInstalled(session: Session, { name, version }: RoleRequirement, role: string): void {
  const current = installedVersion(role);
  const label = current ? `${name} (${current})` : name;
  const fits = version === undefined || (isRange(version) && current ? satisfies(current, version) : version === current);
  if (fits) session.say(`- ${label} is already installed, skipping.`);
  else session.warn(`- ${label} is already installed - use --force to change version to ${version}`);
}

/** Installs one role, and gives the folder that it is in. */
async function installRole(session: Session, servers: Servers, wanted: RoleRequirement, force: boolean): Promise<string> {
  const given = session.flags.rolesPath?.length;
  const candidates = rolePaths(session)
    .slice(0, given)
    .map((path) => resolve(path, wanted.name));
  const role = candidates.find(existsSync) ?? candidates[0] ?? resolve(wanted.name);
  if (existsSync(role)) {
    if (!metaFile(role)) throw new TsibleError(`${role} exists and has no meta/main.yml. Remove it by hand if it is to be replaced.`);
    if (!force) {
      reportInstalled(session, wanted, role);
      return role;
    }
  }
  const { tree, version } = await fetchRole(session, () => servers.for(), wanted);
  session.say(`- extracting ${wanted.name} to ${role}`);
  const info = formatYaml(dict({ install_date: new Date().toUTCString(), version: version ?? '' }), { defaultFlowStyle: false });
  place(tree, role, 'role', (folder) => writeFileSync(join(folder, INSTALL_INFO), info));
  session.say(`- ${wanted.name}${version ? ` (${version})` : ''} was installed successfully`);
  return role;
}

export async function installRoles(session: Session, requirements: RoleRequirement[]): Promise<void> {
  const { force = false, forceWithDeps = false, deps, ignoreErrors } = session.flags;
  const servers = new Servers(session);
  session.say('Starting galaxy role install process');
  const queue = [...requirements];
  const names = new Set(queue.map(({ name }) => name));
  for (const [position, wanted] of queue.entries()) {
    try {
      const role = await installRole(session, servers, wanted, forceWithDeps || (force && position < requirements.length));
      for (const dependency of deps ? dependenciesOf(role) : []) {
        if (names.has(dependency.name)) continue;
        names.add(dependency.name);
        session.say(`- adding dependency: ${dependency.name}`);
        queue.push(dependency);
      }
    } catch (error) {
      const message = `${wanted.name} was NOT installed successfully: ${messageOf(error)}`;
      const origin = error instanceof TsibleError ? error.origin : undefined;
      if (!ignoreErrors) throw new TsibleError(message, { origin, help: 'With --ignore-errors the other roles are still installed.' });
      session.warn(`- ${message}`);
    }
  }
}
