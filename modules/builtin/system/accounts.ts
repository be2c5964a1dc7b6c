import { fail, type Host } from 'tsible/sdk';

/**
 * `lookup DATABASE KEY [id]` prints an entry and leaves it in `$entry`. Most accounts are near the top of the local file,
 * where the shell finds them without starting getent. With `$files_only` set, no directory service is asked.
 */
export const LOOKUP_FUNCTION = String.raw`lookup() {
  [ "$2" ] || return; count=0
  if [ "$files_only" ] || ! command -v getent >/dev/null; then most=-1; else most=150; fi
  [ -r "/etc/$1" ] && while [ $((count += 1)) != $most ] && { IFS= read -r entry || [ "$entry" ]; }; do
    if [ "$3" ]; then field=@{entry#*:*:}; else field=$entry; fi
    case $field in "$2":*) printf '%s\n' "$entry"; return; esac
  done <"/etc/$1"
  [ $most != -1 ] && entry=$(getent "$1" -- "$2") || return
  case $3:$2 in :*[!0-9]* | id:* | ":@{entry%%:*}") printf '%s\n' "$entry" ;; *) false; esac
}`.replaceAll('@{', '${');

/** Alpine, and any host without the shadow suite, has BusyBox's adduser and addgroup. */
export const BUSYBOX_TEST = '{ [ -e /etc/alpine-release ] || ! has useradd; } && has adduser && { part busybox; }';

export interface Group {
  readonly name: string;
  readonly gid: number;
  readonly members: readonly string[];
}

export function parseGroup(entry: string): Group {
  const [name = '', , gid, members] = entry.split(':');
  return { name, gid: Number(gid), members: members?.split(',') ?? [] };
}

/** The tools would take such a name for an option, or write it as several fields. */
export function checkName(name: string): void {
  if (name === '' || /^-|[:\n]/.test(name)) fail(`${JSON.stringify(name)} is not a valid account name.`, { name });
}

/** Changes fields of an entry, by their positions, where the host has no tool that does. */
export async function editEntry(
  host: Host,
  database: string,
  name: string,
  changes: Record<number, string | number | undefined>,
): Promise<void> {
  const path = `/etc/${database}`;
  const bad = Object.values(changes).find((value) => /[:\n]/.test(String(value)));
  if (bad !== undefined) fail(`A field of ${path} cannot hold a colon or a line break.`, { name });
  const entries = ((await host.readText(path)) ?? fail(`${path} does not exist.`)).split('\n');
  const edit = (entry: string) =>
    entry
      .split(':')
      .map((field, index) => changes[index] ?? field)
      .join(':');
  await host.write(path, entries.map((entry) => (entry.startsWith(`${name}:`) ? edit(entry) : entry)).join('\n'));
}
