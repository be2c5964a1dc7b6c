import type { RunEvent } from '../engine/events.ts';
import { openProject, type Project } from '../engine/project.ts';
import type { RunOptions } from '../engine/run-options.ts';
import { messageOf, TsibleError } from '../errors/errors.ts';
import type { Reader } from '../playbook/reading.ts';
import { checkHandlers } from './check-handlers.ts';
import { TaskCheck } from './check-tasks.ts';
import { Definitions } from './definitions.ts';
import { type Finding, Findings } from './findings.ts';
import { conditionsOf, outlineOf, type Placed } from './outline.ts';

export interface PreflightReport {
  readonly findings: readonly Finding[];
  /** How many tasks were checked, each counted once. */
  readonly tasks: number;
}

function distinct(tasks: readonly Placed[]): Placed[] {
  return [
    ...new Map(
      tasks.toReversed().map((placed) => {
        const { origin, role, id } = placed.task;
        return [origin?.line ? `${origin.file}:${origin.line}:${origin.column} ${role?.path}` : id, placed];
      }),
    ).values(),
  ].toReversed();
}

async function checkProject(project: Project, findings: Findings): Promise<number> {
  const definitions = new Definitions(project, findings);
  const readerFor = (include?: Placed): Reader => ({
    ...project.reader,
    recover(error) {
      const message = messageOf(error);
      const isMissingModule = message.startsWith("couldn't resolve module/action");
      // A role's tasks for another system may use a collection that this site has no need of.
      const isUninstalled = (isMissingModule || /^the role '\w+\.[\w.]+' was not found/.test(message)) && !message.includes('Did you mean');
      const mayNotMatter = isUninstalled && include !== undefined && conditionsOf(include).length > 0;
      findings.addError(isMissingModule ? 'plugin' : 'playbook', error, include?.task.origin, mayNotMatter ? 'warning' : 'error');
      if (error instanceof TsibleError && error.origin) definitions.skimTasks(error.origin.file);
    },
  });
  const plays = project.options.playbooks.flatMap(
    (source) => findings.attempt('playbook', undefined, () => project.readPlaybook(source, readerFor()).plays) ?? [],
  );
  const outlines = plays.map((play) => outlineOf(play, findings, readerFor));
  for (const directory of new Set(plays.map((play) => play.directory))) definitions.addInventory(directory);
  for (const outline of outlines) definitions.addPlay(outline);

  // By now every role has been read, and has added its plugins.
  const tasks = distinct(outlines.flatMap((outline) => outline.tasks));
  const check = new TaskCheck(project, findings, definitions, tasks);
  for (const placed of tasks) await check.checkTask(placed);
  for (const outline of outlines) {
    check.checkPlay(outline.play);
    checkHandlers(project, findings, outline);
    for (const {
      task: { origin },
    } of outline.unfollowed) {
      findings.add('note', 'include', { message: 'What this includes depends on variables, so it is not checked.', origin });
    }
  }
  return tasks.length;
}

/** Finds what can be found wrong with playbooks without contacting a host. */
export async function preflight(options: RunOptions): Promise<PreflightReport> {
  const findings = new Findings();
  const onEvent = (event: RunEvent): void => {
    if (event.type === 'warning') findings.add('warning', 'playbook', event.diagnostic);
  };
  let project: Project | undefined;
  try {
    project = await openProject({ ...options, onEvent });
    const tasks = await checkProject(project, findings);
    const { secrets } = project.reporter;
    return { tasks, findings: findings.sorted().map((finding) => ({ ...finding, ...secrets.maskDiagnostic(finding) })) };
  } catch (error) {
    findings.addError('playbook', project?.reporter.secrets.maskError(error) ?? error);
    return { tasks: 0, findings: findings.sorted() };
  } finally {
    await project?.close();
  }
}
