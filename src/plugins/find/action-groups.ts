import { ParseError } from '../../errors/errors.ts';
import { str } from '../../values/text.ts';
import { BUILTIN, splitFullName } from './located.ts';
import type { Locator } from './locator.ts';
import { valueAt } from './routing.ts';

const qualified = (name: string, collection: string): string => (splitFullName(name) ? name : `${collection}.${name}`);

/** The full name of the plugin that a group's member stands for. Groups outlive their members, so a removed one is no fault. */
function memberName(locator: Locator, name: string): string {
  try {
    return locator.locate('task', name)?.fullName ?? name;
  } catch {
    return name;
  }
}

/** The full names of the modules that `group/NAME` in `module_defaults` stands for. */
export function membersOfGroup(locator: Locator, group: string): Set<string> {
  const members = new Set<string>();
  const groups = new Set([qualified(group, BUILTIN)]);
  for (const fullName of groups) {
    const { collection, name } = splitFullName(fullName) ?? { collection: BUILTIN, name: fullName };
    const entries = locator.routing(collection)?.group(name);
    if (entries === undefined && groups.size === 1) {
      const help = 'A group is defined under action_groups in the meta/runtime.yml of a collection, which must be installed.';
      throw new ParseError(`could not resolve the module_defaults group ${fullName}`, { help });
    }
    for (const entry of Array.isArray(entries) ? entries : []) {
      if (typeof entry === 'string') members.add(memberName(locator, qualified(entry, collection)));
      for (const other of [valueAt(entry, 'metadata', 'extend_group') ?? []].flat()) groups.add(qualified(str(other), collection));
    }
  }
  return members;
}
