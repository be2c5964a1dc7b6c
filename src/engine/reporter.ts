import type { Diagnostic } from '../errors/errors.ts';
import type { RunEvent } from './events.ts';
import { Secrets } from './secrets.ts';

/** The one exit through which everything that a run reports passes, and where secrets are masked. */
export class Reporter {
  readonly secrets = new Secrets();
  readonly #listener: ((event: RunEvent) => void) | undefined;
  readonly #warned = new Set<string>();

  constructor(listener: ((event: RunEvent) => void) | undefined) {
    this.#listener = listener;
  }

  emit(event: RunEvent): void {
    this.#listener?.(this.secrets.maskEvent(event));
  }

  /** Each warning is given once. */
  readonly warn = (diagnostic: Diagnostic): void => {
    const key = `${diagnostic.message}\0${diagnostic.origin?.file}:${diagnostic.origin?.line}\0${diagnostic.cause?.message}`;
    if (this.#warned.has(key)) return;
    this.#warned.add(key);
    this.emit({ type: 'warning', diagnostic });
  };

  readonly message = (text: string, verbosity: number, host?: string): void => this.emit({ type: 'message', text, verbosity, host });
}
