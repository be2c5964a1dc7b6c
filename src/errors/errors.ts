/** A place in a file. Lines and columns count from 1. */
export interface Origin {
  /** An absolute path, or a label in angle brackets such as `<CLI option '-e'>`. */
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  /** Its line holds a secret, so no excerpt is shown. */
  readonly concealed?: boolean;
}

/** What went wrong, where, and what led there. It is plain data, so that events can carry it. */
export interface Diagnostic {
  readonly message: string;
  readonly origin?: Origin;
  /** How to mend it. */
  readonly help?: string;
  readonly cause?: Diagnostic;
}

export interface ErrorDetails {
  readonly origin?: Origin;
  readonly help?: string;
  readonly cause?: unknown;
}

export const ExitCode = { ok: 0, error: 1, failed: 2, unreachable: 4, parse: 4, options: 5, interrupted: 99, bug: 250 } as const;

/** An error that is the input's fault or the host's. It is shown without a stack trace. */
export class TsibleError extends Error {
  origin: Origin | undefined;
  help: string | undefined;
  readonly exitCode: number = ExitCode.error;

  constructor(message: string, details: ErrorDetails = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.origin = details.origin;
    this.help = details.help;
  }
}

/** A playbook, inventory or variables file that cannot be understood. */
export class ParseError extends TsibleError {
  override readonly exitCode = ExitCode.parse;
}

/** A bad flag or setting. */
export class OptionsError extends TsibleError {
  override readonly exitCode = ExitCode.options;
}

/** The host could not be reached, or the connection was lost. */
export class UnreachableError extends TsibleError {
  override readonly exitCode = ExitCode.unreachable;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function diagnose(error: unknown): Diagnostic {
  if (!(error instanceof TsibleError)) return { message: messageOf(error) };
  const cause = error.cause === undefined ? undefined : diagnose(error.cause);
  return { message: error.message, origin: error.origin, help: error.help, cause };
}

/** The messages of a diagnostic and its causes, joined into one sentence as in a result's `msg`. */
export function summarize({ message, cause }: Diagnostic): string {
  const rest = cause && summarize(cause);
  return !rest || message.endsWith(rest) ? message : `${message.replace(/[.: ]+$/, '')}: ${rest}`;
}
