// Finds the bundled plugins and writes the table through which a run loads them.
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { compileFunction } from 'node:vm';
import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';
import { build, type BuildOptions } from 'esbuild';
import type { Plugin } from '../src/plugins/bundled.ts';
import { AJV_OPTIONS, objectSchema } from '../src/plugins/option-schema.ts';

const COLLECTIONS: Record<string, string> = {
  builtin: 'ansible.builtin',
  jinja: 'ansible.builtin',
  posix: 'ansible.posix',
  utils: 'ansible.utils',
  general: 'community.general',
  openshift: 'tsible.openshift',
  kubernetes: 'tsible.kubernetes',
};

export interface Found {
  /** From the project's root. */
  readonly file: string;
  /** The JavaScript that reads the plugin from its file's exports. */
  readonly accessor: string;
  readonly collection: string;
  readonly plugin: Plugin;
}

function isPlugin(value: unknown): value is Plugin {
  return typeof value === 'object' && value !== null && 'kind' in value && 'summary' in value;
}

function refuseClashes(found: readonly Found[]): void {
  const owners = new Map<string, string>();
  for (const { file, plugin } of found) {
    for (const name of new Set([plugin.name, ...(plugin.aliases ?? [])])) {
      const key = `${plugin.kind} ${name}`;
      if (owners.has(key)) throw new Error(`The ${key} is defined in both ${owners.get(key)} and ${file}.`);
      owners.set(key, file);
    }
  }
}

export async function findPlugins(root: string, options: BuildOptions): Promise<Found[]> {
  const files = ['modules', 'filters']
    .flatMap((top) => readdirSync(join(root, top), { recursive: true, encoding: 'utf8' }).map((file) => join(top, file)))
    .filter((file) => file.endsWith('.ts') && !file.endsWith('.d.ts'))
    .toSorted();
  const contents = `module.exports = [${files.map((file) => `require('./${file}')`).join(',')}];`;
  const { outputFiles } = await build({ ...options, stdin: { contents, resolveDir: root }, write: false });
  const scan = { exports: [] as Record<string, unknown>[] };
  compileFunction(outputFiles[0]!.text, ['module', 'require', '__filename', '__dirname'])(
    scan,
    createRequire(import.meta.url),
    import.meta.filename,
    root,
  );
  const loaded = scan.exports;
  const found = new Map<Plugin, Found>();
  files.forEach((file, index) => {
    const collection = COLLECTIONS[file.split('/')[1]!]!;
    for (const [name, exported] of Object.entries(loaded[index]!)) {
      const candidates: [string, unknown][] = Array.isArray(exported)
        ? exported.map((item, i) => [`.${name}[${i}]`, item])
        : [[`.${name}`, exported]];
      for (const [accessor, plugin] of candidates) {
        if (isPlugin(plugin) && !found.has(plugin)) found.set(plugin, { file, accessor, collection, plugin });
      }
    }
  });
  refuseClashes([...found.values()]);
  return [...found.values()];
}

function entry({ collection, plugin }: Found, load: string, extra = ''): string {
  const facts = { kind: plugin.kind, collection, names: [plugin.name, ...(plugin.aliases ?? [])], ports: plugin.ports };
  return `{${JSON.stringify(facts).slice(1, -1)}, load: () => ${load}${extra}}`;
}

/** For running from source, as the tests do: every plugin is imported at once. */
export function eagerCatalog(found: readonly Found[]): string {
  const files = [...new Set(found.map(({ file }) => file))];
  const imports = files.map((file, index) => `import * as file${index} from '../../${file}';\n`);
  const entries = found.map((one) => entry(one, `file${files.indexOf(one.file)}${one.accessor}`));
  return `${imports.join('')}export const catalog = [\n${entries.join(',\n')}\n];\n`;
}

/** For the bundle: a plugin's file runs when it is first used, and its schema is compiled already. */
export function lazyCatalog(found: readonly Found[]): string {
  const ajv = new Ajv({ ...AJV_OPTIONS, validateSchema: false, code: { source: true, optimize: false } });
  const entries = found.map((one) => {
    const load = `require('../../${one.file}')${one.accessor}`;
    if (one.plugin.kind !== 'module') return entry(one, load);
    const { options, required, openEnded } = one.plugin;
    const code = standalone.default(ajv, ajv.compile(objectSchema(options, required, openEnded)));
    return entry(one, load, `, validator: () => { const module = {}; ${code}; return module.exports; }`);
  });
  return `export const catalog = [\n${entries.join(',\n')}\n];\n`;
}
