import type { Diagnostic } from '../errors/errors.ts';
import type { RunEvent } from './events.ts';
import { maskEvent } from './masking/mask-event.ts';
import { OutputHold } from './masking/output-hold.ts';
import { Secrets } from './secrets.ts';

/** The one exit through which everything that a run reports passes, and where secrets are masked. */
export class Reporter {
  readonly secrets = new Secrets();
  readonly #listener: ((event: RunEvent) => void) | undefined;
  readonly #hold = new OutputHold(this.secrets);
  readonly #warned = new Set<string>();

  constructor(listener: ((event: RunEvent) => void) | undefined) {
    this.#listener = listener;
  }

  emit(event: RunEvent): void {
    const listener = this.#listener;
    if (!listener) return;
    if (this.secrets.texts.length === 0) return listener(event);
    for (const due of this.#hold.release(event)) listener(maskEvent(this.secrets, due));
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
