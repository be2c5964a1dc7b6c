import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { OptionsError } from '../../errors/errors.ts';
import { readYaml, textAt } from '../records.ts';
import type { Session } from '../session.ts';
import { checkedRoleName } from './requirement.ts';

export const META_FILES = ['meta/main.yml', 'meta/main.yaml'];
export const INSTALL_INFO = 'meta/.galaxy_install_info';

export function rolePaths({ flags, config }: Session): string[] {
  return [...new Set([...(flags.rolesPath ?? []), ...config.get('DEFAULT_ROLES_PATH')].map((path) => resolve(path)))];
}

export function metaFile(role: string): string | undefined {
  return META_FILES.map((file) => join(role, file)).find(existsSync);
}

export function installedVersion(role: string): string | undefined {
  const file = join(role, INSTALL_INFO);
  return existsSync(file) ? textAt(readYaml(file), 'version') : undefined;
}

export function listRoles(session: Session, only: string | undefined): void {
  const paths = rolePaths(session).filter(existsSync);
  if (paths.length === 0) throw new OptionsError('None of the roles paths exists. Name one with --roles-path.');
  let found = false;
  for (const path of paths) {
    const names = (only === undefined ? readdirSync(path).sort() : [only]).filter((name) => metaFile(join(path, name)));
    if (only !== undefined && (found || names.length === 0)) continue;
    found = true;
    session.say(`# ${path}`);
    for (const name of names) session.say(`- ${name}, ${installedVersion(join(path, name)) ?? '(unknown version)'}`);
  }
  if (!found) session.warn(`- the role ${only} was not found`);
}

export function removeRoles(session: Session, names: string[]): void {
  for (const name of names.map(checkedRoleName)) {
    // Asking for the meta file keeps a mistyped name from removing a folder that is no role.
    const role = rolePaths(session)
      .map((path) => resolve(path, name))
      .find(metaFile);
    if (role) rmSync(role, { recursive: true });
    session.say(role ? `- successfully removed ${name}` : `- ${name} is not installed, skipping.`);
  }
}
