/** The shell text that a session sends. Wire text holds one byte in each character. */
import { TsibleError } from '../../errors/errors.ts';
import { encodeText } from '../files/text.ts';
import { quote } from '../words.ts';
import { KILL_TREE, OWN_PID } from './stopping.ts';

/** What to run, and in which surroundings. */
export interface Command {
  /** Shell text, for which `words` are the arguments. Without it they are a program and its arguments. */
  readonly script?: string;
  readonly words: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  readonly umask?: string;
  readonly isolated?: boolean;
  /** A shell that is out of date says so instead, and runs nothing more. */
  readonly needsFreshShell?: boolean;
}

/** A mark is `\x1e`, the session's token, the request's number, `:`, one of these, a value and a newline. */
export const Mark = { end: 'e', status: 's', relay: 'r', hungry: 'h', stale: 'o' } as const;

/** What a login and a become method read. Ansible goes through them for every task, so a shell older than these is out of date. */
const LOGIN_FILES = `/etc/environment /etc/default/locale /etc/locale.conf /etc/security/limits.conf
/etc/security/limits.d /etc/sudoers /etc/sudoers.d /etc/profile /etc/profile.d /etc/bash.bashrc /etc/bashrc ~/.bashrc ~/.profile
~/.bash_profile ~/.zshenv`.replaceAll('\n', ' ');

/**
 * A file under /proc has the time at which it was first opened. One that is dated in the future would never stop being newer.
 * Accounts and groups make no difference to root.
 */
const WATCH_LOGIN = `_ts_age=/proc/$$/statm; _ts_old=false; _ts_r='/etc/passwd /etc/group'; [ ! -w /etc/passwd ] || _ts_r=
if [ -r $_ts_age ]; then exec 6<$_ts_age; for _ts_x in $_ts_r ${LOGIN_FILES}; do
case $_ts_x in *[!a-zA-Z0-9/._-]*) ;; *) [ $_ts_x -nt $_ts_age ] || _ts_old="[ $_ts_x -nt $_ts_age ]||$_ts_old";; esac; done; fi
eval "_ts_stale() { $_ts_old; }"`;

/**
 * The session's own standard error is dropped, and descriptor 9 is the real one.
 * `_ts_apart` relays a command's output through two pipes. A shell tells death by a signal from `exit 137` only by
 * complaining of it, so the complaint is caught.
 */
export function prologue(token: string): string {
  return `exec 9>&2 2>/dev/null
_ts_mark() { printf '\\036${token}%s:%s\\n' "$1" "$2"; }
${WATCH_LOGIN}
_ts_fresh() { _ts_stale || return 0; _ts_mark $1 ${Mark.stale}; cat >/dev/null; exit; }
_ts_end() { _ts_mark $1 ${Mark.end}$2; _ts_mark $1 ${Mark.end} >&9; }
${OWN_PID}
_ts_relay() { _ts_pid; _ts_mark $1 ${Mark.relay}$_ts_p; exec cat 7>&- 9>&-; }
_ts_status() {
_ts_x=; while read -r _ts_r; do case $_ts_r in =*) break;; esac; _ts_x=1; done; _ts_r=\${_ts_r#=}
[ -z "$_ts_x" ] || [ "$_ts_r" -le 128 ] || _ts_r=$((128 - _ts_r))
_ts_mark $1 ${Mark.status}$_ts_r >&7; _ts_mark $1 ${Mark.status} >&8; }
_ts_apart() { { {
{ (_ts_body) >&7 2>&8 6<&- 7>&- 8>&- 9>&-; echo "=$?"; } 2>&1 | _ts_status $1
} 8>&1 | _ts_relay $1 >&9; } 7>&1 | _ts_relay $1; }
_ts_quit() { trap '' HUP PIPE TERM; [ -z "$_ts_tmp" ] || eval "rm -rf $_ts_tmp"; _ts_tmp=; exit; }
_ts_tmp=; trap _ts_quit EXIT HUP PIPE TERM
[ -r "$PWD" ] || cd "$HOME" || cd /tmp
_ts_end 0 $$
`;
}

/**
 * Copies counted segments from the session's input, asking for each, since the shell and `head` may both read ahead.
 * If they stop short the command is ended, or it would take half a file for the whole.
 */
function feeder(id: number): string {
  return `{ trap '' PIPE; while _ts_mark ${id} ${Mark.hungry} >&9; read -r _ts_n && [ "$_ts_n" -ge 0 ] || { _ts_pid; _ts_kill $$ $_ts_p; exit; }
[ "$_ts_n" -gt 0 ]; do head -c "$_ts_n" || { _ts_pid; _ts_kill $$ $_ts_p; kill -9 $$; exit; }; done; }`;
}

function toWire(text: string): string {
  return Buffer.byteLength(text) === text.length ? text : encodeText(text).toString('latin1');
}

function word(text: string): string {
  if (text.includes('\0')) throw new TsibleError('A command, path or environment value cannot hold a null byte.');
  return `'${toWire(text).replaceAll("'", "'\\''")}'`;
}

/** Bytes 1 and 127 are bash's own escapes, and a leading dash would be an option. */
function printBytes(bytes: string): string {
  return `printf '${bytes.replace(/[\0\x01\x7f'\\%]|^-/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}'`;
}

/** Sets up the command's surroundings. */
export function preamble({ env, cwd, umask }: Command): string {
  let text = '';
  if (cwd !== undefined) text += `cd -P ${word(cwd.startsWith('/') ? cwd : `./${cwd}`)} || exit 126; unset OLDPWD; `;
  if (umask !== undefined) text += `umask ${word(umask)} || exit 126; `;
  for (const [name, value] of Object.entries(env ?? {})) {
    if (!/^[A-Za-z_]\w*$/.test(name)) throw new TsibleError(`'${name}' is not a valid name for an environment variable.`);
    text += `export ${name}=${word(value)}; `;
  }
  return text;
}

export function execLine(argv: readonly string[]): string {
  return `exec ${argv.map(word).join(' ')}`;
}

/** A larger shell forks more slowly. */
const REMEMBERED_BYTES = 256 * 2 ** 10;
const LONGEST_REMEMBERED = 8 * 2 ** 10;

/** Writes one session's requests. A script is sent once and kept in a variable, since bash reads its input a byte at a time. */
export class RequestWriter {
  readonly #scripts = new Map<string, string>();
  #room = REMEMBERED_BYTES;

  /** The braces keep a request that was cut short from running. */
  request(id: number, command: Command, stdin: string | { streamed: true } | undefined): string {
    const surroundings = preamble(command);
    const { script, words } = command;
    const start = script === undefined ? execLine(words) : `set -- ${words.map(word).join(' ')}; `;
    const [definition, evaluation] = script === undefined ? ['', ''] : this.#script(script);
    const run = command.isolated ? `_ts_apart ${id}` : '(_ts_body) 2>&9 6<&- 9>&-';
    let line = `${run} </dev/null`;
    if (typeof stdin === 'string') line = `${printBytes(stdin)} 9>&- | ${run}`;
    // Whatever the command leaves unread is drained, or the session would take it for requests.
    else if (stdin) line = `${KILL_TREE}\n${feeder(id)} | (${run}; _ts_r=$?; cat >/dev/null; exit $_ts_r)`;
    const check = command.needsFreshShell ? `_ts_fresh ${id}; ` : '';
    return `{ ${check}${definition}_ts_body() { ${surroundings}${start}${evaluation}; }; ${line}; _ts_end ${id} $?; }\n`;
  }

  /** Has the session remove `path` as it ends, however it ends. */
  static removeAtExit(path: string): string {
    return `{ _ts_tmp=$_ts_tmp${word(` ${quote(path)}`)}; }\n`;
  }

  #script(text: string): [definition: string, evaluation: string] {
    const known = this.#scripts.get(text);
    if (known) return ['', known];
    const quoted = word(text);
    if (text.length > Math.min(this.#room, LONGEST_REMEMBERED)) return ['', `eval ${quoted}`];
    this.#room -= text.length;
    const name = `_ts_s${this.#scripts.size}`;
    this.#scripts.set(text, `eval "$${name}"`);
    return [`${name}=${quoted}; `, `eval "$${name}"`];
  }
}
