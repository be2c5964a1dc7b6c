import { TaskFailure } from '../../sdk/plan.ts';
import type { ExecOptions, ExecResult, Shell } from '../shell.ts';

/** The task's `environment` may hold any PATH and locale, but these scripts need the standard tools and their English. */
export const PRELUDE = 'PATH=$PATH:/usr/bin:/bin:/usr/sbin:/sbin; export PATH LC_ALL=C\n';

export const HAS_SELINUX = '[ -e /sys/fs/selinux/enforce ]';

/** With room to spare below the shortest limit on a program's arguments. */
const ARGUMENT_CHARACTERS = 60_000;

/** A path that no program can take for an option. */
export function operand(path: string): string {
  if (path.includes('\0')) throw new TaskFailure(`A path cannot hold a null byte: ${JSON.stringify(path)}`);
  return path.startsWith('/') || path.startsWith('./') ? path : `./${path}`;
}

/** Splits items into runs that each fit one argument list. */
export function inRuns<Item>(items: Iterable<Item>, size: (item: Item) => number, limit = ARGUMENT_CHARACTERS): Item[][] {
  const runs: Item[][] = [];
  let room = 0;
  for (const item of items) {
    const needed = size(item) + 10;
    if (needed > room) {
      runs.push([]);
      room = limit;
    }
    runs.at(-1)!.push(item);
    room -= needed;
  }
  return runs;
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Shell text that is put together step by step. Data never enters the text: it is referred to as `${N}`. */
export class Script {
  readonly #lines: string[] = [];
  readonly #positions = new Map<string, number>();

  word(value: string): string {
    if (!this.#positions.has(value)) this.#positions.set(value, this.#positions.size + 1);
    return `"\${${this.#positions.get(value)}}"`;
  }

  path(path: string): string {
    return this.word(operand(path));
  }

  add(line: string): void {
    this.#lines.push(line);
  }

  /** Runs a command on any number of paths, in as few processes as will do, and stops the script if it fails. */
  each(command: string, paths: readonly string[], last = ''): void {
    for (const run of inRuns(paths, (path) => path.length)) {
      this.add(`${command} ${run.map((path) => this.path(path)).join(' ')} ${last} || exit`);
    }
  }

  run(shell: Shell, options?: ExecOptions): Promise<ExecResult> {
    return shell.script(PRELUDE + this.#lines.join('\n'), [...this.#positions.keys()], options);
  }
}
