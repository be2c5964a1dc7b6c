import type { Config } from '../../config/config.ts';
import { type Diagnostic, ParseError } from '../../errors/errors.ts';
import { repr, str } from '../../values/text.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import { BUILTIN, splitFullName } from './located.ts';
import type { Locator } from './locator.ts';
import { valueAt } from './routing.ts';

interface Services {
  readonly config: Config;
  warn(diagnostic: Diagnostic): void;
}

const qualified = (name: string, collection: string): string => (splitFullName(name) ? name : `${collection}.${name}`);
const listed = (keys: Iterable<Value>): string => Array.from(keys, str).toSorted().join(', ');

/** What is wrong with an entry of a group that is no module's name. */
function faultsIn(entry: Dict, index: number): string[] {
  const metadata = entry.get('metadata');
  if (entry.size !== 1 || metadata === undefined) return [`The only expected key is metadata, but got keys: ${listed(entry.keys())}`];
  if (index > 0) return ['The group contains multiple metadata entries.'];
  if (!isDict(metadata)) return [`The metadata is not a dictionary. Got ${repr(metadata)}`];
  const others = [...metadata.keys()].filter((key) => key !== 'extend_group');
  const extended = metadata.get('extend_group') ?? [];
  const isNames = typeof extended === 'string' || Array.isArray(extended);
  return [
    ...(others.length > 0 ? [`The metadata contains unexpected keys: ${listed(others)}`] : []),
    ...(isNames ? [] : [`The metadata contains unexpected key types: extend_group is ${repr(extended)} (expected type list)`]),
  ];
}

function membersOfGroup(group: string, locator: Locator, services: Services): Set<string> {
  const members = new Set<string>();
  const groups = new Set([qualified(group, BUILTIN)]);
  for (const fullName of groups) {
    const { collection, name } = splitFullName(fullName) ?? { collection: BUILTIN, name: fullName };
    const written = locator.routing(collection)?.group(name);
    if (written === undefined && groups.size === 1) {
      const help = 'A group is defined under action_groups in the meta/runtime.yml of a collection, which must be installed.';
      throw new ParseError(`could not resolve the module_defaults group ${fullName}`, { help });
    }
    const entries = Array.isArray(written) ? written : [];
    const notes = entries.filter(isDict);
    for (const entry of entries) if (typeof entry === 'string') members.add(locator.resolve(qualified(entry, collection)));
    for (const other of [valueAt(notes[0], 'metadata', 'extend_group')].flat()) {
      if (typeof other === 'string') groups.add(qualified(other, collection));
    }
    const faults = services.config.get('VALIDATE_ACTION_GROUP_METADATA') ? notes.flatMap(faultsIn) : [];
    const message = `Invalid metadata was found for action_group ${fullName} while loading module_defaults. ${faults.join(' ')}`;
    if (faults.length > 0) services.warn({ message });
  }
  return members;
}

/** The full names of the modules that a key of `module_defaults` stands for. */
export function modulesUnder(key: string, locator: Locator, services: Services): Set<string> {
  if (key.startsWith('group/')) return membersOfGroup(key.slice('group/'.length), locator, services);
  // Where a project overrides a module, the short name stands for both.
  return new Set([locator.resolve(key), qualified(key.replace(/^ansible\.legacy\./, ''), BUILTIN)]);
}
