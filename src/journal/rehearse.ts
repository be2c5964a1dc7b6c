import type { Observer } from '../engine/observer.ts';
import type { RunOptions } from '../engine/run-options.ts';
import { runPlaybooks } from '../engine/run.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { Answers } from './answers.ts';
import { describeMark } from './marks.ts';
import type { Progress } from './progress.ts';
import { nothingDone, refusal, Replay } from './replay.ts';

class AllPassed extends Error {}

/**
 * Walks the playbooks with the recorded outcomes alone, each host as far as it had come, and refuses if they no longer fit.
 * Hosts have come unequally far, so the run itself would find out only after it had changed some of them.
 */
export async function rehearse(options: RunOptions, progress: Progress): Promise<void> {
  const replay = new Replay(progress);
  const answers = new Answers(progress);
  let inventory: Inventory | undefined;
  const observer: Observer = {
    start({ project }) {
      inventory = project.inventory;
      for (const text of progress.secrets) project.reporter.secrets.add(text);
    },
    batch(batch) {
      for (const runner of batch.runners) if (!replay.next(runner.name)) batch.end(runner);
    },
    lead: replay.lead,
    async turn(turn, execute) {
      if (replay.isNewGathering(turn)) return nothingDone();
      const outcome = await replay.outcome(turn, execute);
      if (replay.left === 0) throw new AllPassed();
      if (!outcome) turn.batch.end(turn.runner);
      return outcome ?? nothingDone();
    },
  };
  try {
    if (replay.left > 0) await runPlaybooks({ ...options, observer, flushCache: false, onEvent: answers.watch, prompt: answers.prompt });
  } catch (error) {
    if (!(error instanceof AllPassed)) throw error;
  }
  options.signal?.throwIfAborted();
  // A host may have been taken out of the inventory.
  const behind = [...progress.hosts.keys()].find((host) => replay.next(host) && inventory?.host(host));
  if (behind !== undefined) throw refusal(`${behind} had finished ${describeMark(replay.next(behind)!.task)}, which it no longer comes to`);
}
