import { posix } from 'node:path';
import type { Shell } from '../shell.ts';
import { operand, PRELUDE } from './script.ts';
import { decodeText } from './text.ts';

const WHICH = `case $1 in */*) [ -f "$1" ] && [ -x "$1" ] && printf %s "$1"; exit ;; esac
folders=$PATH:/sbin:/usr/sbin:/usr/local/sbin:
while [ -n "$folders" ]; do
  folder=\${folders%%:*} folders=\${folders#*:}
  if [ -n "$folder" ] && [ -f "$folder/$1" ] && [ -x "$folder/$1" ]; then printf %s "\${folder%/}/$1"; exit; fi
done`;

export async function findProgram(shell: Shell, program: string): Promise<string | undefined> {
  return (await shell.script(WHICH, [program])).stdout || undefined;
}

async function homeOf(shell: Shell, user: string): Promise<string | undefined> {
  if (!user) return (await shell.environment()).get('HOME') ?? (await shell.identity()).home;
  if (!/^\w[\w.@-]*$/.test(user)) return undefined;
  const { stdout } = await shell.script('eval "home=~$1"; printf %s "$home"', [user]);
  return stdout.startsWith('/') ? stdout : undefined;
}

export async function expandPath(shell: Shell, path: string): Promise<string> {
  const variables = path.includes('$') ? await shell.environment() : undefined;
  const expanded = path.replace(/\$(\w+|\{[^}]*\})/g, (all, name: string) => variables?.get(name.replace(/^\{|\}$/g, '')) ?? all);
  const [, user, rest] = /^~([^/]*)(.*)$/s.exec(expanded) ?? [];
  const home = user === undefined ? undefined : await homeOf(shell, user);
  return home === undefined ? expanded : home.replace(/\/+$/, '') + rest || '/';
}

/** `readlink -f` differs between systems where a path is missing, so this resolves the part that exists and keeps the rest. */
const REAL_PATH = `${PRELUDE}p=$1 rest= hops=0
while :; do
  if [ -d "$p" ] && cd -P "$p" 2>/dev/null; then printf '%s/%s' "$PWD" "$rest"; exit; fi
  if [ -L "$p" ] && [ $((hops += 1)) -le 40 ]; then
    target=$(readlink "$p"; echo .); target=\${target%??}
    case $target in /*) p=$target ;; *) p=\${p%/*}/$target ;; esac
  else
    case $p in /|.) printf '%s/%s' "$p" "$rest"; exit ;; esac
    rest=\${p##*/}/$rest p=\${p%/*}; p=\${p:-/}
  fi
done`;

export async function realPath(shell: Shell, path: string): Promise<string> {
  const { stdoutBytes } = await shell.script(REAL_PATH, [operand(path)]);
  return posix.normalize(decodeText(stdoutBytes)).replace(/(?<=.)\/$/s, '');
}
