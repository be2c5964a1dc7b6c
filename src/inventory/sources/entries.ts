import { type Origin, TsibleError } from '../../errors/errors.ts';
import { originOf } from '../../values/origins.ts';
import { typeName } from '../../values/text.ts';
import { authored, isDict, type Value } from '../../values/value.ts';
import type { Inventory } from '../inventory.ts';
import type { Group, InventoryHost } from '../members.ts';

/** Data from a format that the loader does not read, with its text made into templates and its tuples into lists. */
export function authoredData(value: Value, origin?: Origin): Value {
  if (typeof value === 'string') return authored(value, origin);
  if (value instanceof Uint8Array) return authored(new TextDecoder().decode(value), origin);
  if (Array.isArray(value)) return Array.from(value, (item) => authoredData(item, origin));
  return isDict(value) ? new Map(Array.from(value, ([key, item]) => [key, authoredData(item, origin)])) : value;
}

export function setVariables(inventory: Inventory, member: Group | InventoryHost, variables: Value | undefined, origin?: Origin): void {
  if (variables === undefined || variables === null) return;
  if (!isDict(variables)) {
    throw new TsibleError(`The variables of '${member.name}' must be a dictionary, not a ${typeName(variables)}.`, { origin });
  }
  for (const [key, value] of variables) inventory.setVariable(member, key, value, originOf(variables, key, 'key') ?? origin);
}

/** Gives the errors of `action` a place, if they have none. */
export function at<T>(origin: Origin | undefined, action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (error instanceof TsibleError) error.origin ??= origin;
    throw error;
  }
}
