import { isUtf8 } from 'node:buffer';
import { randomBytes } from 'node:crypto';
import { createReadStream, readFileSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { Readable } from 'node:stream';
import pLimit from 'p-limit';
import { toBoolean } from '../../values/convert.ts';
import type { Content, FileWrite, WriteOptions } from '../host.ts';
import type { ExecResult, Shell } from '../shell.ts';
import { addPermissions, failure } from './permissions.ts';
import { groupBy, HAS_SELINUX, inRuns, Script } from './script.ts';
import { carryBytes, encodeText } from './text.ts';

/** Content up to this size is written by the shell's own `printf`, with no process. */
const INLINE_BYTES = 64 * 1024;
const REQUEST_BYTES = 1024 * 1024;
const REQUESTS_IN_FLIGHT = 16;
const REFUSED = /Permission denied|not permitted|busy|Read-only/i;

/** Gives $2 the owner, mode and extended attributes of $1, as far as this user may. Only GNU cp can do it in one go. */
const INHERIT = `inherit() {
  cp --attributes-only --preserve=mode,ownership,xattr "$1" "$2" 2>/dev/null || {
    set -- $(stat -L -c '%u:%g %a' "$1" 2>/dev/null || stat -L -f '%u:%g %Mp%Lp' "$1") "$2"
    chown "$1" "$3" 2>/dev/null
    chmod "$2" "$3" || exit
  }
  ! ${HAS_SELINUX} || chcon --reference="$old" "$new" 2>/dev/null
}
prepare() {
  old=$1 new=$2
  if [ -d "$1" ]; then
    [ -L "$1" ] || { printf '%s: Is a directory\\n' "$1" >&2; exit 1; }
    rm -f "$1"
  elif [ -e "$1" ]; then inherit "$1" "$2"
  elif ${HAS_SELINUX}; then chcon "$(matchpathcon -n -m file "$1" 2>/dev/null)" "$2" 2>/dev/null
  fi
}`;

/** `prepare` for files that wait under their own names in the folder $1, with one `cp` for all that replace plain files. */
const PREPARE_ALL = `inherit_all() {
  ! ${HAS_SELINUX} && cp --attributes-only --preserve=mode,ownership,xattr "$@" "$to/" 2>/dev/null && return
  for p do prepare "$p" "$to/\${p##*/}"; done
}
prepare_all() {
  to=$1 i=0 held=; shift
  for p do
    i=$((i + 1))
    if [ -f "$p" ]; then held="$held \\"\\\${$i}\\""; else prepare "$p" "$to/\${p##*/}"; fi
  done
  [ -z "$held" ] || eval "inherit_all $held"
  return 0
}`;

function uniqueName(): string {
  return `.tsible-${randomBytes(8).toString('hex')}`;
}

/** The bytes that have to travel. */
function sizeOf(content: Content): number {
  if (typeof content === 'string' || content instanceof Uint8Array) return encodeText(content).length;
  return 'hostFile' in content ? 0 : statSync(encodeText(content.controllerFile)).size;
}

function printCommand(script: Script, bytes: Buffer): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return `printf %s ${script.word(bytes.toString())}`;
  // A word cannot hold a null byte, and bytes 1 and 127 are bash's own escapes.
  const escaped = carryBytes(bytes).replace(/[\0\x01\x7f\\]/g, (byte) => `\\0${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return `printf %b ${script.word(escaped)}`;
}

/** Adds the step that puts content into a file. Large content is returned, to be the script's input. */
function addContent(script: Script, content: Content, path: string): Buffer | Readable | undefined {
  const target = script.path(path);
  const inMemory = typeof content === 'string' || content instanceof Uint8Array;
  if (!inMemory && 'hostFile' in content) {
    script.add(`cat ${script.path(content.hostFile)} >|${target} || exit`);
    return undefined;
  }
  const size = sizeOf(content);
  if (size <= INLINE_BYTES) {
    const bytes = inMemory ? encodeText(content) : readFileSync(encodeText(content.controllerFile));
    // Not every shell's printf says why it failed.
    script.add(`${printCommand(script, bytes)} >|${target} || { echo 'The write failed; the disk may be full.' >&2; exit 1; }`);
    return undefined;
  }
  script.add(`cat >|${target} || exit`);
  script.add(`[ $(wc -c <${target}) -eq ${size} ] || { echo 'The transfer was cut short.' >&2; exit 1; }`);
  if (inMemory) return encodeText(content);
  return createReadStream(encodeText(content.controllerFile), { highWaterMark: REQUEST_BYTES, end: size - 1 });
}

/** A source on the host that keeps its name, so that one `cp` can take many. BusyBox's would change a mode that is left to the umask. */
function namesake({ path, content, mode }: FileWrite): string | undefined {
  const source = typeof content === 'object' && 'hostFile' in content ? content.hostFile : undefined;
  return source !== undefined && mode !== undefined && posix.basename(source) === posix.basename(path) ? source : undefined;
}

/**
 * Fills a temporary file beside each destination, and renames none until all are whole.
 * Files that share a folder wait in a private folder under their own names, so that one `mv` moves them all.
 */
async function replaceFiles(shell: Shell, files: readonly FileWrite[]): Promise<ExecResult> {
  const script = new Script();
  const unique = uniqueName();
  const folders = Array.from(
    groupBy(files, ({ path }) => posix.dirname(path)),
    ([folder, members]) => {
      const stage = `${folder}/${unique}`;
      const shared = members.length > 1;
      const temporary = ({ path }: FileWrite): string => (shared ? `${stage}/${posix.basename(path)}` : stage);
      return { folder, stage, shared, members: members.map((file) => ({ ...file, temporary: temporary(file) })) };
    },
  );
  const staged = folders.flatMap(({ members }) => members);
  const stages = folders.filter(({ shared }) => shared).map(({ stage }) => stage);

  script.add(INHERIT);
  if (stages.length > 0) script.add(PREPARE_ALL);
  // The names are kept in variables because a trap that fires inside a function sees that function's arguments.
  script.add(folders.map(({ stage }, index) => `stage${index}=${script.path(stage)}`).join(' '));
  script.add(`trap 'rm -rf ${folders.map((_, index) => `"$stage${index}"`).join(' ')}' EXIT; trap 'exit 1' HUP INT TERM PIPE; set -C`);
  script.each('mkdir -m 700', stages);
  // A new file with no mode of its own takes the user's umask. Any other is private until it is given its mode.
  for (const { path, temporary, mode } of staged) {
    if (mode === undefined) script.add(`[ -e ${script.path(path)} ] || true >${script.path(temporary)} || exit`);
  }
  script.add('umask 077');
  let stdin: Buffer | Readable | undefined;
  for (const { stage, shared, members } of folders) {
    const sources: string[] = [];
    for (const file of members) {
      script.add(`[ -e ${script.path(file.temporary)} ] || true >${script.path(file.temporary)} || exit`);
      const source = shared ? namesake(file) : undefined;
      if (source === undefined) stdin = addContent(script, file.content, file.temporary) ?? stdin;
      else sources.push(source);
    }
    const paths = members.map(({ path }) => path);
    if (shared) {
      script.each('cp', sources, script.path(`${stage}/`));
      script.each(`prepare_all ${script.path(stage)}`, paths);
    } else {
      script.add(`prepare ${script.path(paths[0]!)} ${script.path(stage)}`);
    }
  }
  addPermissions(
    script,
    staged.map((file) => ({ ...file, path: file.temporary })),
  );
  for (const { folder, shared, members } of folders) {
    script.each(
      'mv -f',
      members.map(({ temporary }) => temporary),
      script.path(shared ? `${folder}/` : members[0]!.path),
    );
  }
  script.each('rmdir', stages);
  script.add('trap - EXIT');
  return script.run(shell, { stdin });
}

function writeInPlace(shell: Shell, file: FileWrite): Promise<ExecResult> {
  const script = new Script();
  const stdin = addContent(script, file.content, file.path);
  addPermissions(script, [file]);
  return script.run(shell, { stdin });
}

async function mayWriteInPlace(shell: Shell, { unsafe }: FileWrite): Promise<boolean> {
  return unsafe ?? toBoolean((await shell.environment()).get('ANSIBLE_UNSAFE_WRITES') ?? '') === true;
}

async function writeTogether(shell: Shell, files: readonly FileWrite[]): Promise<void> {
  const [first] = files as [FileWrite];
  let reply = await replaceFiles(shell, files);
  if (reply.rc && REFUSED.test(reply.stderr) && (await mayWriteInPlace(shell, first))) {
    const replies = await Promise.all(files.map((file) => writeInPlace(shell, file)));
    reply = replies.find(({ rc }) => rc) ?? replies[0]!;
  }
  if (reply.rc) throw failure(`Could not write ${files.length > 1 ? `the files in ${posix.dirname(first.path)}` : first.path}`, reply);
}

export async function writeFiles(shell: Shell, files: readonly FileWrite[]): Promise<void> {
  // One request starts at once, so that it runs before whatever the caller asks next.
  if (files.length === 1) return writeTogether(shell, files);
  const latest = new Map(files.map((file) => [file.path, file])).values();
  const requests = inRuns(
    latest,
    ({ path, content, unsafe }) => {
      const size = sizeOf(content);
      return unsafe || size > INLINE_BYTES ? REQUEST_BYTES : size + 8 * path.length;
    },
    REQUEST_BYTES,
  );
  const limit = pLimit(REQUESTS_IN_FLIGHT);
  try {
    await limit.map(requests, (request) => writeTogether(shell, request));
  } finally {
    limit.clearQueue();
  }
}

/** The length of a stream is known only at its end, so it is checked in the shell's own folder and then put in place. */
export async function writeStream(shell: Shell, path: string, stream: Readable, options: WriteOptions): Promise<void> {
  const hostFile = `${await shell.temporaryDirectory()}/${uniqueName()}`;
  let sent = 0;
  let whole = false;
  async function* counted(): AsyncGenerator<Buffer> {
    for await (const chunk of stream as AsyncIterable<string | Buffer>) {
      const bytes = encodeText(chunk);
      sent += bytes.length;
      yield bytes;
    }
    whole = true;
  }
  try {
    const reply = await shell.script('cat >"$1" && wc -c <"$1"', [hostFile], { stdin: Readable.from(counted(), { objectMode: false }) });
    if (reply.rc || !whole || Number(reply.stdout) !== sent) throw failure(`The transfer of ${path} was cut short`, reply);
    await writeTogether(shell, [{ ...options, path, content: { hostFile } }]);
  } finally {
    await shell.exec(['rm', '-f', hostFile]);
  }
}
