import { randomUUID } from 'node:crypto';
import { fail, type Host } from 'tsible/sdk';

/** What to find out about a host. Paths are shell words, so they may hold globs. */
export interface Probe {
  /** Text files. All of a survey's are read by one `grep`. */
  readonly files?: readonly string[];
  readonly exists?: readonly string[];
  /** Paths whose link targets and inodes matter. All of a survey's are read by one `ls`. */
  readonly links?: readonly string[];
  readonly programs?: readonly string[];
  /**
   * Shell text. `part NAME` starts a named piece of output, `ask NAME COMMAND...` makes one of all that a command prints,
   * `has PROGRAM` tests for a program, and `need PROGRAM` fails the task without it.
   */
  readonly script?: string;
  /** Like `script`, but run while the environment is still the task's own. */
  readonly prelude?: string;
}

export function lines(text: string | undefined): string[] {
  return text ? text.split(/\r?\n/).filter((line) => line.trim() !== '') : [];
}

export function words(text: string | undefined): string[] {
  return text?.match(/\S+/g) ?? [];
}

/** The trimmed halves of each line that holds the separator. */
export function pairs(text: string | undefined, separator: string): [string, string][] {
  return lines(text).flatMap((line): [string, string][] => {
    const at = line.indexOf(separator);
    return at < 0 ? [] : [[line.slice(0, at).trim(), line.slice(at + separator.length).trim()]];
  });
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The answers to a set of probes. */
export class Survey {
  readonly parts: ReadonlyMap<string, string>;
  readonly #files = new Map<string, string>();
  readonly #links = new Map<string, { inode: number; target: string | undefined }>();
  readonly #present: Set<string>;
  readonly #children = new Map<string, Set<string>>();

  constructor(parts: ReadonlyMap<string, string>) {
    this.parts = parts;
    this.#present = new Set(lines(parts.get('exists')));
    for (const line of parts.get('files')?.split('\n') ?? []) {
      const at = line.indexOf(':');
      const path = line.slice(0, at);
      if (at > 0) this.#files.set(path, `${this.#files.get(path) ?? ''}${line.slice(at + 1)}\n`);
    }
    for (const line of lines(parts.get('links'))) {
      const [path = '', target] = line.slice(line.indexOf(' /') + 1).split(' -> ');
      this.#links.set(path, { inode: Number.parseInt(line, 10), target });
    }
    for (const path of [...this.#present, ...this.#files.keys(), ...this.#links.keys()]) this.#index(path);
  }

  #index(path: string): void {
    const at = path.lastIndexOf('/');
    if (at <= 0) return;
    const parent = path.slice(0, at);
    if (!this.#children.has(parent)) {
      this.#children.set(parent, new Set());
      this.#index(parent);
    }
    this.#children.get(parent)?.add(path.slice(at + 1));
  }

  /** A file's trimmed text; nothing if it is missing, unreadable or blank. */
  text(path: string): string | undefined {
    return this.#files.get(path)?.trim() || undefined;
  }

  exists(path: string): boolean {
    return this.#present.has(path);
  }

  has(program: string): boolean {
    return this.#present.has(program);
  }

  link(path: string): string | undefined {
    return this.#links.get(path)?.target;
  }

  inode(path: string): number | undefined {
    return this.#links.get(path)?.inode;
  }

  /** What the survey came across in a folder. */
  names(directory: string): string[] {
    return [...(this.#children.get(directory) ?? [])].sort();
  }

  /** A part's trimmed output; nothing if the script never started it. */
  output(part: string): string | undefined {
    return this.parts.get(part)?.trim();
  }

  /** The exit status of a command that `ask` ran. */
  status(part: string): number {
    return Number(this.output(`status ${part}`));
  }
}

function assemble(probes: readonly Probe[]): string {
  const all = (key: keyof Probe) => [...new Set(probes.flatMap((probe) => probe[key] ?? []))];
  const step = (key: keyof Probe, text: (list: string) => string) => (all(key).length > 0 ? [text(all(key).join(' '))] : []);
  return [
    'mark=$1; shift',
    String.raw`part() { printf '\n%s%s\n' "$mark" "$1"; }`,
    'has() { command -v "$1" >/dev/null; }',
    'need() { has "$1" || { part missing; printf \'"%s" in paths: %s\' "$1" "$PATH"; exit; }; }',
    'ask() { asked=$1; shift; part "$asked"; "$@" 2>&1; status=$?; part "status $asked"; echo $status; return $status; }',
    // A host with thousands of disks or interfaces has more paths than one command can take.
    String.raw`each() { tool=$1; shift; $tool "$@"; [ $? -lt 3 ] || printf '%s\0' "$@" | xargs -0 $tool; }`,
    ...all('prelude'),
    'export LC_ALL=C PATH="$PATH:/sbin:/usr/sbin:/usr/local/sbin"; unset QUOTING_STYLE GREP_OPTIONS CLICOLOR_FORCE',
    'part exists',
    ...step('exists', (list) => String.raw`for f in ${list}; do [ -e "$f" ] && printf '%s\n' "$f"; done`),
    ...step('programs', (list) => `for f in ${list}; do has $f && echo $f; done`),
    ...step('files', (list) => `need grep; part files; each 'grep -as ^ /dev/null' ${list}`),
    ...step('links', (list) => `need ls; part links; each 'ls -dlni' ${list}`),
    ...all('script'),
    'part end',
  ].join('\n');
}

/** Answers every probe in one round trip. Scripts get `args` as `$1`, `$2`... */
export async function survey(host: Host, probes: readonly Probe[], args: readonly string[] = []): Promise<Survey> {
  // No file or program can know the mark, so none can pass its text off as another part.
  const mark = `${randomUUID()}:`;
  const { stdout, stderr } = await host.script(assemble(probes), [mark, ...args]);
  const pieces = stdout.split(`\n${mark}`).slice(1);
  const parts = new Map(pieces.map((piece) => [piece.slice(0, piece.indexOf('\n')), piece.slice(piece.indexOf('\n') + 1)]));
  if (parts.has('missing')) fail(`Failed to find required executable ${parts.get('missing')}`);
  // Half an answer would read as "not there", and a module would act on that.
  if (!parts.has('end')) fail(`Could not examine the host: ${stderr.trim()}`);
  return new Survey(parts);
}
