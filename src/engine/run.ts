import { ExitCode, TsibleError } from '../errors/errors.ts';
import type { Playbook } from '../playbook/model.ts';
import type { HostStats } from './events.ts';
import { openProject, type Project } from './project.ts';
import { checkPythonNeeds } from './python-needs.ts';
import type { RunOptions } from './run-options.ts';
import { runPlay } from './run-play.ts';
import { RunState } from './run-state.ts';

export interface RunResult {
  /** What `ansible-playbook` would exit with. */
  readonly exitCode: number;
  readonly hosts: ReadonlyMap<string, HostStats>;
}

export function checkHostsExist({ inventory, options, config, reporter }: Project): void {
  if (inventory.hosts.size > 0) {
    if (options.limit && inventory.match('all').length === 0 && inventory.match('localhost').length === 0) {
      throw new TsibleError('Specified inventory, host pattern and/or --limit leaves us with no hosts to target.');
    }
  } else if (config.get('LOCALHOST_WARNING') && options.playbooks.some((source) => typeof source === 'string')) {
    reporter.warn({
      message: "provided hosts list is empty, only localhost is available. Note that the implicit localhost does not match 'all'",
    });
  }
}

async function runPlaybook(run: RunState, { file, plays }: Playbook): Promise<number> {
  const { reporter } = run.project;
  reporter.emit({ type: 'playbook-start', file, plays: plays.length });
  for (const { keywords } of plays) {
    const name = (keywords.get('name') ?? keywords.get('hosts'))?.value;
    if (typeof name === 'string') reporter.secrets.allowName(name);
  }
  for (const play of plays) if (!(await runPlay(run, play))) break;
  reporter.emit({ type: 'stats', hosts: run.stats, custom: run.customStats, artifacts: run.customStats.get('_run') });
  return run.unreachable.size > 0 ? ExitCode.unreachable : run.failed.size > 0 ? ExitCode.failed : ExitCode.ok;
}

async function runAll(run: RunState): Promise<number> {
  const { project } = run;
  const { options, inventory, reporter } = project;
  checkHostsExist(project);
  // All are read first, so that a fault in the last one stops the run before a host is touched.
  const playbooks = options.playbooks.map((source) => project.readPlaybook(source));
  checkPythonNeeds(project, playbooks);
  if (options.flushCache) for (const name of [...inventory.hosts.keys(), 'localhost']) project.variables.stateOf(name).clearFacts();
  options.observer?.start?.(run);
  let exitCode: number = ExitCode.ok;
  for (const playbook of playbooks) exitCode ||= await runPlaybook(run, playbook);
  if (run.startAt !== undefined) {
    reporter.emit({
      type: 'error',
      diagnostic: { message: `No matching task "${run.startAt}" found. Note: --start-at-task can only follow static includes.` },
    });
  }
  return exitCode;
}

/** Runs playbooks in turn until one fails. A fault in the input, rather than in a task, is thrown. */
export async function runPlaybooks(options: RunOptions): Promise<RunResult> {
  const project = await openProject(options);
  let run: RunState | undefined;
  try {
    run = new RunState(project);
    return { exitCode: await runAll(run), hosts: run.stats };
  } catch (error) {
    if (!run?.signal.aborted) throw project.reporter.secrets.maskError(error);
    return { exitCode: ExitCode.interrupted, hosts: run.stats };
  } finally {
    await run?.close();
    await project.close();
  }
}
