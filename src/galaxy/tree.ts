import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { messageOf, TsibleError } from '../errors/errors.ts';
import { withoutCredentials, type Session } from './session.ts';

/** The contents of a role or collection, by relative path. Links are only described, so nothing is ever written through one. */
export interface Tree {
  readonly root: string;
  readonly folders: readonly string[];
  readonly files: readonly string[];
  readonly links: ReadonlyMap<string, string>;
}

const LARGEST_TREE = 2 ** 32;
const MOST_ENTRIES = 500_000;

export function leavesRoot(path: string): boolean {
  return posix.isAbsolute(path) || posix.normalize(path).split('/')[0] === '..';
}

function outside(what: string, kind: string): TsibleError {
  return new TsibleError(withoutCredentials(`Invalid content: ${what} is not a subpath of the ${kind}.`));
}

export function readTree(root: string, keep: (path: string) => boolean = () => true): Tree {
  const [folders, files, links] = [[] as string[], [] as string[], new Map<string, string>()];
  const visit = (folder: string) => {
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = posix.join(folder, entry.name);
      if (!keep(path)) continue;
      if (entry.isSymbolicLink()) links.set(path, readlinkSync(join(root, path)));
      else if (entry.isFile()) files.push(path);
      else if (entry.isDirectory()) {
        folders.push(path);
        visit(path);
      }
    }
  };
  visit('');
  return { root, folders, files, links };
}

/** Unpacks a tar file, gzipped or not, into a temporary folder. */
export async function unpack(session: Session, file: string, label: string, kind: string): Promise<Tree> {
  const { extract } = await import('tar');
  const root = session.folder();
  const links = new Map<string, string>();
  let [size, entries] = [0, 0];
  const unreadable = (reason: string) => new TsibleError(withoutCredentials(`Could not unpack ${label}: ${reason}`));
  let fault: TsibleError | undefined;
  await extract({
    file,
    cwd: root,
    preserveOwner: false,
    onwarn(code, message) {
      if (code !== 'TAR_ENTRY_INFO') fault ??= unreadable(message);
    },
    filter(path, entry) {
      size += entry.size;
      if (size > LARGEST_TREE || ++entries > MOST_ENTRIES) fault ??= unreadable(`it holds more than 4 GiB or ${MOST_ENTRIES} files.`);
      if (path.split('/').includes('..')) fault ??= outside(`'${path}' in ${label}`, kind);
      if (!('linkpath' in entry) || entry.type !== 'SymbolicLink') return !fault;
      links.set(posix.join('.', path), entry.linkpath ?? '');
      return false;
    },
  }).catch((error: unknown) => {
    fault ??= unreadable(messageOf(error));
  });
  if (fault) throw fault;
  return { ...readTree(root), links };
}

export function subtree({ root, folders, files, links }: Tree, folder: string): Tree {
  const prefix = folder === '.' ? '' : `${folder}/`;
  const below = (paths: Iterable<string>) => [...paths].filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  const ownLinks = new Map(below(links.keys()).map((path) => [path, links.get(prefix + path) ?? '']));
  return { root: join(root, folder), folders: below(folders), files: below(files), links: ownLinks };
}

/**
 * Each link's target, spelt so that `..` comes only at its start. Such a link leads where it seems to, even through other
 * links, so checking the text is enough.
 */
function checkedLinks({ links }: Tree, kind: string): [string, string][] {
  return Array.from(links, ([path, target]) => {
    const reached = posix.join(posix.dirname(path), target);
    if (posix.isAbsolute(target) || leavesRoot(reached)) throw outside(`the target '${target}' of the link '${path}'`, kind);
    return [path, posix.relative(posix.join('/', posix.dirname(path)), posix.join('/', reached)) || '.'];
  });
}

/** Puts a tree, and whatever `finish` adds, in place of the destination. What was there stays unless all of it succeeds. */
export function place(tree: Tree, destination: string, kind: string, finish: (folder: string) => void = () => {}): void {
  const links = checkedLinks(tree, kind);
  mkdirSync(dirname(destination), { recursive: true });
  const staging = mkdtempSync(join(dirname(destination), '.tsible-'));
  const [fresh, old] = [join(staging, 'new'), join(staging, 'old')];
  try {
    for (const folder of ['', ...tree.folders, ...links.map(([path]) => dirname(path))])
      mkdirSync(join(fresh, folder), { recursive: true });
    for (const file of tree.files) {
      copyFileSync(join(tree.root, file), join(fresh, file));
      chmodSync(join(fresh, file), statSync(join(fresh, file)).mode & 0o100 ? 0o755 : 0o644);
    }
    finish(fresh);
    for (const [path, target] of links) symlinkSync(target, join(fresh, path));
    if (existsSync(destination)) renameSync(destination, old);
    renameSync(fresh, destination);
  } finally {
    if (existsSync(old) && !existsSync(destination)) renameSync(old, destination);
    rmSync(staging, { recursive: true, force: true });
  }
}
