/** What a pool asks of its shells on its own account. */
import { TsibleError } from '../../errors/errors.ts';
import type { Identity } from '../shell.ts';

export const IDENTITY = `{ read -r s </proc/sys/kernel/ostype; } 2>/dev/null || s=$(uname -s)
printf '%s\\0' "$s" "$HOME" "$PWD"; umask; exec id`;

export function parseIdentity(output: Buffer): Identity {
  const [system = '', home = '', cwd = '', rest = ''] = output.toString().split('\0');
  const [, umask, uid, user = uid, gid] = /^(\d+)\nuid=(\d+)(?:\((.*?)\))? gid=(\d+)/.exec(rest) ?? [];
  if (umask === undefined || user === undefined) throw new TsibleError("Could not tell who the shell runs as: 'id' did not answer.");
  return { uid: Number(uid), gid: Number(gid), user, home, cwd, umask: Number.parseInt(umask, 8), system };
}

export const ENVIRONMENT = `[ -r /proc/self/environ ] && exec cat /proc/self/environ
env -0 2>/dev/null || awk 'BEGIN { for (name in ENVIRON) printf "%s=%s%c", name, ENVIRON[name], 0 }'`;

export function parseEnvironment(output: Buffer): Map<string, string> {
  const entries = output
    .toString()
    .split('\0')
    .filter((entry) => entry.includes('='));
  return new Map(entries.map((entry) => [entry.slice(0, entry.indexOf('=')), entry.slice(entry.indexOf('=') + 1)]));
}

/** Each argument may start with `~` or `$HOME`. */
export const MAKE_TEMPORARY = `umask 077
for base; do
  case $base in '~' | '~/'*) base=$HOME\${base#?};; '$HOME'*) base=$HOME\${base#?????};; esac
  case $base in /*) ;; *) base=$PWD/$base;; esac
  { [ -d "$base" ] || mkdir -p "$base"; } && mktemp -d "\${base%/}/ansible-tmp-XXXXXXXXXX" && exit
done 2>/dev/null`;
