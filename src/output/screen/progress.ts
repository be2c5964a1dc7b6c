import type { RunEvent, TaskInfo } from '../../engine/events.ts';
import type { Span } from '../display.ts';

function duration(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, '0')}s`;
}

/** How far the hosts are with the task that has been running longest. */
export class Progress {
  readonly failed = new Set<string>();
  /** In the order in which they started. */
  readonly #running = new Map<string, { readonly task: TaskInfo; readonly since: number }>();
  /** By task, how many hosts have come through it. */
  readonly #done = new Map<number, number>();

  handle(event: RunEvent): void {
    if (event.type === 'task-start' && this.#running.size === 0) this.#done.clear();
    if (event.type === 'host-start') this.#running.set(event.host, { task: event.task, since: performance.now() });
    if (event.type !== 'result' || !this.#running.delete(event.host) || this.failed.has(event.host)) return;
    this.#done.set(event.task.id, (this.#done.get(event.task.id) ?? 0) + 1);
  }

  /** Nothing while no host is at work. */
  describe(): Span[] {
    const [slowest] = this.#running;
    if (!slowest) return [];
    const [host, { task, since }] = slowest;
    return [
      [`${this.#done.get(task.id) ?? 0} done`, 'COLOR_OK'],
      `, ${this.#running.size} running, `,
      [`${this.failed.size} failed`, this.failed.size > 0 ? 'COLOR_ERROR' : undefined],
      ` | slowest: ${host} ${duration(performance.now() - since)}`,
      [` | ${task.name}`, 'COLOR_DEBUG'],
    ];
  }
}
