import { opendirSync, readFileSync } from 'node:fs';
import { fnmatch, inspectPath } from 'tsible/sdk';

// Node's `path` tidies slashes and dots, where Python's functions leave a path as it was written.

export function basename(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function dirname(path: string): string {
  const head = path.slice(0, path.lastIndexOf('/') + 1);
  return head.replace(/(?<=[^/])\/+$/, '');
}

export function joinPaths(parts: readonly string[]): string {
  return parts.reduce(
    (path, part) => (part.startsWith('/') ? part : path === '' || path.endsWith('/') ? path + part : `${path}/${part}`),
    '',
  );
}

/** The fields of each line of /etc/passwd or /etc/group. */
export function accounts(database: 'passwd' | 'group'): string[][] {
  return readFileSync(`/etc/${database}`, 'utf8')
    .split('\n')
    .map((line) => line.split(':'));
}

/** In the folder's own order, as Ansible gets them; `readdirSync` would sort. */
export function namesIn(directory: string): string[] {
  const names: string[] = [];
  try {
    const handle = opendirSync(directory || '.');
    for (let entry; (entry = handle.readSync());) names.push(entry.name);
    handle.closeSync();
  } catch {
    // A folder that cannot be listed has no matches.
  }
  return names;
}

function glob(pattern: string): string[] {
  if (!/[*?[]/.test(pattern)) return [pattern];
  const last = basename(pattern);
  const matches = (name: string) => (last.startsWith('.') || !name.startsWith('.')) && fnmatch(name, last);
  return glob(dirname(pattern)).flatMap((folder) =>
    (/[*?[]/.test(last) ? namesIn(folder).filter(matches) : [last]).map((name) => joinPaths([folder, name])),
  );
}

export function globFiles(pattern: string): string[] {
  return glob(pattern).filter((path) => inspectPath(path)?.isFile());
}
