import type { Host } from 'tsible/sdk';

/** Python's `os.path.join`, which leaves its parts as they were written. */
export function joinPath(folder: string, name: string): string {
  if (name.startsWith('/') || !folder) return name;
  return folder.endsWith('/') ? folder + name : `${folder}/${name}`;
}

/** The folders that `mkdir -p` would make for this path, outermost first. It joins the looks made in the same tick. */
export async function missingFolders(host: Host, path: string): Promise<string[]> {
  const steps = Array.from(path.matchAll(/[^/]+/g)).filter(([name]) => name !== '.' && name !== '..');
  const folders = steps.map(({ index, 0: name }) => path.slice(0, index + name.length));
  const stats = await Promise.all(folders.map((folder) => host.stat(folder, { follow: true })));
  return folders.filter((_, index) => !stats[index]);
}
