import { readFileSync } from 'node:fs';
import { inspectPath } from '../config/paths.ts';
import { type Diagnostic, type Origin, summarize } from '../errors/errors.ts';

const WIDEST_EXCERPT = 160;
/** How far from a line a `no_log` can be and still belong to the same task. */
const TASK_LINES = 25;
const LITERAL_SECRET = /(?:pass(?:word|wd|phrase)?|secret|token|_key)["']?\s*[:=]\s*(?!["']?\{\{)\S/i;

export function formatOrigin({ file, line, column }: Origin): string {
  return [file, line, line && column].filter(Boolean).join(':');
}

/** The line that an origin points at, unless it might hold a secret. */
function excerpt({ file, line, column, concealed }: Origin, loggable: boolean): string | undefined {
  if (!line || concealed || !inspectPath(file)?.isFile()) return undefined;
  let lines: string[];
  try {
    lines = new TextDecoder().decode(readFileSync(file)).split(/\r?\n/);
  } catch {
    return undefined;
  }
  const text = lines[line - 1];
  if (!text?.trim() || lines[0]!.startsWith('$ANSIBLE_VAULT') || LITERAL_SECRET.test(text)) return undefined;
  const nearby = loggable ? [] : lines.slice(Math.max(0, line - TASK_LINES), line + TASK_LINES);
  if (nearby.some((near) => near.includes('no_log'))) return undefined;
  const skipped = Math.max(0, (column ?? 0) - WIDEST_EXCERPT + 40);
  const shown = `${line} ${text.slice(skipped, skipped + WIDEST_EXCERPT).replaceAll('\t', ' ')}`;
  return column ? `${shown}\n${' '.repeat(String(line).length + column - skipped)}^` : shown;
}

export interface DiagnosticContext {
  readonly host?: string;
  /** The fault is in a task that is known to be without `no_log`. */
  readonly loggable?: boolean;
}

/** The whole message, then the innermost place and advice that its causes give. */
export function formatDiagnostic(label: string, diagnostic: Diagnostic, { host, loggable = false }: DiagnosticContext = {}): string {
  let { origin, help } = diagnostic;
  for (let cause = diagnostic.cause; cause; cause = cause.cause) {
    if (cause.origin?.line || !origin?.line) origin = cause.origin ?? origin;
    help = cause.help ?? help;
  }
  const head = `[${label}]: ${summarize(diagnostic)}`;
  if (!origin) return help ? `${head}\n${help}` : head;
  const place = `${head}\nOrigin: ${formatOrigin(origin)}${host ? `, on host ${host}` : ''}`;
  return `${[place, excerpt(origin, loggable), help].filter(Boolean).join('\n\n')}\n\n`;
}
