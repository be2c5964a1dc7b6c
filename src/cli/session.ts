import { constants } from 'node:os';
import { basename } from 'node:path';
import pLimit from 'p-limit';
import manifest from '../../package.json' with { type: 'json' };
import { type Config, loadConfig } from '../config/config.ts';
import { expandPath } from '../config/paths.ts';
import { diagnose, ExitCode, TsibleError } from '../errors/errors.ts';
import { Display } from '../output/display.ts';
import { ProcessTerminal } from '../output/terminal.ts';
import type { PromptRequest } from '../sdk/module.ts';
import { UsageError } from './command-line.ts';
import type { SharedFlags } from './flags.ts';
import { ask } from './prompt.ts';
import { STOP_SIGNALS } from './signals.ts';

/** What every command has once its flags are read. */
export interface Session {
  readonly flags: SharedFlags;
  readonly config: Config;
  readonly display: Display;
  /** Aborted by Ctrl-C, or by a request to terminate. */
  readonly signal: AbortSignal;
  readonly prompt: (request: PromptRequest) => Promise<string | undefined>;
}

function configFor(flags: SharedFlags, file: string | undefined): Config {
  if (flags.forks !== undefined && flags.forks < 1) throw new UsageError('The number of processes (--forks) must be >= 1');
  if (flags.dialect !== undefined && !['current', 'classic'].includes(flags.dialect)) {
    throw new UsageError(`--dialect must be current or classic, not '${flags.dialect}'.`);
  }
  const expand = (path: string) => expandPath(path, process.cwd(), process.env);
  const modulePath = flags.modulePath?.toReversed().flatMap((paths) => paths.split(':').filter(Boolean).map(expand));
  const overrides = {
    DIALECT: flags.dialect,
    DEFAULT_FORKS: flags.forks,
    DEFAULT_REMOTE_USER: flags.user,
    DEFAULT_TRANSPORT: flags.connection,
    DEFAULT_TIMEOUT: flags.timeout,
    DEFAULT_PRIVATE_KEY_FILE: flags.privateKey && expand(flags.privateKey),
    DEFAULT_BECOME: flags.become,
    DEFAULT_BECOME_USER: flags.becomeUser,
    DEFAULT_BECOME_METHOD: flags.becomeMethod,
    DEFAULT_MODULE_PATH: modulePath && [...modulePath, ...loadConfig({ file }).get('DEFAULT_MODULE_PATH')],
    PLAYBOOK_DIR: flags.playbookDir && expand(flags.playbookDir),
  };
  return loadConfig({ overrides, file });
}

function version(name: string, config: Config): string {
  // Molecule and others look for Ansible's own name at the start.
  const calledAs = basename(process.argv[1] ?? '');
  return [
    `${calledAs.startsWith('ansible') ? calledAs : name} [core 2.20.3] (tsible ${manifest.version})`,
    `config file = ${config.file ?? 'None'}`,
    `configured module search path = [${config
      .get('DEFAULT_MODULE_PATH')
      .map((path) => `'${path}'`)
      .join(', ')}]`,
    `ansible collection location = ${config.get('COLLECTIONS_PATHS').join(':')}`,
    `executable location = ${process.argv[1]}`,
    `node version = ${process.versions.node} (${process.execPath})`,
  ].join('\n  ');
}

/** Runs a command's body with settings, a display and signals in place, and turns what it throws into an exit code. */
export async function inSession(
  name: string,
  flags: SharedFlags & { readonly configFile?: string },
  body: (session: Session) => Promise<number> | number,
): Promise<number> {
  const config = configFor(flags, flags.configFile);
  const terminal = new ProcessTerminal();
  const display = new Display(config, terminal, flags.verbose ?? config.get('DEFAULT_VERBOSITY'));
  const stopping = new AbortController();
  let stopCode: number | undefined;
  const stop = (signal: NodeJS.Signals) => {
    const impatient = stopCode !== undefined;
    stopCode = signal === 'SIGINT' ? ExitCode.interrupted : 128 + constants.signals[signal];
    terminal.flush();
    if (impatient) process.exit(stopCode);
    stopping.abort(new TsibleError('User interrupted execution'));
  };
  const oneAtATime = pLimit(1);
  const prompt = (request: PromptRequest) =>
    oneAtATime(async () => {
      const question = () => {
        terminal.flush();
        return ask({ ...request, signal: AbortSignal.any([stopping.signal, request.signal ?? stopping.signal]) });
      };
      const answer = await (display.terminal.yieldTo?.(question) ?? question());
      stopping.signal.throwIfAborted();
      return answer;
    });

  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    for (const warning of config.warnings) display.warning(warning);
    if (flags.version) {
      display.line(version(name, config));
      return ExitCode.ok;
    }
    display.verbose(version(name, config), 2);
    display.verbose(config.file ? `Using ${config.file} as config file` : 'No config file found; using defaults', 1);
    const code = await body({ flags, config, display, signal: stopping.signal, prompt });
    stopping.signal.throwIfAborted();
    return code;
  } catch (error) {
    const fault: unknown = stopping.signal.reason ?? error;
    if (!(fault instanceof TsibleError)) throw fault;
    display.error(diagnose(fault));
    return stopCode ?? fault.exitCode;
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    terminal.flush();
  }
}
