import { readFileSync, type Stats } from 'node:fs';
import { defineTest, expectText, inspectPath, isVault, type Test, TsibleError, type Value } from 'tsible/sdk';

function pathTest([name, ...aliases]: [string, ...string[]], summary: string, holds: (path: string) => boolean | undefined): Test {
  // Python takes an integer for a file descriptor, so a path that YAML read as a number is not found.
  const apply = (input: Value) => (typeof input === 'bigint' && name !== 'abs' ? false : (holds(expectText(input, name)) ?? false));
  return defineTest({ name, aliases, summary, exact: true, apply });
}

function isMountPoint(path: string): boolean {
  const [own, parent] = [inspectPath(path, false), inspectPath(`${path}/..`)];
  return !!own && !!parent && !own.isSymbolicLink() && (own.dev !== parent.dev || own.ino === parent.ino);
}

function existing(path: string): Stats {
  const stats = inspectPath(path);
  if (!stats) throw new TsibleError(`No such file or directory: '${path}'`);
  return stats;
}

export const tests = [
  pathTest(['abs', 'is_abs'], 'Whether a path is absolute.', (path) => path.startsWith('/')),
  pathTest(['exists'], 'Whether a path exists on the controller, following links.', (path) => !!inspectPath(path)),
  pathTest(['link_exists'], 'Whether a path exists on the controller, even as a broken link.', (path) => !!inspectPath(path, false)),
  pathTest(['file', 'is_file'], 'Whether a path is a file on the controller.', (path) => inspectPath(path)?.isFile()),
  pathTest(['directory', 'is_dir'], 'Whether a path is a folder on the controller.', (path) => inspectPath(path)?.isDirectory()),
  pathTest(['link', 'is_link'], 'Whether a path is a symbolic link on the controller.', (path) =>
    inspectPath(path, false)?.isSymbolicLink(),
  ),
  pathTest(['mount', 'is_mount'], 'Whether a path is a mount point on the controller.', isMountPoint),
  pathTest(['vaulted_file'], 'Whether a file on the controller is a vault.', (path) => existing(path) && isVault(readFileSync(path))),
  defineTest({
    name: 'same_file',
    aliases: ['is_same_file'],
    summary: 'Whether two paths on the controller lead to one file.',
    exact: true,
    options: { f2: { type: 'string', description: 'The other path.' } },
    required: ['f2'],
    apply(input, { f2 }) {
      const [a, b] = [existing(expectText(input, 'same_file')), existing(f2)];
      return a.dev === b.dev && a.ino === b.ino;
    },
  }),
];
