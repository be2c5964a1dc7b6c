import { runPlaybooks } from '../engine/run.ts';
import { ExitCode } from '../errors/errors.ts';
import type { ConnectionOptions } from '../host/connections.ts';
import { authoredData } from '../inventory/sources/entries.ts';
import type { PromptRequest } from '../sdk/module.ts';
import type { HostStats, PlaybookEvent } from '../sdk/output.ts';
import { fromPlain } from '../values/plain.ts';
import { engineOptions } from './engine-options.ts';
import type { ProjectOptions } from './options.ts';

export type TaskResult = Extract<PlaybookEvent, { type: 'result' }>;

/** A playbook's path, or its plays as data. The strings in plays are templates, as they are in a file. */
export type Playbook = string | { readonly plays: readonly object[] };

export interface PlaybookOptions extends ProjectOptions {
  readonly check?: boolean;
  readonly diff?: boolean;
  readonly tags?: readonly string[];
  readonly skipTags?: readonly string[];
  readonly startAtTask?: string;
  readonly forceHandlers?: boolean;
  readonly flushCache?: boolean;
  readonly verbosity?: number;
  /** Adds `output` events, with what commands print as they run. */
  readonly live?: boolean;
  /** Passwords, and further arguments for ssh. */
  readonly connection?: ConnectionOptions;
  /** Answers `vars_prompt` and `pause`. Without it the run behaves as it does with no terminal. */
  readonly prompt?: (request: PromptRequest) => Promise<string | undefined>;
  /** Stops the commands on the hosts and ends the run, whose result is then `aborted`. */
  readonly signal?: AbortSignal;
}

export interface PlaybookResult {
  readonly ok: boolean;
  readonly aborted: boolean;
  /** What `tsible-playbook` would exit with. */
  readonly exitCode: number;
  /** The recap, by host name. */
  readonly hosts: Readonly<Record<string, HostStats>>;
  /** The tasks that failed or could not reach their host, but for those that were ignored or rescued. */
  readonly failures: readonly TaskResult[];
}

const ORIGIN = { file: '<plays>' };

function isFailure(event: PlaybookEvent): event is TaskResult {
  return event.type === 'result' && (event.status === 'failed' || event.status === 'unreachable') && !event.ignored && !event.rescued;
}

/**
 * Runs playbooks in turn until one fails. A task's failure is in the result. The promise rejects with a `TsibleError` for input
 * that cannot be understood, and with whatever `onEvent` throws, which stops the run.
 */
export async function runPlaybook(playbook: Playbook | readonly Playbook[], options: PlaybookOptions = {}): Promise<PlaybookResult> {
  const failures: TaskResult[] = [];
  const listenerFault = new AbortController();
  // Thrown into the engine, a listener's error would pass for the failure of a task, which a play may ignore.
  const onEvent = (event: PlaybookEvent): void => {
    if (isFailure(event)) failures.push(event);
    try {
      if (!listenerFault.signal.aborted) options.onEvent?.(event);
    } catch (error) {
      listenerFault.abort(error);
    }
  };
  const { check, diff, tags, skipTags, startAtTask, forceHandlers, flushCache, verbosity, live, connection, prompt, signal } = options;
  const { exitCode, hosts } = await runPlaybooks({
    ...(await engineOptions({ ...options, onEvent })),
    playbooks: [playbook]
      .flat()
      .map((one) => (typeof one === 'string' ? one : { ...ORIGIN, plays: authoredData(fromPlain(one.plays), ORIGIN) })),
    check,
    diff,
    tags,
    skipTags,
    startAtTask,
    forceHandlers,
    flushCache,
    verbosity,
    live,
    connection,
    prompt,
    signal: AbortSignal.any([listenerFault.signal, ...(signal ? [signal] : [])]),
  });
  listenerFault.signal.throwIfAborted();
  return { ok: exitCode === ExitCode.ok, aborted: exitCode === ExitCode.interrupted, exitCode, hosts: Object.fromEntries(hosts), failures };
}
