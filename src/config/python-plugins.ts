import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspectPath } from './paths.ts';

const WAITS_TO_BE_NAMED = /(REQUIRES|NEEDS)_(ENABLED|WHITELIST)\s*=\s*True|CALLBACK_TYPE\s*=\s*['"]stdout/;

/** The vars or callback plugins in these folders that Ansible would run without being asked to. */
export function selfStartingPlugins(folders: readonly string[]): string[] {
  return folders
    .filter((folder) => inspectPath(folder)?.isDirectory())
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
    .filter((path) => /(?<!__init__)\.py$/.test(path) && inspectPath(path)?.isFile())
    .filter((path) => !WAITS_TO_BE_NAMED.test(readFileSync(path, 'utf8')));
}
