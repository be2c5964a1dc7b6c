import { TaskFailure } from '../../sdk/plan.ts';
import type { ChecksumAlgorithm, FileStat, StatOptions } from '../host.ts';
import type { Shell } from '../shell.ts';
import { inRuns, operand } from './script.ts';
import { Survey, SURVEY } from './survey.ts';

/** Only one owner's calls keep their order, so a look must not travel with another's. */
function memoKey(shell: Shell): string {
  return `files.looks:${shell.owner}`;
}

export function wanted({ follow, checksum }: StatOptions): string {
  return `S${follow ? 'F' : ''}${checksum ? 'C' : ''}`;
}

/** The looks that wait to be sent together. The items of a loop share it. */
class Batch {
  algorithm: ChecksumAlgorithm | undefined;
  readonly answer: Promise<Survey>;
  readonly #shell: Shell;
  readonly #looks = new Map<string, readonly [want: string, path: string]>();
  readonly #timer = setImmediate(() => this.send());
  #settle!: (survey: Promise<Survey>) => void;

  constructor(shell: Shell) {
    this.#shell = shell;
    this.answer = new Promise((resolve) => (this.#settle = resolve));
  }

  add(want: string, path: string): void {
    this.#looks.set(want + path, [want, path]);
  }

  send(): void {
    clearImmediate(this.#timer);
    if (waiting(this.#shell) === this) this.#shell.memo.delete(memoKey(this.#shell));
    this.#settle(this.#ask());
  }

  async #ask(): Promise<Survey> {
    const survey = new Survey();
    await Promise.all(
      inRuns(this.#looks.values(), ([, path]) => path.length).map(async (run) => {
        const words = run.flatMap(([want, path], index) => (want === run[index - 1]?.[0] ? [path] : [want, path]));
        const reply = await this.#shell.script(SURVEY, [survey.marker, this.algorithm ?? 'sha1', ...words]);
        if (!survey.take(reply)) throw new TaskFailure(`Could not look at ${run[0]![1]}: ${reply.stderr.trim() || `status ${reply.rc}`}`);
      }),
    );
    return survey;
  }
}

function waiting(shell: Shell): Batch | undefined {
  return shell.memo.get(memoKey(shell)) as Batch | undefined;
}

/** Sends the waiting looks now, so that they run before whatever is asked next. */
export function sendLooks(shell: Shell): void {
  waiting(shell)?.send();
}

function look(shell: Shell, want: string, path: string, algorithm?: ChecksumAlgorithm): Promise<Survey> {
  if (algorithm && (waiting(shell)?.algorithm ?? algorithm) !== algorithm) sendLooks(shell);
  const batch = waiting(shell) ?? new Batch(shell);
  shell.memo.set(memoKey(shell), batch);
  batch.algorithm ??= algorithm;
  batch.add(want, path);
  // Another task's look may be what fails the batch.
  return shell.defer ? batch.answer.catch(shell.defer) : batch.answer;
}

export async function statPath(shell: Shell, path: string, options: StatOptions = {}): Promise<FileStat | undefined> {
  if (!path) return undefined;
  const name = operand(path);
  return (await look(shell, wanted(options), name, options.checksum)).stat(name, path, options.follow, options.checksum);
}

export async function readPath(shell: Shell, path: string): Promise<Buffer | undefined> {
  if (!path) return undefined;
  const name = operand(path);
  // A pipe or device may never end, and gives what it has only once.
  const survey = await look(shell, shell.defer ? 'FRO' : 'FR', name);
  if (survey.hasRefused(name)) shell.defer?.();
  return survey.content(name, path);
}
