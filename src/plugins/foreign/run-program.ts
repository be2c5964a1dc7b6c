import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import type { Host } from '../../host/host.ts';
import { quote } from '../../host/words.ts';
import { fail } from '../../sdk/plan.ts';
import { formatJson } from '../../values/json.ts';
import { repr, str } from '../../values/text.ts';
import type { Dict } from '../../values/value.ts';
import { argumentsOf, type ForeignCall, type Output } from './call.ts';
import { JSON_PLACEHOLDER, type ModuleFile } from './module-file.ts';

const ANSIBLE_VERSION = '2.20.0';

/** The arguments arrive on standard input, and rest in a folder that only the user can enter. */
const BEGIN = `folder=$1 spare=; shift; trap 'rm -rf "$folder" \${spare:+"$spare"}' EXIT; trap exit HUP TERM
mkdir -m 700 "$folder" && cat >"$folder/args" || exit`;
const RUN_SCRIPT = `${BEGIN}\n"$@" "$folder/args" </dev/null`;
/** On a `noexec` mount no file counts as executable. */
const RUN_BINARY = `${BEGIN}
program=$1
for base in /var/tmp /tmp "$HOME" /dev/shm /run; do
  [ ! -x "$program" ] || break
  [ -z "$spare" ] || rm -rf "$spare"
  spare=$(mktemp -d "$base/tsible.XXXXXX" 2>/dev/null) && cp "$1" "$spare" && program=$spare/\${1##*/}
done
"$program" "$folder/args" </dev/null`;
const STORE = 'mkdir -m 700 "${1%/*}" && cat >"$1" && chmod 700 "$1"';

/** Sends a module once to each user of a host. */
async function store(host: Host, folder: string, file: ModuleFile, content: Buffer, variant: string): Promise<string> {
  const key = `module ${folder} ${file.path} ${variant}`;
  const send = async (): Promise<string> => {
    const path = `${folder}/${randomUUID()}/${basename(file.path)}`;
    const { rc, stderr } = await host.script(STORE, [path], { stdin: content, withoutEnvironment: true });
    return rc === 0 ? path : fail(`Could not copy the module ${basename(file.path)} to the host: ${stderr.trim()}`);
  };
  const known = host.memo.get(key) as string | undefined;
  const path = known ?? (await send());
  host.memo.set(key, path);
  return path;
}

function embed(source: string, args: Dict): string {
  const json = formatJson(args);
  const specialFileSystems = args.get('_ansible_selinux_special_fs') as string[];
  const fillings = new Map([
    [JSON_PLACEHOLDER, json],
    ['"<<INCLUDE_ANSIBLE_MODULE_COMPLEX_ARGS>>"', repr(json)],
    ['"<<ANSIBLE_VERSION>>"', repr(ANSIBLE_VERSION)],
    ['<<SELINUX_SPECIAL_FILESYSTEMS>>', specialFileSystems.join()],
  ]);
  return source.replace(new RegExp([...fillings.keys()].join('|'), 'g'), (mark) => fillings.get(mark)!);
}

/** An old-style module usually has its shell read this, so a name is quoted like a value. */
const keyValues = (args: Dict): string => Array.from(args, ([key, value]) => `${quote(str(key))}=${quote(str(value))} `).join('');

/** Runs a module that is a program of its own, with a file of arguments. A binary has no `interpreter`. */
export async function runProgram(call: ForeignCall, file: ModuleFile, interpreter: readonly string[]): Promise<Output> {
  const { host } = call;
  const base = await host.temporaryDirectory();
  const folder = `${base}/${randomUUID()}`;
  const args = argumentsOf(call, ANSIBLE_VERSION, `${folder}/`);
  const run = (script: string, words: readonly string[], stdin: string | Buffer) =>
    host.script(script, [folder, ...words], { stdin, isolated: true });
  if (file.style === 'binary') return run(RUN_BINARY, [await store(host, base, file, file.content, '')], formatJson(args));
  // Perl obeys the first line even when it is started by name.
  const shebang = `#!${interpreter.join(' ')}`;
  const content = Buffer.concat([Buffer.from(shebang), file.content.subarray(file.content.indexOf('\n'))]);
  if (file.style === 'embedded-json') return run(RUN_SCRIPT, interpreter, Buffer.from(embed(content.toString('latin1'), args), 'latin1'));
  const path = await store(host, base, file, content, shebang);
  return run(RUN_SCRIPT, [...interpreter, path], file.style === 'json' ? formatJson(args) : keyValues(args));
}
