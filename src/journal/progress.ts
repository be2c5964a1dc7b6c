import { isAlike } from './marks.ts';
import type { Invocation, ItemRecord, JournalRecord, TaskRecord } from './records.ts';

export interface HostProgress {
  /** The tasks that it is through with, in order. */
  readonly finished: TaskRecord[];
  /** Its failure and what ran after it. They count as finished only if it goes on, as after `clear_host_errors`. */
  unsettled: TaskRecord[];
  /** The finished items of a loop that did not finish. */
  items: ItemRecord[];
}

/** How far a journal's runs have come. */
export class Progress {
  invocation: Invocation | undefined;
  readonly hosts = new Map<string, HostProgress>();
  readonly secrets: string[] = [];
  readonly answers = new Map<string, string[]>();
  /** The digests of tasks at which a host has stopped. They may be edited, though other hosts have finished them. */
  readonly editable = new Set<string>();

  readonly add = (record: JournalRecord): void => {
    if (record.type === 'run') {
      this.invocation ??= record.invocation;
      this.endRun();
    } else if (record.type === 'secrets') for (const text of record.texts) this.secrets.push(text);
    else if (record.type === 'answer') this.answers.set(record.name, [...(this.answers.get(record.name) ?? []), record.text]);
    else this.#addToHost(record);
  };

  /** Takes back whatever the next run has to do again. */
  endRun(): void {
    for (const host of this.hosts.values()) {
      // An include may have failed in the reading, after its own outcome. Nothing is lost by evaluating it again.
      const include = host.finished.at(-1)?.task.role === 'include' ? host.finished.pop() : undefined;
      for (const record of [include, host.unsettled[0], host.items[0]]) if (record) this.editable.add(record.task.digest);
      host.unsettled = [];
    }
  }

  #addToHost(record: TaskRecord | ItemRecord): void {
    const host = this.hosts.get(record.host) ?? { finished: [], unsettled: [], items: [] };
    this.hosts.set(record.host, host);
    if (record.type === 'task' && record.stopped) return void host.unsettled.push(record);
    const isOfLoop = host.items[0] !== undefined && isAlike(host.items[0].task, record.task);
    if (host.unsettled.length > 0 || isOfLoop === (record.type === 'task')) host.items = [];
    for (const forgiven of host.unsettled.splice(0)) host.finished.push(forgiven);
    if (record.type === 'task') host.finished.push(record);
    else host.items.push(record);
  }
}
