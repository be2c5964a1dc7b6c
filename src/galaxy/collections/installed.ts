import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { OptionsError } from '../../errors/errors.ts';
import { formatJson } from '../../values/json.ts';
import { fromPlain } from '../../values/plain.ts';
import { formatYaml } from '../../yaml/format-yaml.ts';
import type { Session } from '../session.ts';
import { type Description, describe, holdsCollection } from './manifest.ts';
import { checkedCollectionName, isCollectionName } from './requirement.ts';

/** The `ansible_collections` folders for these paths. */
export function collectionRoots(paths: readonly string[]): string[] {
  return [
    ...new Set(paths.map((path) => (basename(path) === 'ansible_collections' ? resolve(path) : resolve(path, 'ansible_collections')))),
  ];
}

export function folderOf(root: string, name: string): string {
  return join(root, ...name.split('.'));
}

export function subfolders(folder: string): string[] {
  return readdirSync(folder)
    .sort()
    .filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isDirectory());
}

/** An install never makes these, so they mark somebody's own work. */
export function isWorkingCopy(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (existsSync(join(folder, 'galaxy.yml')) && !existsSync(join(folder, 'MANIFEST.json')));
}

export function installedIn(root: string, name: string): Description | undefined {
  const folder = folderOf(root, name);
  if (!existsSync(folder)) return undefined;
  return holdsCollection(folder) ? { ...describe(folder), name } : { name, version: '*', dependencies: new Map() };
}

function table(collections: Description[]): string[] {
  const rows = collections.map(({ name, version }) => [name, version]);
  const widths = ['Collection', 'Version'].map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)));
  return [['Collection', 'Version'], widths.map((width) => '-'.repeat(width)), ...rows].map((row) =>
    row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' '),
  );
}

export function listCollections(session: Session, only: string | undefined): void {
  const { flags, config } = session;
  const paths = [...(flags.collectionsPath ?? []), ...config.get('COLLECTIONS_PATHS')];
  if (!paths.some(existsSync)) throw new OptionsError('None of the collections paths exists. Name one with --collections-path.');
  const namesIn = (root: string) => subfolders(root).flatMap((space) => subfolders(join(root, space)).map((name) => `${space}.${name}`));
  const listing = collectionRoots(paths)
    .filter(existsSync)
    .map((root) => {
      const names = only === undefined ? namesIn(root).filter(isCollectionName) : [checkedCollectionName(only)];
      return { root, collections: names.flatMap((name) => installedIn(root, name) ?? []) };
    })
    .filter(({ collections }) => collections.length > 0);

  const data = fromPlain(
    Object.fromEntries(
      listing.map(({ root, collections }) => [root, Object.fromEntries(collections.map(({ name, version }) => [name, { version }]))]),
    ),
  );
  if (flags.format === 'json') session.say(formatJson(data));
  else if (flags.format === 'yaml') session.say(formatYaml(data, { defaultFlowStyle: false }));
  else for (const { root, collections } of listing) session.say(['', `# ${root}`, ...table(collections)].join('\n'));
}
