// On a converged host nearly every task only looks, and each look costs a round trip. So a run of tasks is looked at together,
// while nothing else goes on. What was seen counts only as long as no host has to run a task in earnest.
import { setMaxListeners } from 'node:events';
import type { Step, Task } from '../playbook/model.ts';
import type { Batch, Runner } from './batch.ts';
import type { TaskInfo } from './events.ts';
import { foreseeTask } from './execute-task.ts';
import { EarlyLook, isPaced } from './look-ahead.ts';
import { NotYet } from './module-call.ts';
import { describeTask } from './task-info.ts';
import type { Foreseen } from './task-outcome.ts';

/** Their looks are cheap, stay on the host and leave no variables. `mount` is absent since a later look may hang on what it unmounts. */
const GLANCING = new Set(
  Object.entries({
    'ansible.builtin': `apt apt_repository blockinfile copy cron deb822_repository debconf dnf dnf5 dpkg_selections file group known_hosts
      lineinfile package ping pip replace service slurp stat systemd_service template user yum_repository`,
    'ansible.posix': 'authorized_key sysctl',
    'community.general': 'alternatives ini_file locale_gen timezone',
  }).flatMap(([collection, names]) => names.split(/\s+/).map((name) => `${collection}.${name}`)),
);
const OUT_OF_STEP = ['delegate_to', 'run_once', 'throttle', 'debugger'];

const MOST_TASKS = 32;
/** What a host showed is not trusted for longer, as when it had to wait for a slow one. */
const FRESH_MS = 2000;
/** A look may hang on what an earlier task would mend, such as the service behind a network mount. */
const PATIENCE_MS = 5000;
/** After a change, more are likely, and a look that is thrown away costs time. */
const AFTER_CHANGE = -2;

interface Sight {
  readonly outcome: Foreseen;
  readonly time: number;
}

/** The tasks of these steps from one on, up to the first role, whose turn depends on the host. */
export function* upcoming(steps: readonly Step[], from = 0): Generator<Task, boolean> {
  for (let index = from; index < steps.length; index++) {
    const step = steps[index]!;
    if (step.kind === 'task') yield step;
    else if (step.kind === 'role' || !(yield* upcoming([...step.steps, ...step.always]))) return false;
  }
  return true;
}

export class Foresight {
  readonly #batch: Batch;
  /** In the order of their turns. */
  #ahead: { readonly task: Task; readonly sights: ReadonlyMap<Runner, Sight> }[] = [];
  /** How many tasks in a row have changed nothing. The longer that run, the further it pays to look. */
  #quiet = 0;

  constructor(batch: Batch) {
    this.#batch = batch;
  }

  /** What these hosts are known to make of the task whose turn has come. `tasks` has it and those that follow. */
  async sightsOf(task: Task, info: TaskInfo, runners: readonly Runner[], tasks: () => Iterable<Task>): Promise<Map<Runner, Foreseen>> {
    const wasSeen = this.#ahead[0]?.task === task;
    if (!wasSeen) this.#ahead = this.#paysToLook(info, runners) ? await this.#look(tasks(), runners) : [];
    const sights = this.#ahead.shift()?.sights ?? new Map<Runner, Sight>();
    const oldest = wasSeen ? performance.now() - FRESH_MS : 0;
    const known = new Map([...sights].filter(([, { time }]) => time > oldest).map(([runner, { outcome }]) => [runner, outcome]));
    // One of the tasks ahead may be what took so long, and would again for each task before it.
    if (known.size < sights.size) this.#quiet = -this.#ahead.length - 1;
    if (known.size < runners.length) this.#ahead = [];
    return known;
  }

  /** Learns from a task that has had its turn. */
  note(info: TaskInfo, { hasChanged, hasFailed }: { hasChanged: boolean; hasFailed: boolean }): void {
    // A foreseen loop can still fail, at its label.
    if (hasFailed) this.#ahead = [];
    if (GLANCING.has(info.resolvedAction)) this.#quiet = hasChanged ? Math.min(this.#quiet, AFTER_CHANGE) : this.#quiet + 1;
    else this.#quiet ||= 1;
  }

  #paysToLook({ resolvedAction, handler }: TaskInfo, runners: readonly Runner[]): boolean {
    const { run, project, settings } = this.#batch;
    if (this.#quiet < 1 || handler || !GLANCING.has(resolvedAction) || runners.length > run.forks.concurrency) return false;
    return settings.strategy === 'linear' && !run.stepping && !project.options.observer;
  }

  async #look(tasks: Iterable<Task>, runners: readonly Runner[]): Promise<{ task: Task; sights: Map<Runner, Sight> }[]> {
    const batch = this.#batch;
    const { run, project } = batch;
    const looks: { task: Task; sights: Map<Runner, Sight> }[] = [];
    const pending: Promise<unknown>[] = [];
    const giveUp = new AbortController();
    const { signal } = giveUp;
    const stop = (): void => giveUp.abort(new NotYet());
    setMaxListeners(0, signal);
    let awaited = new Set<string>();
    for (const task of tasks) {
      const { environment } = looks[0]?.task ?? task;
      const isInStep =
        task.statement !== 'meta' && !OUT_OF_STEP.some((keyword) => task.keywords.has(keyword)) && !isPaced({ task, project });
      // Looks share processes, and with them an environment.
      const isAlike = task.environment.length === environment.length && task.environment.every((one, at) => one === environment[at]);
      if (!isInStep || !isAlike || typeof task.action.name !== 'string' || looks.length >= Math.min(this.#quiet * 4, MOST_TASKS)) break;
      const info = describeTask(batch.view(task, runners[0]), { early: true });
      const mustBeSkipped = !GLANCING.has(info.resolvedAction) && info.resolvedAction !== 'ansible.builtin.debug';
      const after = task.register ? new Set([...awaited, task.register]) : awaited;
      const look = new EarlyLook(task.loop ? after : awaited, { signal, mustBeSkipped });
      const sights = new Map<Runner, Sight>();
      looks.push({ task, sights });
      for (const runner of runners) {
        if (look.spoiled) break;
        const keep = (outcome: Foreseen | undefined): unknown => outcome && sights.set(runner, { outcome, time: performance.now() });
        pending.push(foreseeTask(run, batch.view(task, runner), info, look).then(keep));
      }
      // What follows a task such as `fail` or `command` is not touched, since that task may be there to guard it.
      if (look.spoiled) break;
      awaited = after;
    }
    const timer = setTimeout(stop, PATIENCE_MS);
    run.signal.addEventListener('abort', stop);
    await Promise.all(pending);
    run.signal.removeEventListener('abort', stop);
    clearTimeout(timer);
    if (signal.aborted) this.#quiet = -looks.length;
    else if (looks.slice(0, -1).some(({ sights }) => sights.size < runners.length)) this.#quiet = Math.min(this.#quiet, 0);
    return looks;
  }
}
