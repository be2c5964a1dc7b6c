import { ParseError } from '../../errors/errors.ts';
import type { Templar } from '../../template/templar.ts';
import { iterate } from '../../values/convert.ts';
import { originOf } from '../../values/origins.ts';
import { str } from '../../values/text.ts';
import type { Dict, Value } from '../../values/value.ts';
import { checkHostCount } from '../addresses.ts';
import type { Inventory } from '../inventory.ts';
import type { Group, InventoryHost } from '../members.ts';
import type { InventorySource } from '../source.ts';
import { dictAt, dictsAt, isPluginFile, readPluginFile, templarFor } from './plugin-file.ts';

function nameOf(entry: Dict, templar: Templar): string {
  const name = entry.get('name');
  if (name === undefined) throw new ParseError("Each host and parent needs a 'name'.", { origin: originOf(entry) });
  return str(templar.resolve(name));
}

function addParents(inventory: Inventory, child: Group | InventoryHost, entry: Dict, templar: Templar): void {
  for (const parent of dictsAt(entry, 'parents')) {
    const group = inventory.addGroup(nameOf(parent, templar));
    for (const [key, value] of dictAt(parent, 'vars')) inventory.setVariable(group, key, templar.resolve(value));
    inventory.addChild(group, child);
    addParents(inventory, group, parent, templar);
  }
}

/** A host for each combination of the values under `layers`. */
export const generator: InventorySource = {
  accepts: isPluginFile,
  load(source, context) {
    const options = readPluginFile(source, 'generator', context);
    let combinations: [Value, Value][][] = [[]];
    for (const [layer, given] of dictAt(options, 'layers')) {
      const values = iterate(given);
      checkHostCount(combinations.length * values.length);
      combinations = combinations.flatMap((earlier) => values.map((value): [Value, Value][] => [...earlier, [layer, value]]));
    }
    const hosts = dictAt(options, 'hosts');
    for (const combination of combinations) {
      const templar = templarFor(new Map(combination), context);
      addParents(context.inventory, context.inventory.addHost(nameOf(hosts, templar)), hosts, templar);
    }
  },
};
