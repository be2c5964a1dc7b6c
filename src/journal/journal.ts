import { resolve } from 'node:path';
import type { Config } from '../config/config.ts';
import type { RunEvent } from '../engine/events.ts';
import type { TaskOutcome } from '../engine/task-outcome.ts';
import { type Execution, statusOf } from '../engine/execution.ts';
import type { LoopObserver, Observer, Turn } from '../engine/observer.ts';
import type { RunOptions } from '../engine/run-options.ts';
import type { RunState } from '../engine/run-state.ts';
import { type RunResult, runPlaybooks } from '../engine/run.ts';
import type { Secrets } from '../engine/secrets.ts';
import { OptionsError } from '../errors/errors.ts';
import type { Value } from '../values/value.ts';
import { Answers } from './answers.ts';
import { keepExecution, keepOutcome } from './executions.ts';
import { expectSameInvocation, invocationOf } from './invocation.ts';
import { JournalFile } from './journal-file.ts';
import { keyFileOf } from './key.ts';
import { digestOf, markOf } from './marks.ts';
import { Progress } from './progress.ts';
import type { JournalRecord } from './records.ts';
import { rehearse } from './rehearse.ts';
import { ReplayFilter } from './replay-filter.ts';
import { Replay } from './replay.ts';

export interface JournalRequest {
  readonly path: string;
  /** Go on from what the file holds, and add to it. */
  readonly resume: boolean;
}

function hasStopped({ batch, runner }: Turn, { result, ignoreErrors, ignoreUnreachable }: Execution): boolean {
  const status = statusOf(result);
  return (
    batch.lost.has(runner.name) ||
    (status === 'failed' ? !ignoreErrors && runner.rescues === 0 : status === 'unreachable' && !ignoreUnreachable)
  );
}

/** Replays what hosts had finished, and records all that they do after it. */
class Recorder implements Observer {
  readonly filter = new ReplayFilter(() => this.#replay.left > 0);
  readonly lead: Observer['lead'];
  readonly #replay: Replay;
  readonly #progress: Progress;
  readonly #open: (run: RunState) => JournalFile;
  #file: JournalFile | undefined;
  #secrets: Secrets | undefined;
  #secretsKept = 0;

  constructor(progress: Progress, open: (run: RunState) => JournalFile) {
    this.#progress = progress;
    this.#replay = new Replay(progress);
    this.#open = open;
    this.lead = this.#replay.lead;
  }

  start(run: RunState): void {
    const { options, config, reporter } = run.project;
    const { left } = this.#replay;
    this.#file = this.#open(run);
    this.#secrets = reporter.secrets;
    for (const text of this.#progress.secrets) reporter.secrets.add(text);
    this.write({ type: 'run', invocation: invocationOf(options, config) });
    if (left > 0)
      reporter.message(`Resuming. ${left} finished task${left > 1 ? 's are' : ' is'} not run or shown again, but counted in the recap.`, 0);
  }

  async turn(turn: Turn, execute: (loop?: LoopObserver) => Promise<TaskOutcome>): Promise<TaskOutcome> {
    const {
      batch,
      runner: { name: host },
      view,
    } = turn;
    this.filter.replaying.delete(host);
    if (this.#replay.isNewGathering(turn)) return execute();
    if (this.#replay.next(host)) {
      this.filter.replaying.add(host);
      const replayed = await this.#replay.outcome(turn, execute);
      if (replayed) return replayed;
      this.filter.replaying.delete(host);
    }
    const task = markOf(view.task, view.play.play);
    const finish = (item: Value, execution: Execution): void => {
      const isDone = ['ok', 'changed'].includes(statusOf(execution.result));
      if (isDone && !execution.include && !batch.lost.has(host))
        this.write({ type: 'item', host, task, item: digestOf(item), execution: keepExecution(execution) });
    };
    const outcome = await execute({ recall: this.#replay.recall(turn), finish });
    this.write({ type: 'task', host, task, stopped: hasStopped(turn, outcome.whole) || undefined, ...keepOutcome(outcome) });
    return outcome;
  }

  /** A replayed result may hold a secret that the resumed run would never learn of by itself. */
  write(record: JournalRecord): void {
    const texts = this.#secrets?.texts.slice(this.#secretsKept) ?? [];
    this.#secretsKept += texts.length;
    if (texts.length > 0) this.#file?.append({ type: 'secrets', texts });
    this.#file?.append(record);
  }

  close(): void {
    this.#file?.close();
  }
}

/** Runs playbooks as `runPlaybooks` does, with a journal. */
export async function runWithJournal(options: RunOptions & { readonly config: Config }, request: JournalRequest): Promise<RunResult> {
  if (options.step) throw new OptionsError('--step cannot be used with a journal.');
  const [path, keyFile] = [resolve(options.config.cwd, request.path), keyFileOf(options.config)];
  const progress = new Progress();
  const earlier = request.resume ? JournalFile.read(path, keyFile, progress.add) : undefined;
  progress.endRun();
  expectSameInvocation(progress.invocation ?? {}, invocationOf(options, options.config));
  await rehearse(options, progress);

  const recorder = new Recorder(progress, () => earlier ?? JournalFile.create(path, keyFile));
  const answers = new Answers(progress, options.prompt, (name, text) => recorder.write({ type: 'answer', name, text }));
  const onEvent = (event: RunEvent): void => {
    answers.watch(event);
    for (const passed of recorder.filter.pass(event)) options.onEvent?.(passed);
  };
  const observer: Observer = {
    start(run) {
      recorder.start(run);
      options.observer?.start?.(run);
    },
    lead: recorder.lead,
    turn: (turn, execute) => options.observer?.turn?.(turn, () => recorder.turn(turn, execute)) ?? recorder.turn(turn, execute),
  };
  try {
    return await runPlaybooks({ ...options, observer, onEvent, prompt: answers.prompt });
  } finally {
    recorder.close();
  }
}
