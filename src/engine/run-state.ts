import { setMaxListeners } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { OptionsError } from '../errors/errors.ts';
import { Connections } from '../host/connections.ts';
import type { Dict } from '../values/value.ts';
import type { HostStats } from './events.ts';
import { Interrupted } from './execution.ts';
import type { Project } from './project.ts';
import { Turns } from './turns.ts';

/** How long the engine may work without letting signals and output through. */
const BREATHE_EVERY_MS = 50;

/** What lasts from one play to the next. */
export class RunState {
  readonly project: Project;
  readonly signal: AbortSignal;
  readonly forks: LimitFunction;
  readonly turns = new Turns();
  readonly stats = new Map<string, HostStats>();
  readonly customStats = new Map<string, Dict>();
  readonly failed = new Set<string>();
  readonly unreachable = new Set<string>();
  /** What `add_host` and `group_by` did, to be done again when the inventory is refreshed. */
  readonly inventoryEdits: (() => unknown)[] = [];
  /** Tasks with `poll: 0` that the controller drives, and so has to see out. */
  readonly background: Promise<void>[] = [];
  /** The name that `--start-at-task` has yet to meet. */
  startAt: string | undefined;
  stepping: boolean;
  #connections: Connections | undefined;
  #lastBreath = performance.now();

  constructor(project: Project) {
    const { options, config } = project;
    if (config.get('DEFAULT_FORKS') < 1) throw new OptionsError('The number of forks must be at least 1.');
    this.project = project;
    this.signal = AbortSignal.any(options.signal ? [options.signal] : []);
    // Every host that waits listens to it.
    setMaxListeners(0, this.signal);
    this.forks = pLimit(config.get('DEFAULT_FORKS'));
    this.startAt = options.startAtTask;
    this.stepping = Boolean(options.step);
    const { password, becomePassword } = options.connection ?? {};
    for (const secret of [password, becomePassword]) if (secret) project.reporter.secrets.add(secret);
  }

  get connections(): Connections {
    const { config, options, reporter } = this.project;
    return (this.#connections ??= new Connections({
      config,
      options: options.connection ?? {},
      prompt: options.prompt,
      message: reporter.message,
      warn: (message) => reporter.warn({ message }),
      markSecret: (text) => reporter.secrets.add(text),
    }));
  }

  count(host: string, ...counters: (keyof HostStats)[]): void {
    let stats = this.stats.get(host);
    if (!stats) this.stats.set(host, (stats = { ok: 0, changed: 0, unreachable: 0, failed: 0, skipped: 0, rescued: 0, ignored: 0 }));
    for (const counter of counters) stats[counter]++;
  }

  throwIfInterrupted(): void {
    if (this.signal.aborted) throw new Interrupted('User interrupted execution');
  }

  /** Work on the controller alone never waits for anything, so it has to make room by itself. */
  breathe(): Promise<void> | undefined {
    this.throwIfInterrupted();
    if (performance.now() - this.#lastBreath < BREATHE_EVERY_MS) return undefined;
    return setImmediate().then(() => void (this.#lastBreath = performance.now()));
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.background);
    await this.#connections?.close();
  }
}
