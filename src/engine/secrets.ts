import type { Diagnostic } from '../errors/errors.ts';
import { type Dict, isDict, Opaque, type Value } from '../values/value.ts';
import type { RunEvent } from './events.ts';

export const MASK = '********';
/** Shorter vault strings, such as `true` or a port, would mask half of any output. */
export const SHORTEST_VAULT_SECRET = 8;

/** The texts that must not be shown, and the masking of events. */
export class Secrets {
  readonly #texts = new Set<string>();
  #pattern: RegExp | undefined;

  add(text: string): void {
    if (text.trim() === '' || this.#texts.has(text)) return;
    // A diff or `stdout_lines` shows a secret line by line.
    const lines = text.split(/\r?\n/).map((line) => line.trim()).filter((line) => line.length >= SHORTEST_VAULT_SECRET);
    for (const part of [text, text.trim(), ...lines]) this.#texts.add(part);
    this.#pattern = undefined;
  }

  mask(text: string): string {
    if (this.#texts.size === 0) return text;
    this.#pattern ??= new RegExp(
      [...this.#texts].toSorted((a, b) => b.length - a.length).map((secret) => secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
    return text.replace(this.#pattern, MASK);
  }

  maskValue<T extends Value>(value: T): T {
    if (typeof value === 'string') return this.mask(value) as T;
    if (Array.isArray(value)) return value.map((item) => this.maskValue(item)) as T;
    if (isDict(value)) return new Map(Array.from(value as Dict, ([key, item]) => [this.maskValue(key), this.maskValue(item)])) as T;
    return value instanceof Opaque && value.typeName === 'str' && value.data ? (this.maskValue(value.data()) as T) : value;
  }

  maskDiagnostic({ message, origin, help, cause }: Diagnostic): Diagnostic {
    return { message: this.mask(message), origin, help: help && this.mask(help), cause: cause && this.maskDiagnostic(cause) };
  }

  maskEvent(event: RunEvent): RunEvent {
    if (this.#texts.size === 0) return event;
    const masked: Record<string, unknown> = { ...event };
    // What a `debug` task asks to see is shown.
    const isAskedFor = 'status' in event && event.status !== 'failed' && event.task.resolvedAction === 'ansible.builtin.debug';
    if ('task' in event) masked['task'] = { ...event.task, name: this.mask(event.task.name), args: this.maskValue(event.task.args) };
    if ('result' in event && !isAskedFor) masked['result'] = this.maskValue(event.result);
    if ('label' in event && event.label !== undefined) masked['label'] = this.maskValue(event.label);
    if ('diffs' in event) masked['diffs'] = event.diffs.map((diff) => this.maskValue(diff));
    if ('text' in event) masked['text'] = this.mask(event.text);
    if ('error' in event && event.error) masked['error'] = this.maskDiagnostic(event.error);
    if ('diagnostic' in event) masked['diagnostic'] = this.maskDiagnostic(event.diagnostic);
    if ('custom' in event) masked['custom'] = new Map(Array.from(event.custom, ([host, data]) => [host, this.maskValue(data)]));
    return masked as RunEvent;
  }
}
