import type { InventoryHost } from '../inventory/inventory.ts';
import type { Role, Task } from '../playbook/model.ts';
import type { PlayReader } from '../playbook/reading.ts';
import type { PlayHosts, PlayVariables } from '../variables/play-variables.ts';
import { Foresight } from './foresight.ts';
import { Handlers } from './handlers.ts';
import type { PlaySettings } from './play-settings.ts';
import type { Project } from './project.ts';
import type { RunState } from './run-state.ts';
import { TaskView } from './task-view.ts';

/** One host's way through a batch. */
export class Runner {
  host: InventoryHost;
  /** A task has failed, and no `rescue` has taken it up yet. Only `always` sections run. */
  failing = false;
  /** It runs nothing more in this play. */
  ended = false;
  /** The role that `meta: end_role` has it leave. */
  leaving: Role | undefined;
  /** How many blocks with a `rescue` it is inside. */
  rescues = 0;
  /** How many `always` sections lie ahead of it. */
  cleanUps = 0;
  /** By identity: false once one of a role's tasks has run, true once the role is through. */
  readonly roles = new Map<string, boolean>();

  constructor(host: InventoryHost) {
    this.host = host;
  }

  get name(): string {
    return this.host.name;
  }
}

type HostLists = Pick<PlayHosts, 'all' | 'remaining' | 'batch'>;

/** A play at work on one batch of hosts. */
export class Batch implements PlayHosts {
  readonly run: RunState;
  readonly project: Project;
  readonly settings: PlaySettings;
  readonly variables: PlayVariables;
  readonly runners: readonly Runner[];
  readonly handlers: Handlers;
  readonly foresight: Foresight;
  readonly #matched: string[];
  #admitted: Set<string> | undefined;
  /** Hosts that are out of the play: failed for good, unreachable or ended. */
  readonly #removed: Set<string>;
  #lists: HostLists | undefined;
  /** Hosts that have failed in this batch, with nothing to rescue them. */
  readonly lost = new Set<string>();
  /** How many of them had no `always` section left to run. Ansible holds only those against `max_fail_percentage`. */
  stoppedShort = 0;
  /** `play` leaves out the play's other batches, and `playbook` the other plays too. */
  stop: 'play' | 'playbook' | undefined;

  constructor(
    run: RunState,
    settings: PlaySettings,
    variables: PlayVariables,
    hosts: readonly InventoryHost[],
    all: string[],
    removed: Set<string>,
  ) {
    this.run = run;
    this.project = run.project;
    this.settings = settings;
    this.variables = variables;
    this.runners = hosts.map((host) => Object.assign(new Runner(host), { ended: run.failed.has(host.name) }));
    this.handlers = new Handlers(this);
    this.foresight = new Foresight(this);
    this.#matched = all;
    this.#removed = removed;
    variables.hosts = this;
  }

  get name(): string {
    return this.settings.name;
  }

  get all(): string[] {
    return this.#hostLists().all;
  }

  get remaining(): string[] {
    return this.#hostLists().remaining;
  }

  get batch(): string[] {
    return this.#hostLists().batch;
  }

  get failed(): string[] {
    return [...this.lost];
  }

  get place(): PlayReader {
    const { play, roster } = this.variables;
    return { reader: this.project.reader, play, directory: play.directory, roster };
  }

  view(task: Task, runner?: Runner): TaskView {
    return new TaskView(this.project, this.variables, task, runner?.host);
  }

  /** It is still in the play, though it may be failing. */
  readonly isPresent = (runner: Runner): boolean => !runner.ended && !runner.leaving && !this.run.unreachable.has(runner.name);
  readonly isActive = (runner: Runner): boolean => !runner.failing && this.isPresent(runner);

  admit(name: string): void {
    this.#admitted ??= new Set(this.#matched);
    if (this.#admitted.has(name)) return;
    this.#admitted.add(name);
    this.#lists = undefined;
  }

  remove(runner: Runner, isRemoved = true): void {
    this.#removed[isRemoved ? 'add' : 'delete'](runner.name);
    this.#lists = undefined;
  }

  fail(runner: Runner): void {
    runner.failing = true;
    if (runner.rescues > 0) return;
    if (runner.cleanUps === 0 && !this.lost.has(runner.name)) this.stoppedShort++;
    this.lost.add(runner.name);
    this.remove(runner);
  }

  end(runner: Runner): void {
    runner.ended = true;
    this.remove(runner);
  }

  #hostLists(): HostLists {
    if (this.#lists) return this.#lists;
    const all = this.#admitted ? [...this.#admitted] : this.#matched;
    const isIn = (name: string): boolean => !this.#removed.has(name);
    return (this.#lists = { all, remaining: all.filter(isIn), batch: this.runners.map(({ name }) => name).filter(isIn) });
  }
}
