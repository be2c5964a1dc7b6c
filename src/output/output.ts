import type { Config } from '../config/config.ts';
import type { Outcome, RunEvent, TaskInfo } from '../engine/events.ts';
import type { Diagnostic } from '../errors/errors.ts';
import { str } from '../values/text.ts';
import type { Display } from './display.ts';

export type EventOf<T extends RunEvent['type']> = Extract<RunEvent, { type: T }>;

export interface OutputContext {
  readonly config: Config;
  readonly display: Display;
  /** The whole run is in check mode. */
  readonly check: boolean;
}

/** A consumer of one run's events. Warnings, errors and `-v` messages are printed whatever the output, so it need not. */
export interface Output {
  handle(event: RunEvent): void;
  /** Called once, however the run ends. `fault` is what cut it short. */
  close?(fault?: Diagnostic): void | Promise<void>;
}

export interface OutputDefinition {
  /** A run has one `stdout` output, chosen by `stdout_callback`, and the `extra` ones of `callbacks_enabled`. */
  readonly kind: 'stdout' | 'extra';
  create(context: OutputContext): Output | Promise<Output>;
}

/** An include reports itself by an `include` event, so its results are not shown unless it fails or is skipped. */
export function isInclude(task: TaskInfo): boolean {
  return /^ansible\.builtin\.include(_tasks|_role)?$/.test(task.resolvedAction);
}

export function isDebug(task: TaskInfo): boolean {
  return task.resolvedAction === 'ansible.builtin.debug';
}

/** `host`, or `host -> delegate(address)`. */
export function hostLabel({ host, delegate }: Pick<Outcome, 'host' | 'delegate'>): string {
  if (!delegate || delegate.name === host) return host;
  return `${host} -> ${delegate.name}${delegate.address === delegate.name ? '' : `(${delegate.address})`}`;
}

/** What `display_args_to_stdout` shows. */
export function argumentsOf({ args }: TaskInfo): string {
  return Array.from(args, ([key, value]) => `${str(key)}=${str(value)}`).join(', ');
}
