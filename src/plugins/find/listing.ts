import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { inspectPath } from '../../config/paths.ts';

export interface Listing {
  readonly files: string[];
  readonly folders: string[];
}

/** The sorted names in a folder, with links followed. A folder that is not there, or is closed to us, is empty. */
export function listFolder(folder: string): Listing {
  const listing: Listing = { files: [], folders: [] };
  try {
    for (const entry of inspectPath(folder) ? readdirSync(folder, { withFileTypes: true }) : []) {
      const found = entry.isSymbolicLink() ? inspectPath(join(folder, entry.name)) : entry;
      if (found && !entry.name.startsWith('.')) listing[found.isDirectory() ? 'folders' : 'files'].push(entry.name);
    }
  } catch (error) {
    if (!['ENOTDIR', 'EACCES'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
  return { files: listing.files.toSorted(), folders: listing.folders.toSorted() };
}

/** The paths of the folders in a folder, but for those that only hold other people's or generated code. */
export function subfoldersOf(folder: string): string[] {
  return listFolder(folder)
    .folders.filter((name) => name !== '__pycache__' && name !== 'node_modules')
    .map((name) => join(folder, name));
}
