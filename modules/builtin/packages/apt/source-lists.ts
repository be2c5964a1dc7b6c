import { decodeText, fail, type Host } from 'tsible/sdk';

export interface SourceLists {
  /** Where new files go, with a slash at the end. */
  readonly folder: string;
  readonly codename: string;
  readonly files: ReadonlyMap<string, string>;
}

const READ = `command -v apt-config >/dev/null || exit 127
eval "$(apt-config shell main Dir::Etc::sourcelist/f parts Dir::Etc::sourceparts/d)"
printf '%s\\0%s\\0' "$parts" "$(. /etc/os-release 2>/dev/null; echo "\${UBUNTU_CODENAME:-$VERSION_CODENAME}")"
for file in "$main" "$parts"*.list; do
  if [ -f "$file" ]; then printf '%s\\0' "$file"; cat <"$file" || exit; printf '\\0'; fi
done`;

export async function readSourceLists(host: Host): Promise<SourceLists> {
  const { rc, stdoutBytes, stderr } = await host.script(READ);
  if (rc !== 0)
    fail(rc === 127 ? 'Failed to find required executable "apt-config" on the host.' : `Could not read apt's sources: ${stderr.trim()}`);
  const [folder = '', codename = '', ...rest] = decodeText(stdoutBytes).split('\0').slice(0, -1);
  return { folder, codename, files: new Map(rest.flatMap((path, at) => (at % 2 === 0 ? [[path, rest[at + 1] ?? ''] as const] : []))) };
}

/** The source that a line names, with its spacing evened out, even if it is commented out. */
export function sourceOf(line: string): { source: string; enabled: boolean } | undefined {
  const [, hash, source] = /^\s*(#?)\s*(deb(?:-src)?\s[^#]*)/.exec(line) ?? [];
  return source === undefined ? undefined : { source: source.trim().replaceAll(/\s+/g, ' '), enabled: !hash };
}

/** A file name made of a source's address, less its scheme and credentials. */
export function filenameFor(source: string): string {
  const [address = ''] = source
    .replace(/^deb(-src)? /, '')
    .replaceAll(/\[[^\]]+\]|\w+:\/\//g, '')
    .trim()
    .split(' ');
  return (address.replace(/^[^@]*@/, '').match(/[a-z\d]+/gi) ?? []).join('_');
}

/** The files that have to change, each with its new text; an empty one is to be deleted. Other lines stay as they are. */
export function editSources(files: SourceLists['files'], source: string, present: boolean, newFile: string): Map<string, string> {
  const matches = (line: string) => sourceOf(line)?.source === source;
  const lines = Array.from(files, ([path, text]) => [path, text.split(/(?<=\n)/)] as const);
  const all = lines.flatMap(([, own]) => own).filter(matches);
  if (present && all.length === 0) return new Map([[newFile, `${(files.get(newFile) ?? '').replace(/(?<=[^\n])$/, '\n')}${source}\n`]]);
  const edit = (line: string) => (!matches(line) ? line : present ? line.replace(/^\s*#\s*/, '') : sourceOf(line)?.enabled ? '' : line);
  return new Map(lines.map(([path, own]) => [path, own.map(edit).join('')] as const).filter(([path, text]) => text !== files.get(path)));
}
