import pLimit from 'p-limit';
import type { InventoryHost } from '../inventory/inventory.ts';
import { type Play, type Step, type Task, tasksOf } from '../playbook/model.ts';
import { selectSteps } from '../playbook/select.ts';
import { fnmatch } from '../values/regex.ts';
import { str } from '../values/text.ts';
import type { Dict } from '../values/value.ts';
import { PlayVariables } from '../variables/play-variables.ts';
import { Batch, type Runner } from './batch.ts';
import { batchesOf, type PlaySettings, settingsOf } from './play-settings.ts';
import type { RunState } from './run-state.ts';
import { isSelected, titleOf } from './task-info.ts';
import { promptedVariables } from './vars-prompt.ts';
import { flushHandlers, regardless, walk } from './walk.ts';

/** A play's tasks, less those that tags and `--start-at-task` leave out. */
export interface Selection {
  readonly gathering: readonly Step[];
  readonly validation: readonly Step[];
  readonly sections: readonly (readonly Step[])[];
}

function startsHere(run: RunState, task: Task): boolean {
  const { startAt } = run;
  if (
    startAt !== undefined &&
    [str(task.name ?? ''), titleOf(task)].some((name) => name !== '' && (name === startAt || fnmatch(name, startAt)))
  )
    run.startAt = undefined;
  return run.startAt === undefined;
}

function select(run: RunState, play: Play, settings: PlaySettings, variables: PlayVariables): Selection {
  const tagged = (steps: readonly Step[]): Step[] => selectSteps(steps, (task) => isSelected(run.project, variables, task));
  const [gathering, validation] = [tagged([play.gatherFacts]), tagged(settings.validation ? [settings.validation] : [])];
  const sections = play.sections.map(tagged);
  if (run.startAt === undefined) return { gathering, validation, sections };
  for (const task of tasksOf(gathering)) startsHere(run, task);
  const fromThere = sections.map((steps) => selectSteps(steps, (task) => startsHere(run, task)));
  return run.startAt === undefined ? { gathering, validation, sections: fromThere } : { gathering: [], validation: [], sections: [] };
}

function needsFacts({ project, settings: { gatherFacts } }: Batch, runner: Runner): boolean {
  const policy = project.config.get('DEFAULT_GATHERING');
  if (policy === 'explicit' || gatherFacts === false) return gatherFacts ?? false;
  return policy === 'implicit' || !project.variables.stateOf(runner.name).gathered;
}

async function walkPlay(batch: Batch, { gathering, validation, sections }: Selection, runners: readonly Runner[]): Promise<void> {
  await walk(
    batch,
    gathering,
    runners.filter((runner) => needsFacts(batch, runner)),
  );
  await walk(batch, validation, runners);
  for (const steps of sections) {
    const starters = runners.filter(batch.isActive);
    const flush = (): Promise<void> => flushHandlers(batch, starters.filter(batch.isActive));
    await walk(batch, steps, starters);
    await (batch.settings.forceHandlers ? regardless(batch, starters, flush) : flush());
  }
}

/** Under `linear` all hosts walk together. Under `free` each walks alone, and under `host_pinned` only `forks` of them at a time. */
async function walkBatch(batch: Batch, selection: Selection): Promise<void> {
  const {
    runners,
    settings: { strategy },
    project: { config },
  } = batch;
  if (strategy === 'linear') return walkPlay(batch, selection, runners);
  const slots = pLimit(strategy === 'free' ? Infinity : config.get('DEFAULT_FORKS'));
  const ends = await Promise.allSettled(
    runners.map((runner) =>
      slots(() =>
        walkPlay(batch, selection, [runner]).catch((error: unknown) => {
          for (const other of runners) other.ended = true;
          throw error;
        }),
      ),
    ),
  );
  for (const end of ends) if (end.status === 'rejected') throw end.reason;
}

function announce({ project }: RunState, play: Play, { name, patterns, strategy }: PlaySettings, hosts: readonly InventoryHost[]): void {
  const checkMode = play.inherited.keywords.get('check_mode')?.value === true || Boolean(project.options.check);
  const info = {
    id: play.id,
    name,
    pattern: patterns.join(','),
    strategy,
    hosts: hosts.map((host) => host.name),
    checkMode,
    origin: play.origin,
  };
  project.reporter.emit({ type: 'play-start', play: info });
}

/** Includes add roles and handlers to the batch that meets them, and to no other. */
function variablesFor(play: Play, prompted: Dict): PlayVariables {
  return new PlayVariables(play, { roles: [...play.roster.roles], handlers: [...play.roster.handlers] }, prompted);
}

/** Runs a play, batch by batch, and says whether the playbook goes on. */
export async function runPlay(run: RunState, play: Play): Promise<boolean> {
  const { project, failed, unreachable } = run;
  const prompted = await promptedVariables(project, play, true);
  const settings = settingsOf(project, play, variablesFor(play, prompted));
  const hosts = project.inventory.match(settings.patterns, { order: settings.order });
  if (hosts.length === 0) {
    announce(run, play, settings, hosts);
    project.reporter.emit({ type: 'no-hosts-matched' });
  }
  const all = hosts.map((host) => host.name);
  const removed = new Set([...failed, ...unreachable]);
  let selection: Selection | undefined;
  for (const members of batchesOf(hosts, settings.serial, play)) {
    const lostBefore = failed.size + unreachable.size;
    const batch = new Batch(run, settings, variablesFor(play, prompted), members, all, removed);
    announce(run, play, settings, members);
    project.options.observer?.batch?.(batch);
    // A faulty group_vars or host_vars file stops the run here, rather than failing a task that might be ignored.
    for (const host of members) project.variables.layersOfHost(host, [play.directory]);
    selection ??= select(run, play, settings, batch.variables);
    await walkBatch(batch, selection);
    for (const name of batch.lost) failed.add(name);
    if (batch.stop) return batch.stop === 'play';
    if (failed.size + unreachable.size - lostBefore === members.length) return false;
  }
  return true;
}
