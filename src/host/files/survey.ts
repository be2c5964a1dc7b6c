import { TaskFailure } from '../../sdk/plan.ts';
import type { ChecksumAlgorithm, FileStat, FileType } from '../host.ts';
import type { ExecResult } from '../shell.ts';
import { HAS_SELINUX, PRELUDE } from './script.ts';
import { decodeText } from './text.ts';

/**
 * Looks at any number of paths with one `stat` and one checksum program.
 * Its arguments are a marker, an algorithm and paths, among which a word such as `SFC` says what is wanted of those after it:
 * Stat, Follow links, Checksum, Read, read only Ordinary files. A first word that starts with P vouches that all are Plain files with plain
 * names, which saves the shell's slow walk over them. Every record of its output starts with the marker, which no file can know.
 */
export const SURVEY = `${PRELUDE}m=$1 a=$2 i=0 own= followed= sums= links=
shift 2
need() { command -v "$1" >/dev/null || { printf '%sx%s\\0' "$m" "$1"; exit; }; }
sum() {
  if command -v "\${a}sum" >/dev/null; then "\${a}sum" "$@"
  elif command -v "$a" >/dev/null; then "$a" -r "$@"
  elif [ "$a" != md5 ] && command -v shasum >/dev/null; then shasum -a "\${a#sha}" "$@"
  else need "\${a}sum"; fi
}
describe() {
  need stat
  k=$1 c=; shift
  ${HAS_SELINUX} && c=%C
  stat -c "$m$k%f:%u:%g:%s:%i:%d:%h:%.9X:%.9Y:%.9Z:%b:%o:%t,%T:%U:%G|$c|%n" "$@" ||
    [ -d /proc/self ] || stat -f "$m$k%Xp:%u:%g:%z:%i:%d:%l:%Fa:%Fm:%Fc:%b:%k:%r:%Su:%Sg||%N" "$@"
}
targets() {
  [ $# -gt 1 ] && printf '%sL' "$m" && printf '%s\\0' "$@" '' && readlink -z "$@" 2>/dev/null && return
  for p do printf '%sl%s\\0' "$m" "$p"; readlink "$p"; done
}
case $1 in P*)
  want=$1; shift; describe s "$@"
  case $want in *C*) printf '%sC' "$m"; sum "$@" 2>/dev/null ;; esac
  set -- ;;
esac
for p do
  i=$((i + 1))
  case $p in [/.]*) ;; *) want=$p; continue ;; esac
  word=" \\"\\\${$i}\\""
  if [ -L "$p" ]; then
    case $want in
      *F*) [ -e "$p" ] || continue
        case $want in *S*) followed=$followed$word; printf '%sp%s\\0' "$m" "$p"; readlink -f "$p" ;; esac ;;
      *) own=$own$word links=$links$word; continue ;;
    esac
  elif [ -e "$p" ]; then case $want in *S*) own=$own$word ;; esac
  else continue
  fi
  case $want in *C*) [ -f "$p" ] && [ -r "$p" ] && case $p in
    *[\\\\'\r\n']*) printf '%sc%s\\0' "$m" "$p"; sum <"$p" ;;
    *) sums=$sums$word ;;
  esac ;; esac
  case $want in *R*)
    if [ -d "$p" ]; then printf '%se%s\\0Is a directory' "$m" "$p"
    elif [ "$want" = FRO ] && ! [ -f "$p" ]; then printf '%se%s\\0Not an ordinary file' "$m" "$p"
    elif [ -r "$p" ]; then printf '%sr%s\\0' "$m" "$p"; cat "$p" || printf '%se%s\\0Input/output error' "$m" "$p"
    else printf '%se%s\\0Permission denied' "$m" "$p"; fi ;;
  esac
done
[ -z "$links" ] || eval "targets $links"
[ -z "$own" ] || eval "describe s $own"
[ -z "$followed" ] || eval "describe f -L $followed"
[ -z "$sums" ] || { printf '%sC' "$m"; eval "sum $sums"; }
printf '%s.' "$m"`;

const TYPES: Readonly<Record<number, FileType>> = {
  1: 'fifo',
  2: 'character',
  4: 'directory',
  6: 'block',
  8: 'file',
  10: 'link',
  12: 'socket',
};

/** GNU and BusyBox give the major and minor numbers, which Linux packs like this. */
function deviceNumber(text: string): number {
  if (text === '0,0') return 0;
  if (!text.includes(',')) return Number(text);
  const [major = 0, minor = 0] = text.split(',').map((part) => parseInt(part, 16));
  return (minor & 0xff) + major * 0x100 + (minor >> 8) * 0x100000;
}

/** A record of `stat` has its facts, the SELinux context and the path, between bars. */
function pathIn(record: string): string {
  return record.slice(record.indexOf('|', record.indexOf('|') + 1) + 1);
}

/** Makes the whole object at once, since copying one of this size is the main cost of a long listing. */
function parseStat(record: string, { path, linkTarget, resolved, checksum }: Partial<FileStat> & Pick<FileStat, 'path'>): FileStat {
  const [facts = '', context] = record.split('|', 2);
  const [bits = '', uid = '', gid = '', size, inode, device, links, atime, mtime, ctime, blocks, blockSize, special = '', owner, group] =
    facts.split(':');
  const mode = parseInt(bits, 16);
  const type = TYPES[mode >> 12] ?? 'file';
  return {
    path,
    type,
    mode: mode & 0o7777,
    uid: Number(uid),
    gid: Number(gid),
    owner: owner && owner !== 'UNKNOWN' ? owner : uid,
    group: group && group !== 'UNKNOWN' ? group : gid,
    size: Number(size),
    atime: Number(atime),
    mtime: Number(mtime),
    ctime: Number(ctime),
    inode: Number(inode),
    device: Number(device),
    links: Number(links),
    blocks: Number(blocks),
    blockSize: Number(blockSize),
    deviceType: deviceNumber(special),
    context: context?.includes(':') ? context : undefined,
    linkTarget,
    resolved,
    checksum: type === 'file' ? checksum : undefined,
  };
}

function line(bytes: Buffer): string {
  const text = decodeText(bytes);
  return text.endsWith('\n') ? text.slice(0, -1) : text;
}

/** What the runs of `SURVEY` with one marker found, by the paths that they were given. */
export class Survey {
  readonly marker = `@${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}@`;
  readonly #own = new Map<string, string>();
  readonly #followed = new Map<string, string>();
  readonly #targets = new Map<string, string>();
  readonly #resolved = new Map<string, string>();
  readonly #checksums = new Map<string, string>();
  readonly #contents = new Map<string, Buffer>();
  readonly #unreadable = new Map<string, string>();

  /** Takes in a reply, and tells whether it ran to its end. */
  take({ stdoutBytes: output }: ExecResult): boolean {
    let kind = '';
    const marker = Buffer.from(this.marker);
    for (let at = output.indexOf(marker); at >= 0;) {
      const start = at + marker.length;
      at = output.indexOf(marker, start);
      kind = String.fromCharCode(output[start]!);
      this.#takeRecord(kind, output.subarray(start + 1, at < 0 ? undefined : at));
    }
    return kind === '.';
  }

  #takeRecord(kind: string, record: Buffer): void {
    if (kind === 's' || kind === 'f') {
      const text = line(record);
      (kind === 's' ? this.#own : this.#followed).set(pathIn(text), text);
    } else if (kind === 'C') {
      for (const [, sum, path] of decodeText(record).matchAll(/([\da-f]+) [ *]?([^\n]*)\n/g)) this.#checksums.set(path!, sum!);
    } else if (kind === 'L') {
      // Where `readlink` failed or takes only one link, a record for each follows, and overrides these.
      const fields = decodeText(record).split('\0');
      const count = fields.indexOf('');
      for (const [index, path] of fields.slice(0, count).entries()) this.#targets.set(path, fields[count + 1 + index] ?? '');
    } else if (kind !== '.') {
      const end = record.indexOf(0);
      const subject = decodeText(record.subarray(0, end));
      const body = record.subarray(end + 1);
      if (kind === 'l') this.#targets.set(subject, line(body));
      else if (kind === 'p') this.#resolved.set(subject, line(body));
      else if (kind === 'c') this.#checksums.set(subject, line(body).split(' ')[0]!);
      else if (kind === 'r') this.#contents.set(subject, body);
      else if (kind === 'e') this.#unreadable.set(subject, line(body));
      else throw new TaskFailure(`Failed to find required executable "${subject}" on the host.`);
    }
  }

  paths(): string[] {
    return [...new Set([...this.#own.keys(), ...this.#followed.keys()])];
  }

  stat(path: string, shownAs: string, follow?: boolean, checksum?: ChecksumAlgorithm): FileStat | undefined {
    const own = this.#own.get(path);
    const isLink = !own || TYPES[parseInt(own, 16) >> 12] === 'link';
    const record = follow && isLink ? this.#followed.get(path) : own;
    if (record === undefined) return undefined;
    return parseStat(record, {
      path: shownAs,
      linkTarget: follow ? undefined : this.#targets.get(path),
      resolved: follow ? this.#resolved.get(path) : undefined,
      checksum: checksum && this.#checksums.get(path),
    });
  }

  hasRefused(path: string): boolean {
    return this.#unreadable.has(path);
  }

  content(path: string, shownAs: string): Buffer | undefined {
    const reason = this.#unreadable.get(path);
    if (reason) throw new TaskFailure(`Cannot read '${shownAs}': ${reason}`);
    return this.#contents.get(path);
  }
}
