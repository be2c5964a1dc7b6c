import type { RunOptions } from '../engine/run-options.ts';
import { ExitCode, OptionsError, TsibleError } from '../errors/errors.ts';
import type { InventoryHost } from '../inventory/members.ts';
import { authoredData } from '../inventory/sources/entries.ts';
import { parseJson } from '../values/json.ts';
import { authored, dict, isDict, type Value } from '../values/value.ts';
import { type Flags, type FlagTable, parseCommandLine, UsageError } from './command-line.ts';
import { PLAYBOOK_DIRECTORY_FLAG, RUN_FLAGS } from './flags.ts';
import { runOptions, runWithOutputs } from './run-options.ts';
import { inSession, type Session } from './session.ts';

const NAME = 'tsible';

const FLAGS = {
  module: ['-m --module-name NAME', 'text', 'the module to run (command)'],
  args: ['-a --args ARGS', 'text', "the module's arguments, as key=value words or JSON"],
  oneLine: ['-o --one-line', 'switch', 'print one line for each host'],
  tree: ['-t --tree FOLDER', 'text', "write each host's result to a file in this folder"],
  background: ['-B --background SECONDS', 'integer', 'run as an async task that may take this long'],
  poll: ['-P --poll SECONDS', 'integer', 'how often to check on it (15)'],
  taskTimeout: ['--task-timeout SECONDS', 'integer', 'fail if the task takes longer'],
  ...RUN_FLAGS,
  ...PLAYBOOK_DIRECTORY_FLAG,
} as const satisfies FlagTable;

const ORIGIN = { file: "<CLI option '-a'>" };

function moduleArguments(text: string | undefined): Value {
  if (!text) return null;
  try {
    const data = parseJson(text);
    if (isDict(data)) return authoredData(data, ORIGIN);
  } catch {
    // Anything but a JSON object is key=value text, even if it starts with a brace.
  }
  return authored(text, ORIGIN);
}

function playFor(pattern: string, flags: Flags<typeof FLAGS>, { config }: Session): Value {
  const module = flags.module ?? config.get('DEFAULT_MODULE_NAME');
  const args = flags.args ?? config.get('DEFAULT_MODULE_ARGS');
  const name = module.replace(/^ansible\.(builtin|legacy)\./, '');
  if (!args && ['command', 'shell', 'raw', 'script'].includes(name)) {
    const hint = /\.ya?ml$/.test(pattern) ? ' (did you mean to run tsible-playbook?)' : '';
    throw new OptionsError(`No argument passed to ${module} module${hint}`);
  }
  if (name === 'import_playbook') throw new OptionsError(`'${module}' is not a valid action for ad-hoc commands`);
  const whole = (number: number | undefined) => (number === undefined ? undefined : BigInt(number));
  const task = dict({
    [module]: moduleArguments(args),
    timeout: whole(flags.taskTimeout),
    async: whole(flags.background),
    poll: whole(flags.poll),
  });
  return dict({ name: 'Ansible Ad-Hoc', hosts: pattern, gather_facts: false, tasks: [task] });
}

async function listHosts(pattern: string, options: RunOptions, { display }: Session): Promise<number> {
  const { openProject } = await import('../engine/project.ts');
  const { inventory } = await openProject(options);
  let hosts: InventoryHost[] = [];
  try {
    hosts = inventory.match(pattern);
  } catch (error) {
    if (options.limit || !(error instanceof TsibleError)) throw error;
    display.warning({ message: error.message });
  }
  if (hosts.length === 0 && options.limit && inventory.hosts.size > 0) {
    throw new TsibleError('Specified inventory, host pattern and/or --limit leaves us with no hosts to target.');
  }
  if (hosts.length === 0) display.warning({ message: 'No hosts matched, nothing to do' });
  display.line([`  hosts (${hosts.length}):`, ...hosts.map((host) => host.name)].join('\n    '));
  return ExitCode.ok;
}

export async function main(argv: string[]): Promise<number> {
  const summary = 'Runs one module on the hosts that match a pattern.';
  const { flags, operands } = parseCommandLine({ name: NAME, summary, operands: 'PATTERN', flags: FLAGS }, argv);
  return inSession(NAME, flags, async (session) => {
    const { config, display } = session;
    const [pattern] = operands;
    if (pattern === undefined || operands.length > 1) throw new UsageError('Give one host pattern.', { help: `See ${NAME} --help.` });
    const options = await runOptions(flags, session, Boolean(flags.listHosts));
    if (flags.listHosts) return listHosts(pattern, options, session);

    const configured = config.get('DEFAULT_LOAD_CALLBACK_PLUGINS');
    const stdout = flags.oneLine ? 'oneline' : configured ? config.get('DEFAULT_STDOUT_CALLBACK') : 'minimal';
    const tree = flags.tree === undefined ? undefined : (await import('../output/formats/tree.ts')).treeOutput(flags.tree, display);
    const playbooks = [{ file: '__adhoc_playbook__', plays: [playFor(pattern, flags, session)] }];
    return runWithOutputs(
      { ...options, playbooks },
      session,
      { stdout, extra: configured ? config.get('CALLBACKS_ENABLED') : [] },
      (event) => {
        if (event.type === 'no-hosts-matched') display.warning({ message: 'No hosts matched, nothing to do' });
        tree?.handle(event);
      },
    );
  });
}
