import { readlinkSync } from 'node:fs';
import { posix } from 'node:path';
import {
  defineFilter,
  expandHome,
  expectList,
  expectText,
  type Filter,
  inspectPath,
  type Surroundings,
  TsibleError,
  tuple,
  type Value,
} from 'tsible/sdk';
import { basename, dirname, globFiles, joinPaths } from '../controller-paths.ts';

const MAX_LINKS = 40;

function pathFilter(name: string, summary: string, apply: (path: string, surroundings: Surroundings) => Value): Filter {
  return defineFilter({ name, summary, exact: true, apply: (input, _, { surroundings }) => apply(expectText(input, name), surroundings) });
}

function normalize(path: string): string {
  return (/^\/\/(?!\/)/.test(path) ? '/' : '') + posix.normalize(path).replace(/(?<=.)\/$/, '');
}

function splitExtension(path: string): Value {
  const extension = /\.[^.]*$/.exec(basename(path).replace(/^\.+/, ''))?.[0] ?? '';
  return tuple([path.slice(0, path.length - extension.length), extension]);
}

/** Follows links as far as the path exists. */
function realPath(path: string, { cwd }: Surroundings): string {
  const pending = joinPaths([cwd, path]).split('/');
  let resolved = '/';
  for (let links = 0; pending.length > 0;) {
    const next = posix.join(resolved, pending.shift()!);
    const target = inspectPath(next, false)?.isSymbolicLink() && links++ < MAX_LINKS ? readlinkSync(next) : undefined;
    if (target !== undefined) pending.unshift(...target.split('/'));
    resolved = target === undefined ? next : target.startsWith('/') ? '/' : resolved;
  }
  return resolved;
}

function expandVariables(path: string, { env }: Surroundings): string {
  return path.replace(/\$(?:(\w+)|\{([^}]*)\})/g, (whole, bare?: string, braced?: string) => {
    const name = bare ?? braced!;
    return Object.hasOwn(env, name) ? env[name]! : whole;
  });
}

function splitWindows(path: string): { drive: string; folder: string; name: string } {
  const [drive] = /^(?:[\\/]{2}(?:\?[\\/]UNC[\\/])?[^\\/]*(?:[\\/][^\\/]*)?|[^\\/]:)?/i.exec(path)!;
  const cut = Math.max(path.lastIndexOf('\\') + 1, path.lastIndexOf('/') + 1, drive.length);
  return { drive, folder: drive + path.slice(drive.length, cut).replace(/(?<=[^\\/])[\\/]+$/, ''), name: path.slice(cut) };
}

function commonPath(paths: string[]): string {
  if (new Set(paths.map((path) => path.startsWith('/'))).size !== 1) {
    throw new TsibleError('commonpath needs some paths, either all absolute or all relative.');
  }
  const [first = [], ...others] = paths.map((path) => path.split('/').filter((part) => part !== '' && part !== '.'));
  const end = first.findIndex((part, index) => others.some((other) => other[index] !== part));
  return (paths[0]!.startsWith('/') ? '/' : '') + first.slice(0, end < 0 ? undefined : end).join('/');
}

const pathsOf = (input: Value, user: string) => expectList(input, user).map((path) => expectText(path, user));

export const filters = [
  pathFilter('basename', 'What follows the last slash of a path.', basename),
  pathFilter('dirname', 'What precedes the last slash of a path.', dirname),
  pathFilter('normpath', 'A path without redundant slashes and dots.', normalize),
  pathFilter('splitext', 'A path without its extension, and the extension.', splitExtension),
  pathFilter('realpath', 'A path on the controller with its links followed.', realPath),
  pathFilter('expanduser', 'A path with a leading ~ replaced by that home folder on the controller.', (path, { env }) =>
    expandHome(path, env),
  ),
  pathFilter('expandvars', "A path with the controller's environment variables filled in.", expandVariables),
  pathFilter('fileglob', 'The files on the controller that match a pattern.', globFiles),
  pathFilter('win_basename', 'The last part of a Windows path.', (path) => splitWindows(path).name),
  pathFilter('win_dirname', 'All but the last part of a Windows path.', (path) => splitWindows(path).folder),
  pathFilter('win_splitdrive', 'The drive of a Windows path, and the rest.', (path) => {
    const { drive } = splitWindows(path);
    return tuple([drive, path.slice(drive.length)]);
  }),
  defineFilter({
    name: 'relpath',
    summary: 'A path as seen from another folder.',
    exact: true,
    strict: true,
    options: { start: { type: 'string', description: 'The folder to start from; the working one by default.' } },
    apply(input, { start = '.' }, { surroundings: { cwd } }) {
      if (input === '') throw new TsibleError('no path specified');
      return posix.relative(posix.resolve(cwd, start), posix.resolve(cwd, expectText(input, 'relpath'))) || '.';
    },
  }),
  defineFilter({
    name: 'path_join',
    summary: 'Parts joined into a path. An absolute part starts it anew.',
    exact: true,
    apply(input) {
      if (Array.isArray(input) && input.length === 0) throw new TsibleError('path_join needs at least one part.');
      return typeof input === 'string' ? input : joinPaths(pathsOf(input, 'path_join'));
    },
  }),
  defineFilter({
    name: 'commonpath',
    summary: 'The longest path that all of the paths lie in.',
    exact: true,
    apply: (input) => commonPath(pathsOf(input, 'commonpath')),
  }),
];
