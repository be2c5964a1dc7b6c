import { accessSync, constants } from 'node:fs';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { inspectPath, isProgram } from '../../config/paths.ts';
import { ParseError } from '../../errors/errors.ts';
import { toBoolean } from '../../values/convert.ts';
import { str, typeName } from '../../values/text.ts';
import { type Dict, dict, isDict, type Value } from '../../values/value.ts';
import type { InventoryHost } from '../members.ts';
import type { InventorySource, SourceContext } from '../source.ts';
import { setVariables } from './entries.ts';

const SCRIPTS_AT_ONCE = 8;

async function ask(file: string, words: string[], { config, loader, warn }: SourceContext): Promise<Dict> {
  const { execFile } = await import('node:child_process');
  const running = promisify(execFile)(file, words, { cwd: config.cwd, env: config.env, maxBuffer: Infinity });
  running.child.stdin?.end();
  const { stdout, stderr } = await running.catch((error: { code?: number | string; signal?: string; stderr?: string }) => {
    throw new ParseError(
      `Inventory script (${file} ${words.join(' ')}) failed with ${error.code ?? error.signal}. ${error.stderr ?? ''}`.trim(),
    );
  });
  const shown = config.option('inventory_plugin_script', 'always_show_stderr', 'ANSIBLE_INVENTORY_PLUGIN_SCRIPT_STDERR');
  if (stderr.trim() && toBoolean(shown ?? true)) warn({ message: stderr.trim() });
  if (stdout.trim() === '' && words[0] === '--host') return new Map();
  const data = loader.parse(stdout, `<inventory script ${file}>`);
  if (!isDict(data)) throw new ParseError(`Inventory script (${file}) must print a JSON object, not a ${typeName(data)}.`);
  return data;
}

function readGroup(name: string, given: Value, seen: Set<InventoryHost>, { inventory }: SourceContext): void {
  const group = inventory.addGroup(name);
  let body = isDict(given) ? given : dict({ hosts: given });
  // An object with none of the three keys is a host of the group's own name, and the group's variables.
  if (!['hosts', 'vars', 'children'].some((key) => body.has(key))) body = dict({ hosts: [name], vars: given });
  const names = (key: string) => {
    const items = body.get(key) ?? [];
    if (!Array.isArray(items)) throw new ParseError(`The ${key} of the group '${name}' must be a list, not a ${typeName(items)}.`);
    return items.map((item) => str(item));
  };
  for (const host of names('hosts')) seen.add(inventory.addHost(host, group));
  setVariables(inventory, group, body.get('vars'));
  for (const child of names('children')) inventory.addChild(group, inventory.addGroup(child));
}

/** A program that answers `--list` and `--host NAME` in JSON. */
export const script: InventorySource = {
  accepts(source) {
    try {
      accessSync(source, constants.X_OK);
      return inspectPath(source)!.isFile() && isProgram(source);
    } catch {
      return false;
    }
  },

  async load(file, context) {
    const data = await ask(file, ['--list'], context);
    const hosts = new Set<InventoryHost>();
    for (const [name, body] of data) if (name !== '_meta') readGroup(str(name), body, hosts, context);
    const meta = data.get('_meta');
    const listed = isDict(meta) ? meta.get('hostvars') : undefined;
    if (listed !== undefined && !isDict(listed)) throw new ParseError(`_meta.hostvars must be an object, not a ${typeName(listed)}.`);
    const variables = listed
      ? Array.from(hosts, (host) => listed.get(host.name))
      : await pLimit(SCRIPTS_AT_ONCE).map(hosts, (host) => ask(file, ['--host', host.name], context));
    for (const [index, host] of [...hosts].entries()) setVariables(context.inventory, host, variables[index], { file });
  },
};
