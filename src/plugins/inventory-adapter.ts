import { TsibleError } from '../errors/errors.ts';
import type { Inventory } from '../inventory/inventory.ts';
import type { InventorySource } from '../inventory/source.ts';
import { setVariables } from '../inventory/sources/entries.ts';
import { isPluginFile, templarFor } from '../inventory/sources/plugin-file.ts';
import type { InventoryData, InventoryPlugin } from '../sdk/inventory.ts';
import { fromPlain } from '../values/plain.ts';
import { str } from '../values/text.ts';
import { type Dict, dict, isDict } from '../values/value.ts';
import { checkOptions } from './plugin-options.ts';

const isTable = (value: unknown): value is object => typeof value === 'object' && value !== null && !Array.isArray(value);

function checkShape(data: InventoryData, name: string): void {
  const isNames = (names: unknown = []) => Array.isArray(names) && names.every((one) => typeof one === 'string');
  const hasOnly = (table: unknown, ...keys: string[]) => isTable(table) && Object.keys(table).every((key) => keys.includes(key));
  const fits =
    hasOnly(data, 'hosts', 'groups') &&
    isTable(data.hosts ?? {}) &&
    isTable(data.groups ?? {}) &&
    Object.values(data.groups ?? {}).every(
      (group) => hasOnly(group, 'hosts', 'children', 'vars') && isNames(group.hosts) && isNames(group.children),
    );
  if (fits) return;
  const shape = '{ hosts: { NAME: variables }, groups: { NAME: { hosts: [], children: [], vars } } }';
  throw new TsibleError(`The inventory plugin '${name}' must return ${shape}.`);
}

function addAll(inventory: Inventory, { hosts = {}, groups = {} }: InventoryData, file: string): void {
  for (const [name, vars] of Object.entries(hosts)) setVariables(inventory, inventory.addHost(name), fromPlain(vars), { file });
  for (const [name, { hosts: members = [], children = [], vars }] of Object.entries(groups)) {
    const group = inventory.addGroup(name);
    for (const member of members) inventory.addHost(member, group);
    for (const child of children) inventory.addChild(group, inventory.addGroup(child));
    setVariables(inventory, group, fromPlain(vars), { file });
  }
}

/** An inventory plugin as the format of the YAML files that name it. */
export function inventorySourceOf(plugin: InventoryPlugin): InventorySource {
  return {
    accepts: isPluginFile,
    async load(file, context) {
      const written = context.loader.load(file, { fresh: true });
      const named =
        isDict(written) &&
        str(written.get('plugin') ?? null)
          .split('.')
          .at(-1);
      if (!named || ![plugin.name, ...(plugin.aliases ?? [])].includes(named)) {
        throw new TsibleError(`The file does not say 'plugin: ${plugin.name}'.`);
      }
      const templar = templarFor(context.extraVars ?? dict(), context);
      const given = new Map(templar.resolve(written) as Dict);
      given.delete('plugin');
      for (const [name, { secret, aliases = [] }] of Object.entries(plugin.options ?? {})) {
        for (const key of secret ? [name, ...aliases] : []) templar.surroundings.markSecret(str(given.get(key) ?? ''));
      }
      const args = await checkOptions(plugin, given);
      const data = await plugin.load({ args: args as never, file, warn: (message) => context.warn({ message, origin: { file } }) });
      checkShape(data, plugin.name);
      addAll(context.inventory, data, file);
    },
  };
}
