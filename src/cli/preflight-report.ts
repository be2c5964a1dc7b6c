import { relative } from 'node:path';
import { ExitCode } from '../errors/errors.ts';
import { formatOrigin } from '../output/diagnostics.ts';
import type { Colour } from '../output/display.ts';
import type { Severity } from '../preflight/findings.ts';
import type { PreflightReport } from '../preflight/preflight.ts';
import type { Session } from './session.ts';

const COLOURS: Record<Severity, Colour> = { error: 'COLOR_ERROR', warning: 'COLOR_WARN', note: 'COLOR_VERBOSE' };

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Prints the findings as a compiler does, so that editors can jump to them, and gives the exit code. */
export function showPreflight({ findings, tasks }: PreflightReport, { config: { cwd }, display }: Session, asJson: boolean): number {
  const count = (severity: Severity): number => findings.filter((finding) => finding.severity === severity).length;
  const [errors, warnings, notes] = [count('error'), count('warning'), count('note')];
  const rows = findings.map(({ severity, check, message, help, origin }) => {
    const file = origin?.file.startsWith(`${cwd}/`) ? relative(cwd, origin.file) : origin?.file;
    return { severity, check, file, line: origin?.line, column: origin?.column, message, help };
  });
  if (asJson) display.data(JSON.stringify({ tasks, errors, warnings, notes, findings: rows }, undefined, 2));
  else {
    for (const { severity, file, line, column, message, help } of rows) {
      display.spans([
        file ? `${formatOrigin({ file, line, column })}: ` : '',
        [severity, COLOURS[severity]],
        `: ${message}${help ? ` ${help}` : ''}`,
      ]);
    }
    display.line(
      `${counted(tasks, 'task')} checked: ${counted(errors, 'error')}, ${counted(warnings, 'warning')}, ${counted(notes, 'note')}.`,
    );
  }
  return errors > 0 ? ExitCode.parse : ExitCode.ok;
}
