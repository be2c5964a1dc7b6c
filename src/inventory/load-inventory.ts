import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expandPath, inspectPath } from '../config/paths.ts';
import { diagnose, type Diagnostic, TsibleError } from '../errors/errors.ts';
import { compileRegex } from '../values/regex.ts';
import type { Value } from '../values/value.ts';
import { Inventory } from './inventory.ts';
import type { InventoryOptions, InventorySource, SourceContext } from './source.ts';
import { hostList } from './sources/host-list.ts';
import { ini } from './sources/ini.ts';
import { auto, toml, yaml } from './sources/structured.ts';
import { script } from './sources/script.ts';

export type { InventoryOptions, InventorySource, SourceContext };

const FORMATS = new Map<string, () => InventorySource | Promise<InventorySource>>([
  ['host_list', () => hostList(false)],
  ['advanced_host_list', () => hostList(true)],
  ['script', () => script],
  ['auto', () => auto],
  ['yaml', () => yaml],
  ['ini', () => ini],
  ['toml', () => toml],
  ['constructed', async () => (await import('./sources/constructed.ts')).constructed],
  ['generator', async () => (await import('./sources/generator.ts')).generator],
]);

const NEVER_SOURCES = /^\.|^(host_vars|group_vars|vars_plugins)$/;

export async function loadInventory(options: InventoryOptions): Promise<Inventory> {
  const inventory = new Inventory(options.config, options.warn);
  await reloadInventory(inventory, options);
  return inventory;
}

/** Reads the sources into an inventory, in place of what it holds. */
export async function reloadInventory(inventory: Inventory, options: InventoryOptions): Promise<void> {
  const { config, warn } = options;
  const format = async (name: string) => FORMATS.get(name.replace(/^ansible\.(builtin|legacy)\./, ''))?.() ?? options.plugin?.(name);
  const texts = new Map<string, string>();
  const text = (source: string) => {
    if (!texts.has(source)) texts.set(source, new TextDecoder().decode(options.loader.readFile(source)));
    return texts.get(source)!;
  };
  let latest: { source: string; data: Value } | undefined;
  const data = (source: string): Value => {
    const { loader } = options;
    if (latest?.source !== source) {
      latest = { source, data: inspectPath(source)?.isFile() ? loader.load(source, { fresh: true }) : loader.parse(text(source), source) };
    }
    return latest.data;
  };
  const context: SourceContext = { ...options, inventory, format, text, data };
  inventory.clear();
  inventory.sources = options.sources.filter(Boolean).map((source) => {
    const path = expandPath(source, config.cwd, config.env);
    return source.includes(',') && !inspectPath(path) ? source : path;
  });

  let parsed = false;
  for (const source of inventory.sources) parsed = (await readSource(source, context)) || parsed;
  // Otherwise the groups of a half-read file stay outside `all`, so that a play on `all` does not run on some of its hosts.
  if (parsed) return inventory.reconcile();
  if (config.get('INVENTORY_UNPARSED_IS_FAILED'))
    throw new TsibleError('No inventory was parsed, please check your configuration and options.');
  if (config.get('INVENTORY_UNPARSED_WARNING')) warn({ message: 'No inventory was parsed, only implicit localhost is available' });
}

async function readSource(source: string, context: SourceContext): Promise<boolean> {
  const found = inspectPath(source);
  const failures: Diagnostic[] = [];
  if (await (found?.isDirectory() ? readDirectory(source, context) : tryFormats(source, context, failures))) return true;
  if (!found && source === '/etc/ansible/hosts') return false;
  for (const failure of failures) context.warn(failure);
  if (context.config.get('INVENTORY_ANY_UNPARSED_IS_FAILED'))
    throw new TsibleError(`Completely failed to parse inventory source ${source}`);
  context.warn({ message: `Unable to parse ${source} as an inventory source` });
  return false;
}

async function readDirectory(directory: string, context: SourceContext): Promise<boolean> {
  const endings = context.config.get('INVENTORY_IGNORE_EXTS');
  const patterns = context.config.get('INVENTORY_IGNORE_PATTERNS').map((pattern) => compileRegex(pattern));
  let parsed = false;
  for (const name of readdirSync(directory).sort()) {
    if (NEVER_SOURCES.test(name) || endings.some((ending) => name.endsWith(ending)) || patterns.some((regex) => regex.search(name)))
      continue;
    parsed = (await readSource(join(directory, name), context)) || parsed;
  }
  return parsed;
}

async function tryFormats(source: string, context: SourceContext, failures: Diagnostic[]): Promise<boolean> {
  const { inventory } = context;
  for (const name of context.config.get('INVENTORY_ENABLED')) {
    const format = await context.format(name);
    if (!format) context.warn({ message: `Failed to load inventory plugin, skipping ${name}` });
    if (!format?.accepts(source, context)) continue;
    inventory.currentSource = source;
    try {
      await format.load(source, context);
      context.message(`Parsed ${source} inventory source with ${name} plugin`, 3);
      return true;
    } catch (error) {
      const cause = diagnose(error);
      failures.push({
        message: `Failed to parse inventory with '${name}' plugin.`,
        cause: { ...cause, origin: cause.origin ?? { file: source } },
      });
    } finally {
      inventory.currentSource = undefined;
    }
  }
  return false;
}
