import type { RunEvent } from '../engine/events.ts';

/** Keeps the tasks that are only replayed out of the output. A task's banner waits until some host really runs it. */
export class ReplayFilter {
  /** The hosts whose present task is replayed. */
  readonly replaying = new Set<string>();
  readonly #banners = new Map<number, RunEvent>();
  readonly #isReplayLeft: () => boolean;

  constructor(isReplayLeft: () => boolean) {
    this.#isReplayLeft = isReplayLeft;
  }

  pass(event: RunEvent): RunEvent[] {
    if (event.type === 'notify') return this.replaying.has(event.host) ? [] : [event];
    if (!('task' in event)) return [event];
    if (event.type === 'task-start') {
      if (!this.#isReplayLeft()) return [event];
      this.#banners.set(event.task.id, event);
      return [];
    }
    const hosts = (event.type === 'include' ? event.hosts : [event.host]).filter((host) => !this.replaying.has(host));
    if (hosts.length === 0) return [];
    const banner = this.#banners.get(event.task.id);
    this.#banners.delete(event.task.id);
    return [...(banner ? [banner] : []), event.type === 'include' ? { ...event, hosts } : event];
  }
}
