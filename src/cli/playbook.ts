import { inspectPath } from '../config/paths.ts';
import type { RunOptions } from '../engine/run-options.ts';
import { ExitCode, TsibleError } from '../errors/errors.ts';
import type { Display } from '../output/display.ts';
import { splitFullName } from '../plugins/find/located.ts';
import { repr } from '../values/text.ts';
import { type Flags, type FlagTable, parseCommandLine, UsageError } from './command-line.ts';
import { RUN_FLAGS } from './flags.ts';
import { INSPECTION_FLAGS, inspectedRun } from './inspected-run.ts';
import { retryFileWriter } from './retry-file.ts';
import { runOptions, runWithOutputs } from './run-options.ts';
import { inSession } from './session.ts';

const NAME = 'tsible-playbook';

const FLAGS = {
  ...RUN_FLAGS,
  tags: ['-t --tags TAGS', 'list', 'run only the tasks that have one of these tags'],
  skipTags: ['--skip-tags TAGS', 'list', 'leave out the tasks that have one of these tags'],
  startAtTask: ['--start-at-task NAME', 'text', 'begin at the first task of this name'],
  step: ['--step', 'switch', 'ask before each task'],
  forceHandlers: ['--force-handlers', 'switch', 'run notified handlers even on hosts that have failed'],
  listTasks: ['--list-tasks', 'switch', 'list the tasks that would run, and run nothing'],
  listTags: ['--list-tags', 'switch', 'list the tags, and run nothing'],
  syntaxCheck: ['--syntax-check', 'switch', 'read the playbooks, and run nothing'],
  preflight: ['--preflight', 'switch', 'look for faults in the playbooks, roles and templates, and contact no host'],
  json: ['--json', 'switch', 'print what --preflight finds as JSON'],
  ...INSPECTION_FLAGS,
} as const satisfies FlagTable;

function tagsOf(given: string[] = []): string[] {
  return [...new Set(given.flatMap((tags) => tags.split(',').map((tag) => tag.trim())))];
}

async function list(options: RunOptions, flags: Flags<typeof FLAGS>, display: Display): Promise<number> {
  const { listPlaybooks } = await import('../engine/list.ts');
  const sorted = (tags: Iterable<string>) => [...new Set(tags)].sort();
  for (const { file, plays } of await listPlaybooks(options)) {
    display.line(`\nplaybook: ${file}`);
    if (!flags.listHosts && !flags.listTasks && !flags.listTags) continue;
    for (const [index, play] of plays.entries()) {
      const { name, pattern, tags, tasks } = play;
      display.line(`\n  play #${index + 1} (${pattern.join(',')}): ${name}\tTAGS: [${sorted(tags).join(',')}]`);
      if (flags.listHosts) {
        const { hosts } = play;
        display.line([`    pattern: ${repr([...pattern])}\n    hosts (${hosts.length}):`, ...hosts].join('\n      '));
      }
      if (flags.listTasks) {
        display.line('    tasks:');
        for (const task of tasks) display.line(`      ${task.name}\tTAGS: [${sorted([...tags, ...task.tags]).join(', ')}]`);
      }
      if (flags.listTags) display.line(`      TASK TAGS: [${sorted(tasks.flatMap((task) => [...tags, ...task.tags])).join(', ')}]`);
    }
  }
  return ExitCode.ok;
}

export async function main(argv: string[]): Promise<number> {
  const summary = 'Runs Ansible playbooks on the hosts of an inventory.';
  const { flags, operands } = parseCommandLine({ name: NAME, summary, operands: 'PLAYBOOK...', flags: FLAGS }, argv);
  return inSession(NAME, flags, async (session) => {
    const { config, display } = session;
    if (operands.length === 0) throw new UsageError('Name at least one playbook.', { help: `See ${NAME} --help.` });
    // Checked before any password is asked for.
    const missing = operands.find((playbook) => !inspectPath(playbook) && !splitFullName(playbook));
    if (missing !== undefined) throw new TsibleError(`the playbook: ${missing} could not be found`);
    const listing = Boolean(flags.listHosts ?? flags.listTasks ?? flags.listTags ?? flags.syntaxCheck ?? flags.preflight);
    if (flags.json && !flags.preflight)
      throw new UsageError('--json goes with --preflight.', { help: 'For a run as JSON, set ANSIBLE_STDOUT_CALLBACK=json.' });
    if (listing && (flags.explain ?? flags.journal ?? flags.resume))
      throw new UsageError('--explain, --journal and --resume need a run, and this command runs nothing.');
    // The point of --list-tags is to find every tag, including those of tasks that do not run by default.
    const everyTag = flags.listTags && !flags.tags && config.get('TAGS_RUN').length === 0;
    const options: RunOptions = {
      ...(await runOptions(flags, session, listing)),
      playbooks: operands,
      tags: everyTag ? ['all', 'never'] : tagsOf(flags.tags),
      skipTags: tagsOf(flags.skipTags),
      startAtTask: flags.startAtTask,
      step: flags.step,
      forceHandlers: flags.forceHandlers,
      ...(flags.step && { prompt: session.prompt }),
    };
    if (flags.preflight) {
      const [{ preflight }, { showPreflight }] = await Promise.all([import('../preflight/preflight.ts'), import('./preflight-report.ts')]);
      return showPreflight(await preflight(options), session, Boolean(flags.json));
    }
    if (listing) return list(options, flags, display);
    const choice = { stdout: config.get('DEFAULT_STDOUT_CALLBACK'), extra: config.get('CALLBACKS_ENABLED') };
    const watch = config.get('RETRY_FILES_ENABLED') ? retryFileWriter(session) : undefined;
    return runWithOutputs(options, session, choice, watch, (all) => inspectedRun(all, flags, session));
  });
}
