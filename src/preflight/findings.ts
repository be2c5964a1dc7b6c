import { diagnose, type Diagnostic, type Origin, summarize, TsibleError } from '../errors/errors.ts';

export type Severity = 'error' | 'warning' | 'note';
export type Check = 'playbook' | 'plugin' | 'option' | 'syntax' | 'file' | 'handler' | 'variable' | 'python' | 'dialect' | 'include';

export interface Finding {
  readonly severity: Severity;
  readonly check: Check;
  readonly message: string;
  readonly origin: Origin | undefined;
  readonly help?: string;
}

/** Keeps each finding once, however often its file is included. */
export class Findings {
  readonly #found = new Map<string, Finding>();

  add(severity: Severity, check: Check, diagnostic: Diagnostic): void {
    let { origin, help } = diagnostic;
    for (let cause = diagnostic.cause; cause; cause = cause.cause) {
      origin = cause.origin?.line ? cause.origin : (origin ?? cause.origin);
      help = cause.help ?? help;
    }
    const message = summarize(diagnostic);
    const key = `${origin?.file}:${origin?.line} ${message}`;
    if (this.#found.get(key)?.severity !== 'error') this.#found.set(key, { severity, check, message, origin, help });
  }

  /** `origin` serves if the error has none. */
  addError(check: Check, error: unknown, origin?: Origin, severity: Severity = 'error'): void {
    if (!(error instanceof TsibleError)) throw error;
    this.add(severity, check, { ...diagnose(error), origin: error.origin ?? origin });
  }

  /** Gives nothing if the work fails. */
  attempt<T>(check: Check, origin: Origin | undefined, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.addError(check, error, origin);
      return undefined;
    }
  }

  /** By file and line. */
  sorted(): Finding[] {
    const fileOf = ({ origin }: Finding): string => origin?.file ?? '';
    return [...this.#found.values()].toSorted(
      (a, b) => Number(fileOf(a) > fileOf(b)) - Number(fileOf(a) < fileOf(b)) || (a.origin?.line ?? 0) - (b.origin?.line ?? 0),
    );
  }
}
