import { closeSync, openSync, readdirSync, readlinkSync, readSync, type Stats, statSync } from 'node:fs';
import { decodeText, encodeText, fail, isVault, type LocalContent, type TaskContext } from 'tsible/sdk';
import { reject } from '../failures.ts';
import { joinPath } from '../folders.ts';

const VAULT_HEADER_BYTES = 32;

/** The controller's file or folder that a task names. */
export function findSource(task: TaskContext, subfolder: string, name: string): string {
  const found = task.findFile(subfolder, name);
  if (found) return found;
  const searched = task
    .candidates(subfolder, name)
    .map((path) => `\n\t${path}`)
    .join('');
  return reject(`Could not find or access '${name}' on the Ansible Controller. If it is on the host, set remote_src. Tried:${searched}`);
}

/** A controller's file as content. Only a vault is read into memory. */
export function readSource(task: TaskContext, path: string, decrypt: boolean): LocalContent {
  if (!decrypt) return { controllerFile: path };
  const head = Buffer.alloc(VAULT_HEADER_BYTES);
  const descriptor = openSync(encodeText(path), 'r');
  try {
    readSync(descriptor, head);
  } finally {
    closeSync(descriptor);
  }
  return isVault(head) ? task.readFile(path) : { controllerFile: path };
}

export function modeOfSource(path: string): number {
  return statSync(encodeText(path)).mode & 0o7777;
}

export type SourceEntry = { readonly name: string; readonly path: string } & (
  | { readonly type: 'file' | 'directory' }
  | { readonly type: 'link'; readonly target: string }
);

/** What a controller's folder holds, parents first. A link stays one if it is not followed, leads nowhere or leads back up. */
export function* walkSource(folder: string, prefix: string, follow: boolean, above: readonly string[] = []): Generator<SourceEntry> {
  const identify = ({ dev, ino }: Stats): string => `${dev}:${ino}`;
  const parents = [...above, identify(statSync(encodeText(folder)))];
  // Latin-1 carries every byte of a name through unchanged.
  for (const entry of readdirSync(encodeText(folder), { withFileTypes: true, encoding: 'latin1' })) {
    const base = decodeText(Buffer.from(entry.name, 'latin1'));
    const [name, path] = [joinPath(prefix, base), joinPath(folder, base)];
    const behind = entry.isSymbolicLink() && follow ? lookBehind(path) : undefined;
    const kind = behind && !parents.includes(identify(behind)) ? behind : entry;
    if (kind.isDirectory()) {
      yield { type: 'directory', name, path };
      yield* walkSource(path, name, follow, parents);
    } else if (kind.isFile()) {
      yield { type: 'file', name, path };
    } else if (entry.isSymbolicLink()) {
      yield { type: 'link', name, path, target: decodeText(readlinkSync(encodeText(path), 'buffer')) };
    } else {
      fail(`Cannot copy ${path}: it is not a file, a folder or a link.`);
    }
  }
}

function lookBehind(link: string): Stats | undefined {
  try {
    return statSync(encodeText(link));
  } catch {
    // The link leads nowhere, or only to itself.
    return undefined;
  }
}
