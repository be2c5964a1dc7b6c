import { extname } from 'node:path';
import { inspectPath } from '../../config/paths.ts';
import { messageOf, type Origin, ParseError } from '../../errors/errors.ts';
import { truthy } from '../../values/compare.ts';
import { originOf } from '../../values/origins.ts';
import { str, typeName } from '../../values/text.ts';
import { type Dict, dict, isDict, type Value } from '../../values/value.ts';
import { expandHosts } from '../addresses.ts';
import type { Group } from '../members.ts';
import type { InventorySource, SourceContext } from '../source.ts';
import { at, authoredData, setVariables } from './entries.ts';

const SECTIONS: readonly Value[] = ['vars', 'children', 'hosts'];

function readGroups(data: Value, format: string, context: SourceContext): void {
  if (!truthy(data)) throw new ParseError(`Parsed empty ${format} file`);
  if (!isDict(data)) throw new ParseError(`${format} inventory has invalid structure, it should be a dictionary, got: ${typeName(data)}`);
  if (truthy(data.get('plugin') ?? null)) throw new ParseError(`Plugin configuration ${format} file, not ${format} inventory`);
  for (const name of data.keys()) readGroup(data, name, context);
}

function readGroup(holder: Dict, name: Value, context: SourceContext): Group | undefined {
  const { inventory, warn } = context;
  const body = holder.get(name) ?? null;
  const origin = originOf(holder, name, 'key');
  if (body !== null && !isDict(body)) {
    warn({ message: `Skipping '${str(name)}' as this is not a valid group definition`, origin });
    return undefined;
  }
  const group = at(origin, () => inventory.addGroup(nameOf(name, 'Group name')));
  for (const [key, given] of body ?? []) {
    const place = originOf(body, key, 'key');
    if (!SECTIONS.includes(key)) {
      warn({
        message: `Skipping unexpected key (${str(key)}) in group (${group.name}), only "vars", "children" and "hosts" are valid`,
        origin: place,
      });
      continue;
    }
    const section = typeof given === 'string' ? dict({ [given]: null }) : given;
    if (section === null) continue;
    if (!isDict(section)) {
      const message = `Invalid "${str(key)}" entry for "${group.name}" group, requires a dictionary, found "${typeName(section)}" instead.`;
      throw new ParseError(message, { origin: place });
    }
    if (key === 'vars') setVariables(inventory, group, section);
    else if (key === 'hosts') readHosts(section, group, context);
    else readChildren(section, group, context);
  }
  return group;
}

function nameOf(name: Value, kind: string): string {
  if (typeof name === 'string') return name;
  throw new ParseError(`${kind} ${str(name)} must be a string.`, { help: 'Put it in quotes.' });
}

function readChildren(children: Dict, group: Group, context: SourceContext): void {
  for (const name of children.keys()) {
    const child = readGroup(children, name, context);
    at(originOf(children, name, 'key'), () => context.inventory.addChild(group, child ?? str(name)));
  }
}

function readHosts(hosts: Dict, group: Group, { inventory }: SourceContext): void {
  for (const [entry, variables] of hosts) {
    const origin = originOf(hosts, entry, 'key');
    at(origin, () => {
      const { names, port } = expandHosts(nameOf(entry, 'Host pattern'));
      for (const name of names) setVariables(inventory, inventory.addHost(name, group, port), truthy(variables) ? variables : null, origin);
    });
  }
}

/** YAML, and so JSON too. */
export const yaml: InventorySource = {
  accepts(source, { config }) {
    const given = config.option('inventory_plugin_yaml', 'yaml_valid_extensions', 'ANSIBLE_INVENTORY_PLUGIN_EXTS');
    const extensions = given?.split(/\s*,\s*/) ?? config.get('YAML_FILENAME_EXTENSIONS');
    return inspectPath(source) !== undefined && ['', ...extensions].includes(extname(source));
  },
  load(source, context) {
    const data = context.data(source);
    readGroups(data, 'YAML', context);
  },
};

/** A YAML file that names its own format under `plugin`. */
export const auto: InventorySource = {
  accepts: (source) => /\.ya?ml$/.test(source) && inspectPath(source) !== undefined,
  async load(source, context) {
    const data = context.data(source);
    const name = isDict(data) ? data.get('plugin') : undefined;
    if (typeof name !== 'string')
      throw new ParseError(`no root 'plugin' key found, '${source}' is not a valid YAML inventory plugin config file`);
    const format = await context.format(name);
    const origin = originOf(data, 'plugin');
    if (!format || format === auto) throw new ParseError(`inventory config '${source}' specifies unknown plugin '${name}'`, { origin });
    if (!format.accepts(source, context))
      throw new ParseError(`inventory source '${source}' could not be verified by inventory plugin '${name}'`);
    await format.load(source, context);
  },
};

function fromToml(data: unknown): Value {
  if (data instanceof Date) return data.toISOString();
  if (Array.isArray(data)) return data.map(fromToml);
  if (typeof data !== 'object' || data === null) return data as Value;
  return new Map(Object.entries(data).map(([key, item]) => [key, fromToml(item)]));
}

export const toml: InventorySource = {
  accepts: (source) => source.endsWith('.toml') && inspectPath(source) !== undefined,
  async load(file, context) {
    const { parse, TomlError } = await import('smol-toml');
    const text = context.text(file);
    let data: Dict;
    try {
      data = fromToml(parse(text, { integersAsBigInt: true })) as Dict;
    } catch (error) {
      const origin: Origin = error instanceof TomlError ? { file, line: error.line, column: error.column } : { file };
      throw new ParseError(messageOf(error).split('\n')[0]!, { origin });
    }
    // TOML lists a group's children by name, where YAML nests them.
    for (const body of data.values()) {
      const children = isDict(body) ? body.get('children') : undefined;
      if (Array.isArray(children)) (body as Dict).set('children', new Map(children.map((name) => [name, null])));
    }
    // Since ansible-core 2.19 nothing in a TOML inventory is a template.
    readGroups(context.config.get('DIALECT') === 'classic' ? authoredData(data, { file }) : data, 'TOML', context);
  },
};
