import { diagnose, TsibleError } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import type { Task } from '../playbook/model.ts';
import { str } from '../values/text.ts';
import type { Batch, Runner } from './batch.ts';
import { describeTask, titleOf } from './task-info.ts';

/** A role's handler also answers to its name and topics with the role's name in front. */
const spellingsOf = (handler: Task, name: string): string[] => [name, titleOf(handler, name), titleOf(handler, name, handler.role?.name)];

/** The play's handlers as they stand, so that a notification does not cost a search through all of them. */
class Directory {
  readonly lists: number;
  readonly inOrder: readonly Task[];
  readonly matches = new Map<string, Task[]>();
  readonly #ranks = new Map<Task, number>();
  readonly #named = new Map<string, Task>();
  readonly #templated: Task[] = [];
  readonly #listeners = new Map<string, Task[]>();

  constructor(lists: readonly (readonly Task[])[]) {
    this.lists = lists.length;
    this.inOrder = lists.flat();
    for (const handler of new Set(lists.toReversed().flat())) {
      this.#ranks.set(handler, this.#ranks.size);
      if (typeof handler.name === 'object') this.#templated.push(handler);
      else if (handler.name !== undefined)
        for (const name of spellingsOf(handler, handler.name.toString())) if (!this.#named.has(name)) this.#named.set(name, handler);
      for (const topic of new Set(handler.listen.flatMap((one) => spellingsOf(handler, one))))
        if (!this.#listeners.get(topic)?.push(handler)) this.#listeners.set(topic, [handler]);
    }
  }

  /** Those that may have this name, the latest list's first. */
  candidates(name: string): Task[] {
    const plain = this.#named.get(name);
    return plain ? [...this.#templated.filter((other) => this.#ranks.get(other)! < this.#ranks.get(plain)!), plain] : this.#templated;
  }

  listeners(topic: string): Task[] {
    return this.#listeners.get(topic) ?? [];
  }
}

/** Which handlers each host has notified. */
export class Handlers {
  readonly #batch: Batch;
  /** Names and topics, which are matched to handlers only at the flush: an include may still add a better match. */
  readonly #notifications = new Map<Runner, Set<string>>();
  readonly #due = new Map<Task, Set<Runner>>();
  readonly #names = new Map<Task, string | undefined>();
  #known: Directory | undefined;

  constructor(batch: Batch) {
    this.#batch = batch;
  }

  get #directory(): Directory {
    const lists = this.#batch.variables.roster.handlers;
    return this.#known?.lists === lists.length ? this.#known : (this.#known = new Directory(lists));
  }

  notify(runner: Runner, notification: string, by: Task): void {
    const { config, reporter } = this.#batch.project;
    const handlers = this.#find(notification);
    if (handlers.length === 0) {
      const known = this.#directory.inOrder.flatMap((handler) => [this.#nameOf(handler) ?? '', ...handler.listen]);
      const message = `The requested handler '${notification}' was not found in either the main handlers list nor in the listening handlers list.${didYouMean(notification, known)}`;
      const origin = by.keywords.get('notify')?.origin;
      if (config.get('ERROR_ON_MISSING_HANDLER')) throw new TsibleError(message, { origin });
      reporter.warn({ message, origin });
    } else if (by.handler) {
      for (const handler of handlers) this.#makeDue(handler, runner);
    } else {
      this.#notifications.set(runner, (this.#notifications.get(runner) ?? new Set<string>()).add(notification));
      reporter.message(`Notification for handler ${notification} has been saved.`, 2);
    }
  }

  /** Each handler that is due, in the order written, with its hosts. One may notify a later one meanwhile. */
  *flush(runners: readonly Runner[]): Generator<[Task, Runner[]]> {
    for (const runner of runners) {
      for (const notification of this.#notifications.get(runner) ?? [])
        for (const handler of this.#find(notification)) this.#makeDue(handler, runner);
      this.#notifications.delete(runner);
    }
    for (const handler of this.#due.size > 0 ? this.#directory.inOrder : []) {
      const due = this.#due.get(handler);
      if (!due) continue;
      const hosts = runners.filter((runner) => this.#batch.isActive(runner) && due.delete(runner));
      if (due.size === 0) this.#due.delete(handler);
      if (hosts.length > 0) yield [handler, hosts];
    }
  }

  #makeDue(handler: Task, runner: Runner): void {
    const due = this.#due.get(handler) ?? new Set<Runner>();
    if (due.has(runner)) return;
    this.#due.set(handler, due.add(runner));
    this.#batch.project.reporter.emit({ type: 'notify', handler: describeTask(this.#batch.view(handler, runner)), host: runner.name });
  }

  /** A handler's name is evaluated once, without a host. */
  #nameOf(handler: Task): string | undefined {
    if (typeof handler.name !== 'object') return handler.name?.toString();
    if (!this.#names.has(handler)) {
      try {
        this.#names.set(handler, str(this.#batch.view(handler).templar.resolve(handler.name)));
      } catch (error) {
        const message = `Handler '${str(handler.name)}' is unusable: it has no listen topics, and its name needs more than the play's variables.`;
        if (handler.listen.length === 0) this.#batch.project.reporter.warn({ message, origin: handler.origin, cause: diagnose(error) });
        return undefined;
      }
    }
    return this.#names.get(handler);
  }

  #find(notification: string): Task[] {
    const directory = this.#directory;
    let found = directory.matches.get(notification);
    if (!found) {
      const named = directory.candidates(notification).find((handler) => {
        const name = this.#nameOf(handler);
        return name !== undefined && spellingsOf(handler, name).includes(notification);
      });
      const listeners = directory.listeners(notification).toReversed();
      const byName = new Map(listeners.map((handler) => [this.#nameOf(handler) ?? handler, handler]));
      directory.matches.set(notification, (found = [...(named ? [named] : []), ...byName.values()]));
    }
    return found;
  }
}
