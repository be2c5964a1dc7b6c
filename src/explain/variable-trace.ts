import type { TaskOutcome } from '../engine/task-outcome.ts';
import type { Observer, Turn } from '../engine/observer.ts';
import type { Project } from '../engine/project.ts';
import type { RunState } from '../engine/run-state.ts';
import { titleOf } from '../engine/task-info.ts';
import type { Task } from '../playbook/model.ts';
import type { VariableScope } from '../variables/scope.ts';
import { Explainer, type Explanation } from './explanation.ts';
import { formatExplanation, formatHosts, placeOf } from './format-explanations.ts';

interface Read {
  readonly name: string;
  readonly host: string;
  readonly explanation: Explanation;
}

/** A task, or the keywords of a play, with all that it has read. */
interface Reader {
  readonly title: string;
  readonly task: Task | undefined;
  readonly reads: Read[];
}

const UNLOGGED: Explanation = { note: 'not shown, because of no_log', definitions: [], merged: false };

const isTask = (task: VariableScope['task']): task is Task => task !== undefined && 'action' in task;

/** Notes each read of some variables during a run. */
export class VariableTrace implements Observer {
  readonly #names: ReadonlySet<string>;
  readonly #readers = new Map<string, Reader>();
  readonly #explained = new WeakMap<object, Set<string>>();
  readonly #unlogged = new Set<number>();
  #project: Project | undefined;
  #explainer: Explainer | undefined;
  /** Evaluation is synchronous, so what is read through `hostvars` is read by the last task that asked for any variable. */
  #asker: VariableScope | undefined;
  #isExplaining = false;

  constructor(names: Iterable<string>) {
    this.#names = new Set(names);
  }

  start({ project }: RunState): void {
    this.#project = project;
    this.#explainer = new Explainer(project);
    project.variables.onRead = (name, scope) => {
      if (this.#isExplaining) return;
      if (scope.play) this.#asker = scope;
      if (this.#names.has(name)) this.#note(name, scope, this.#asker ?? scope);
    };
  }

  async turn({ info }: Turn, execute: () => Promise<TaskOutcome>): Promise<TaskOutcome> {
    const outcome = await execute();
    if (outcome.whole.noLog) {
      this.#unlogged.add(info.id);
      this.#explainer?.hideWhatIsSetAt(info.origin);
    }
    return outcome;
  }

  /** What has been read so far. It is put into words last, when all the run's secrets are known. */
  lines(): string[] {
    if (!this.#project) return [];
    const {
      config: { cwd },
      reporter: { secrets },
      inventory,
      verbosity,
    } = this.#project;
    const order = new Map([...inventory.hosts.keys()].map((host, index) => [host, index]));
    const unread = new Set(this.#names);
    const lines = [...this.#readers.values()].flatMap(({ title, task, reads }) => {
      const isUnlogged = task !== undefined && (this.#unlogged.has(task.id) || task.keywords.get('no_log')?.value === true);
      const groups = new Map<string, Set<string>>();
      for (const { name, host, explanation } of reads) {
        const text = formatExplanation(name, isUnlogged ? UNLOGGED : explanation, { cwd, secrets })
          .map((line) => `    ${line}`)
          .join('\n');
        groups.set(text, (groups.get(text) ?? new Set<string>()).add(host));
        unread.delete(name);
      }
      const rank = (hosts: Set<string>): number =>
        [...hosts].reduce((first, host) => Math.min(first, order.get(host) ?? order.size), order.size);
      const ranked = Array.from(groups, ([text, hosts]) => ({ text, hosts, rank: rank(hosts) })).toSorted((a, b) => a.rank - b.rank);
      return [title, ...ranked.flatMap(({ text, hosts }) => [`  ${formatHosts(hosts, order, verbosity > 0)}`, text]), ''];
    });
    return [...lines, ...Array.from(unread, (name) => `No task read ${name}.`)];
  }

  #note(name: string, scope: VariableScope, asker: VariableScope): void {
    const explained = this.#explained.get(scope) ?? new Set<string>();
    if (explained.has(name)) return;
    this.#explained.set(scope, explained.add(name));
    const own = asker.hostname ?? '(no host)';
    this.#isExplaining = true;
    try {
      const explanation = this.#explainer!.explain(name, scope);
      this.#readerOf(asker).reads.push({ name, host: scope === asker ? own : `hostvars['${scope.hostname}']`, explanation });
    } finally {
      this.#isExplaining = false;
    }
  }

  /** A file that is included many times gives new tasks each time, which are still the same to the user. */
  #readerOf({ task, play }: VariableScope): Reader {
    const place = placeOf(task?.origin ?? play?.play.origin, this.#project!.config.cwd);
    const title = isTask(task) ? `TASK [${titleOf(task)}] ${place}` : `PLAY ${place}`;
    const key = isTask(task) && task.keywords.has('no_log') ? `${title} ${task.id}` : title;
    if (!this.#readers.has(key)) this.#readers.set(key, { title, task: isTask(task) ? task : undefined, reads: [] });
    return this.#readers.get(key)!;
  }
}
