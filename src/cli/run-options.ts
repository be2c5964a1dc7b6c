import { fstatSync } from 'node:fs';
import type { RunOptions } from '../engine/run-options.ts';
import { diagnose } from '../errors/errors.ts';
import { type OutputChoice, openOutputs } from '../output/outputs.ts';
import type { RunEvent } from '../engine/events.ts';
import type { SharedFlags } from './flags.ts';
import { loginPasswords, vaultRequest, vaultSecrets } from './passwords.ts';
import type { Session } from './session.ts';

/** What the shared flags say about a project. Until `runWithOutputs` takes over, only warnings and messages are shown. */
export async function projectOptions(flags: SharedFlags, session: Session): Promise<RunOptions> {
  const { config, display, signal } = session;
  return {
    playbooks: [],
    config,
    inventory: flags.inventory,
    limit: flags.limit,
    extraVars: flags.extraVars,
    flushCache: flags.flushCache,
    verbosity: display.verbosity,
    vaultSecrets: await vaultSecrets(vaultRequest(flags, session), session),
    signal,
    onEvent: (event) => display.notice(event),
  };
}

/** The same, for a command that reaches hosts unless it is only `listing`. */
export async function runOptions(flags: SharedFlags, session: Session, listing: boolean): Promise<RunOptions> {
  const { sshCommonArgs, sshExtraArgs, sftpExtraArgs, scpExtraArgs } = flags;
  const passwords = listing ? {} : await loginPasswords(flags, session);
  return {
    ...(await projectOptions(flags, session)),
    check: flags.check,
    diff: flags.diff,
    live: flags.live,
    connection: { ...passwords, sshCommonArgs, sshExtraArgs, sftpExtraArgs, scpExtraArgs },
    // As in Ansible, a play asks nothing when standard input is not a terminal.
    prompt: async (request) => (fstatSync(0).isCharacterDevice() && process.stdin.isTTY ? session.prompt(request) : undefined),
  };
}

/** Runs playbooks with their events going to the chosen outputs, and to `watch`. */
export async function runWithOutputs(
  options: RunOptions,
  { flags, config, display, signal }: Session,
  choice: OutputChoice,
  watch?: (event: RunEvent) => void,
  run?: (options: RunOptions) => Promise<{ readonly exitCode: number }>,
): Promise<number> {
  const { runPlaybooks } = await import('../engine/run.ts');
  const { outputsOf } = await import('./project-outputs.ts');
  const whole = { plugin: outputsOf(options, config), live: flags.live, report: flags.report, ...choice };
  const output = await openOutputs({ config, display, check: Boolean(options.check) }, whole);
  const onEvent = (event: RunEvent) => {
    watch?.(event);
    output.handle(event);
  };
  let fault: unknown;
  try {
    return (await (run ?? runPlaybooks)({ ...options, onEvent })).exitCode;
  } catch (error) {
    fault = error;
    throw error;
  } finally {
    fault = signal.reason ?? fault;
    await output.close(fault === undefined ? undefined : diagnose(fault));
  }
}
