import { readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { isProgram } from '../../config/paths.ts';
import { diagnose, type Diagnostic } from '../../errors/errors.ts';
import type { ScriptPlugins } from '../script-plugins.ts';
import { listFolder } from './listing.ts';
import type { Definition, Kind, Located } from './located.ts';
import { type PythonNames, scanPythonNames } from './python-names.ts';

export interface FolderServices {
  readonly scripts: ScriptPlugins;
  /** Runs a Python file to learn its filters or tests. It gives nothing where there is no ansible-core to run it. */
  askPython(kind: Kind, file: string): readonly string[] | undefined;
  warn(diagnostic: Diagnostic): void;
}

/** Somewhere that holds plugins of one kind. */
export interface PluginSource {
  /** `isKnown` says that a bundled plugin has this name, so that Python is not started on the mere chance of another. */
  find(name: string, isKnown: boolean): Located | undefined;
  /** It leaves out what only running Python would tell. */
  list(): Located[];
}

const SCRIPT = /\.[cm]?[jt]s$/;
const NEVER_PLUGINS =
  /^__init__\.py$|^(package(-lock)?|tsconfig)\.json$|\.(test|spec|d)\.[cm]?[jt]s$|\.(py[co]|swp|bak|rpm|md|txt|rst|ya?ml|ini)$|~$/;

const namesOf = ({ name, aliases = [] }: Definition): string[] => [name, ...aliases];

/** A script that starts with `#!` is a program for the host, as under Ansible. */
const isScript = (file: string): boolean => SCRIPT.test(file) && !isProgram(file);

function pluginFiles(kind: Kind, folder: string): string[] {
  const names = listFolder(folder).files.filter((name) => !NEVER_PLUGINS.test(name));
  const rank = (name: string): number => (SCRIPT.test(name) ? 0 : name.endsWith('.py') ? 1 : 2);
  const takesScripts = kind !== 'action' && kind !== 'vars';
  const usable = names.filter((name) => kind === 'module' || rank(name) === 1 || (takesScripts && rank(name) === 0));
  return usable.toSorted((a, b) => rank(a) - rank(b));
}

/** A folder in which each file is one plugin, of the file's name. */
function folderOfFiles(kind: Kind, folder: string, prefix: string, { scripts }: FolderServices): PluginSource {
  const files = pluginFiles(kind, folder);
  const stemOf = (file: string): string => file.slice(0, file.length - extname(file).length);
  const byName = new Map<string, string>();
  for (const file of files) for (const name of [stemOf(file), file]) if (!byName.has(name)) byName.set(name, file);
  const find = (name: string): Located | undefined => {
    // A leading underscore marked a plugin as deprecated.
    const base = byName.get(name) ?? byName.get(`_${name}`);
    if (base === undefined) return undefined;
    const file = join(folder, base);
    return { kind, name, fullName: prefix + name, file, definition: isScript(file) ? () => scripts.only(kind, file, name) : undefined };
  };
  return { find, list: () => [...new Set(files.map(stemOf))].flatMap((name) => find(name) ?? []) };
}

/** A folder of filters or tests, in which a file may define any number. */
function folderOfTables(kind: 'filter' | 'test', folder: string, prefix: string, services: FolderServices): PluginSource {
  const at = (name: string, file: string, definition?: () => Definition): Located => ({
    kind,
    name,
    fullName: prefix + name,
    file,
    definition,
  });
  const spelled = new Map<string, Located>();
  const doubtful = new Map<string, PythonNames>();
  const add = (located: Located): unknown => spelled.has(located.name) || spelled.set(located.name, located);
  for (const file of pluginFiles(kind, folder).map((name) => join(folder, name))) {
    try {
      if (file.endsWith('.py')) {
        const scan = scanPythonNames(readFileSync(file, 'utf8'), kind);
        if (scan.certain) for (const name of scan.names) add(at(name, file));
        else doubtful.set(file, scan);
      } else {
        for (const plugin of services.scripts.all(kind, file)) for (const name of namesOf(plugin)) add(at(name, file, () => plugin));
      }
    } catch (error) {
      services.warn({ message: `Skipping the ${kind} plugins in ${file}.`, cause: diagnose(error) });
    }
  }
  const search = (name: string, isKnown: boolean): Located | undefined => {
    const likely = [...doubtful].filter(([, { names }]) => names.has(name)).map(([file]) => file);
    const files = isKnown ? likely : [...new Set([...likely, ...doubtful.keys()])];
    const file = files.find((one) => services.askPython(kind, one)?.includes(name) ?? (!isKnown && likely.includes(one)));
    return file === undefined ? undefined : at(name, file);
  };
  return {
    find: (name, isKnown) => spelled.get(name) ?? search(name, isKnown),
    list: () => [...spelled.values()].filter(({ name, definition }) => !definition || definition().name === name),
  };
}

export function sourceOfOne(kind: Kind, plugin: Definition, file?: string): PluginSource {
  const located = { kind, name: plugin.name, fullName: plugin.name, file, definition: () => plugin };
  return { find: (name) => (namesOf(plugin).includes(name) ? located : undefined), list: () => [located] };
}

/** `prefix` is what the full names of the folder's plugins begin with. */
export function openPluginFolder(kind: Kind, folder: string, prefix: string, services: FolderServices): PluginSource {
  return kind === 'filter' || kind === 'test'
    ? folderOfTables(kind, folder, prefix, services)
    : folderOfFiles(kind, folder, prefix, services);
}
