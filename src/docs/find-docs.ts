import { readFileSync } from 'node:fs';
import type { Located, Registry } from '../plugins/registry.ts';
import { type PluginDoc, pluginDoc, type Schema } from './plugin-doc.ts';

/** By Ansible's names, under which an output is a callback. */
export const DOC_TYPES = {
  module: 'module', filter: 'filter', test: 'test', lookup: 'lookup', inventory: 'inventory', callback: 'output',
} as const;

export type DocKind = (typeof DOC_TYPES)[keyof typeof DOC_TYPES];

/** The formats that are part of the engine, and so have no schema. */
const BUILT_IN: Partial<Record<DocKind, { readonly manual: string; readonly summaries: Readonly<Record<string, string>> }>> = {
  inventory: {
    manual: 'docs/commands.md',
    summaries: {
      advanced_host_list: 'Hosts between commas, with ranges.',
      auto: "Hands a YAML file to the plugin that its 'plugin' key names.",
      constructed: 'Makes groups and variables from those that earlier sources gave.',
      generator: 'Makes a host for each combination of some values.',
      host_list: 'Hosts between commas.',
      ini: 'An INI file of hosts and groups.',
      script: 'A program that prints hosts and groups as JSON.',
      toml: 'A TOML file of hosts and groups.',
      yaml: 'A YAML or JSON file of hosts and groups.',
    },
  },
  output: {
    manual: 'docs/configuration.md',
    summaries: {
      default: 'Banners, results and a recap.',
      json: 'One JSON document at the end.',
      junit: 'An XML report of the tasks as tests.',
      minimal: 'The text of ad hoc commands.',
      oneline: 'One line for each result.',
      profile_tasks: 'The time that each task took.',
      timer: 'The time that the run took.',
      yaml: 'The default output, with results in YAML.',
    },
  },
};

function builtInDocs(kind: DocKind): PluginDoc[] {
  const { manual, summaries = {} } = BUILT_IN[kind] ?? {};
  return Object.entries(summaries).map(([name, summary]) =>
    pluginDoc({ name, summary, description: `See ${manual}.` }, `ansible.builtin.${name}`));
}

function foreignSchema({ name, file }: Located): Schema {
  const text = file === undefined ? '' : readFileSync(file, 'utf8');
  const [, , summary = 'A plugin without a schema.'] = /^ *short_description: *(["']?)(\w.*?)\1\s*$/m.exec(text) ?? [];
  return { name, summary, description: 'It is not written with tsible/sdk, so its options are described only in its own file.' };
}

export function docOf(found: Located): PluginDoc {
  return pluginDoc(found.definition?.() ?? foreignSchema(found), found.fullName, found.file);
}

/** The bundled plugins and the project's own, or all that some collections hold. A plugin that cannot be loaded is left out. */
export function listDocs(registry: Registry, kind: DocKind, collections: readonly string[], warn: (error: unknown) => void): PluginDoc[] {
  const isWanted = (name: string): boolean => collections.length === 0 || collections.some((one) => name.startsWith(`${one}.`));
  const found = registry.list(kind, { installed: collections.length > 0 }).filter(({ fullName }) => isWanted(fullName)).flatMap((one) => {
    try {
      return [docOf(one)];
    } catch (error) {
      warn(error);
      return [];
    }
  });
  const all = [...found, ...builtInDocs(kind).filter(({ doc }) => isWanted(doc.plugin_name))];
  return [...new Map(all.map((one) => [one.doc.plugin_name, one])).values()]
    .toSorted((a, b) => (a.doc.plugin_name < b.doc.plugin_name ? -1 : 1));
}

export function findDoc(registry: Registry, kind: DocKind, name: string): PluginDoc | undefined {
  const found = registry.locate(kind, name);
  const builtIn = builtInDocs(kind).find(({ doc }) => doc.name === name || doc.plugin_name === name);
  return found && (found.definition || !builtIn) ? docOf(found) : builtIn;
}
