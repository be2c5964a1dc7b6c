import { statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { listText, pageText, snippetText } from '../docs/doc-text.ts';
import { DOC_TYPES, type DocKind, findDoc, listDocs } from '../docs/find-docs.ts';
import { writeNewModule } from '../docs/new-module.ts';
import type { PluginDoc } from '../docs/plugin-doc.ts';
import { diagnose, ExitCode, OptionsError, TsibleError } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import { KEYWORDS } from '../playbook/keywords.ts';
import { Registry } from '../plugins/registry.ts';
import { formatJson } from '../values/json.ts';
import { fromPlain } from '../values/plain.ts';
import { type Flags, type FlagTable, parseCommandLine, UsageError } from './command-line.ts';
import { COMMON_FLAGS, PLAYBOOK_DIRECTORY_FLAG, RUN_FLAGS } from './flags.ts';
import { inSession, type Session } from './session.ts';

const NAME = 'tsible-doc';

const FLAGS = {
  list: ['-l --list', 'switch', "list the bundled plugins and the project's own, or those of the collections named"],
  listFiles: ['-F --list_files', 'switch', 'list them with their files'],
  type: ['-t --type TYPE', 'text', `the kind of plugin: ${Object.keys(DOC_TYPES).join(', ')} (module)`],
  json: ['-j --json', 'switch', 'print JSON'],
  snippet: ['-s --snippet', 'switch', 'print a task to fill in'],
  newModule: ['--new-module NAME', 'text', 'write library/NAME.ts and a test for it'],
  modulePath: RUN_FLAGS.modulePath,
  ...PLAYBOOK_DIRECTORY_FLAG,
  ...COMMON_FLAGS,
} as const satisfies FlagTable;

type DocFlags = Flags<typeof FLAGS>;

interface Job extends Session {
  readonly flags: DocFlags;
  readonly names: string[];
  readonly kind: DocKind;
  readonly registry: Registry;
}

const asJson = (entries: [string, unknown][]): string =>
  formatJson(fromPlain(Object.fromEntries(entries)), { indent: 4, ensureAscii: false });

function kindOf(type = 'module'): DocKind {
  const kind = Object.entries(DOC_TYPES).find((names) => names.includes(type as DocKind))?.[1];
  if (kind) return kind;
  throw new UsageError(`The type '${type}' is not supported. Choose from ${Object.keys(DOC_TYPES).join(', ')}.`);
}

function openRegistry({ config, display }: Session): Registry {
  const registry = new Registry({ config, warn: (fault) => display.warning(fault), message: (...line) => display.verbose(...line) });
  // Reading a plugin's schema runs its code, so a folder that anyone may write to has to be asked for, as it has for ansible.cfg.
  const directory = config.get('PLAYBOOK_DIR') ?? (statSync(config.cwd).mode & 0o002 ? undefined : config.cwd);
  if (directory) registry.addDirectory(directory, 'playbook');
  return registry;
}

function list({ flags, names, kind, registry, display }: Job): string {
  const docs = listDocs(registry, kind, names, (error) => display.warning(diagnose(error)));
  if (docs.length === 0) display.warning({ message: 'No plugins found.' });
  const second = ({ doc }: PluginDoc): string => (flags.listFiles ? (doc.filename ?? 'bundled') : doc.short_description);
  return flags.json ? asJson(docs.map((one) => [one.doc.plugin_name, second(one)])) : listText(docs, second);
}

function show({ flags, names, kind, registry, display }: Job): string {
  if (names.length === 0) throw new UsageError('Name a plugin, or give --list.', { help: `See ${NAME} --help.` });
  if (flags.snippet && kind !== 'module') throw new OptionsError('There are snippets only for modules.');
  const docs = names.map((name): [string, PluginDoc] => {
    const found = findDoc(registry, kind, name);
    if (found) return [name, found];
    const other = Object.entries(DOC_TYPES).find(([, one]) => findDoc(registry, one, name))?.[0];
    const known = listDocs(registry, kind, [], () => {}).flatMap(({ doc }) => [doc.name, doc.plugin_name]);
    throw new TsibleError(`The ${flags.type ?? kind} '${name}' was not found.${other ? ` Try -t ${other}.` : didYouMean(name, known)}`);
  });
  if (flags.json) return asJson(docs);
  return docs
    .map(([, one]) => (flags.snippet ? snippetText(one) : pageText(one, flags.type ?? kind, Math.min(display.columns, 120))))
    .join('\n\n');
}

function newModule({ config, registry }: Job, name: string): string {
  if (KEYWORDS.Task.has(name)) throw new OptionsError(`'${name}' is a keyword of tasks, so it cannot name a module.`);
  const existing = registry.list('module', { installed: false }).find((one) => one.name === name);
  if (existing) throw new OptionsError(`There is a module named '${name}' already: ${existing.file ?? existing.fullName}.`);
  const directory = config.get('PLAYBOOK_DIR') ?? config.cwd;
  const paths = writeNewModule(join(directory, 'library'), name);
  const [module, test] = [paths.module, paths.test].map((path) => relative(config.cwd, path));
  return [
    `Wrote ${module} and ${test}.`,
    `Try it:  tsible localhost --playbook-dir ${relative(config.cwd, directory) || '.'} -m ${name} -a path=hello --check --diff`,
    `Test it: node --test ${test}    (with tsible installed in this project)`,
  ].join('\n');
}

export async function main(argv: string[]): Promise<number> {
  const summary = 'Lists and describes modules, filters and other plugins.';
  const { flags, operands: names } = parseCommandLine({ name: NAME, summary, operands: '[PLUGIN...]', flags: FLAGS }, argv);
  return inSession(NAME, flags, async (session) => {
    const job: Job = { ...session, flags, names, kind: kindOf(flags.type), registry: openRegistry(session) };
    try {
      if (flags.newModule !== undefined) session.display.data(newModule(job, flags.newModule));
      else session.display.data(flags.list || flags.listFiles ? list(job) : show(job));
      return ExitCode.ok;
    } finally {
      await job.registry.close();
    }
  });
}
