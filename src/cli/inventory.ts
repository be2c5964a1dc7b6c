import { writeFileSync } from 'node:fs';
import { openProject, type Project } from '../engine/project.ts';
import { ExitCode, OptionsError, TsibleError } from '../errors/errors.ts';
import { InventoryExport } from '../inventory/export.ts';
import { formatJson } from '../values/json.ts';
import { toPlain } from '../values/plain.ts';
import { authored, type Dict, dict, isDict, type Value } from '../values/value.ts';
import { formatYaml } from '../yaml/format-yaml.ts';
import { type Flags, type FlagTable, parseCommandLine } from './command-line.ts';
import { PLAYBOOK_DIRECTORY_FLAG, PROJECT_FLAGS } from './flags.ts';
import { explainedNames } from './inspected-run.ts';
import { projectOptions } from './run-options.ts';
import { inSession } from './session.ts';

const NAME = 'tsible-inventory';

const FLAGS = {
  list: ['--list', 'switch', 'print every group and host, as an inventory script does'],
  host: ['--host NAME', 'text', "print one host's variables"],
  explain: ['--explain VAR', 'list', 'with --host: show where this variable gets its value'],
  graph: ['--graph', 'switch', 'draw the tree of groups, from GROUP if one is given'],
  vars: ['--vars', 'switch', 'add variables to the graph'],
  yaml: ['-y --yaml', 'switch', 'print YAML in place of JSON'],
  toml: ['--toml', 'switch', 'print TOML in place of JSON'],
  export: ['--export', 'switch', 'leave variables with the groups that define them'],
  output: ['--output FILE', 'text', 'write to this file'],
  ...PROJECT_FLAGS,
  ...PLAYBOOK_DIRECTORY_FLAG,
} as const satisfies FlagTable;

/** Marks the text that looks like a template and is none, so that it stays text when the output is read back. */
function markUnsafe(value: Value): Value {
  if (typeof value === 'string') return authored(value) === value ? value : dict({ __ansible_unsafe: value });
  if (Array.isArray(value)) return value.map(markUnsafe);
  return isDict(value) ? new Map(Array.from(value, ([key, item]) => [key, markUnsafe(item)])) : value;
}

async function serialize(data: Dict, flags: Flags<typeof FLAGS>): Promise<string> {
  if (flags.yaml) return formatYaml(data);
  if (!flags.toml) return formatJson(markUnsafe(data), { indent: 4, sortKeys: true, ensureAscii: false });
  const { stringify } = await import('smol-toml');
  const plain = toPlain(data);
  // The library would leave such a variable out without a word.
  JSON.stringify(plain, (key, value: unknown) => {
    if (value === null) throw new TsibleError(`The value of '${key}' is null, which TOML cannot hold.`);
    return typeof value === 'bigint' ? 0 : value;
  });
  return stringify(plain);
}

async function describe(flags: Flags<typeof FLAGS>, groupName: string, project: Project): Promise<string> {
  const { config, inventory, inventoryVariables: variables, extraVars } = project;
  const directory = config.get('PLAYBOOK_DIR');
  const byGroup = flags.export ?? config.get('INVENTORY_EXPORT');
  const playbookDirectories = directory ? [directory] : byGroup || flags.graph ? [] : [config.cwd];
  const exported = new InventoryExport({ inventory, variables, config, extraVars, byGroup, playbookDirectories });
  if (flags.graph) {
    const group = inventory.groups.get(groupName);
    if (!group) throw new OptionsError('Pattern must be valid group name when using --graph');
    return exported.graph(group, Boolean(flags.vars)).join('\n');
  }
  if (flags.host === undefined) return serialize(flags.yaml ? exported.nested() : flags.toml ? exported.tables() : exported.flat(), flags);
  const hosts = inventory.match(flags.host, { ignoreLimit: true });
  if (hosts.length !== 1) throw new OptionsError('You must pass a single valid host to --host parameter');
  if (flags.explain)
    return (await import('../explain/explain-host.ts')).explainHost(project, hosts[0]!, explainedNames(flags.explain)).join('\n');
  return serialize(exported.hostVariables(hosts[0]!), flags);
}

export async function main(argv: string[]): Promise<number> {
  const summary = 'Shows an inventory as a playbook would see it.';
  const { flags, operands } = parseCommandLine({ name: NAME, summary, operands: '[GROUP]', flags: FLAGS }, argv);
  return inSession(NAME, flags, async (session) => {
    const actions = [flags.list, flags.host, flags.graph].filter((action) => action !== undefined).length;
    if (actions === 0) throw new OptionsError('No action selected, at least one of --host, --graph or --list needs to be specified.');
    if (actions > 1)
      throw new OptionsError('Conflicting options used, only one of --host, --graph or --list can be used at the same time.');
    if (flags.explain && flags.host === undefined) throw new OptionsError('--explain needs --host.');
    const project = await openProject(await projectOptions(flags, session));
    const text = await describe(flags, operands[0] ?? 'all', project).finally(() => project.close());
    if (flags.output === undefined) session.display.data(text);
    else writeFileSync(flags.output, text);
    return ExitCode.ok;
  });
}
