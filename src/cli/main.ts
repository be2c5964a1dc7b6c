import { diagnose, ExitCode, messageOf, TsibleError } from '../errors/errors.ts';
import { formatDiagnostic } from '../output/diagnostics.ts';
import { harmless, writeAll } from '../output/terminal.ts';
import { Finished } from './command-line.ts';

const COMMANDS: Readonly<Record<string, () => Promise<{ main(argv: string[]): Promise<number> }>>> = {
  playbook: () => import('./playbook.ts'),
  adhoc: () => import('./adhoc.ts'),
  vault: () => import('./vault.ts'),
  inventory: () => import('./inventory.ts'),
  config: () => import('./config.ts'),
  galaxy: () => import('./galaxy.ts'),
  doc: () => import('./doc.ts'),
};

/** Prints an error that no command dealt with, and gives its exit code. */
function report(error: unknown, argv: readonly string[]): number {
  if (error instanceof Finished) return ExitCode.ok;
  const show = (text: string) => writeAll('stderr', `${harmless(text.trimEnd())}\n`);
  if (error instanceof TsibleError || (error instanceof Error && 'syscall' in error)) {
    show(formatDiagnostic('ERROR', diagnose(error)));
    return error instanceof TsibleError ? error.exitCode : ExitCode.error;
  }
  const traced = error instanceof Error && argv.some((word) => word.startsWith('-vvv'));
  show(`[ERROR]: Unexpected Exception, this is probably a bug: ${messageOf(error)}\n${traced ? error.stack : 'Add -vvv to see where.'}`);
  return ExitCode.bug;
}

/** Runs a command as the whole of this process. */
export async function runCommand(name: string, argv: string[]): Promise<never> {
  process.on('uncaughtException', (error) => process.exit(report(error, argv)));
  // Stays if the event loop runs dry with the command unfinished, which must not pass for success.
  process.exitCode = ExitCode.bug;
  try {
    const load = COMMANDS[name];
    if (!load) throw new TsibleError(`The command '${name}' is not implemented.`);
    process.exit(await (await load()).main(argv));
  } catch (error) {
    process.exit(report(error, argv));
  }
}
