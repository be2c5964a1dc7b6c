import { InventoryExport } from '../inventory/export.ts';
import { type PlainObject, toPlain } from '../values/plain.ts';
import type { ProjectOptions } from './options.ts';
import { withProject } from './with-project.ts';

export interface LoadedHost {
  /** All that it is in, directly or not, but for `all`. */
  readonly groups: readonly string[];
  /** With `group_vars` and `host_vars`. Templates are left as they were written. */
  readonly vars: PlainObject;
}

export interface LoadedGroup {
  /** With those of its children. */
  readonly hosts: readonly string[];
  readonly children: readonly string[];
}

export interface LoadedInventory {
  readonly hosts: Readonly<Record<string, LoadedHost>>;
  readonly groups: Readonly<Record<string, LoadedGroup>>;
  /** The names of the hosts that a play's `hosts` would choose. */
  match(pattern: string): string[];
}

const namesOf = (members: Iterable<{ readonly name: string }>): string[] => Array.from(members, ({ name }) => name);

/** Reads inventory sources. One that cannot be understood is an error, unless the settings given say otherwise. */
export function loadInventory(
  sources: string | readonly string[],
  options: Omit<ProjectOptions, 'inventory'> = {},
): Promise<LoadedInventory> {
  const settings = { INVENTORY_ANY_UNPARSED_IS_FAILED: true, ...options.settings };
  return withProject({ ...options, inventory: sources, settings }, (project) => {
    const { inventory, inventoryVariables: variables, config, extraVars, directory } = project;
    const exported = new InventoryExport({ inventory, variables, config, extraVars, byGroup: false, playbookDirectories: [directory] });
    const chosen = new Set(inventory.match('all'));
    return {
      hosts: Object.fromEntries(
        Array.from(chosen, (host) => [
          host.name,
          { groups: namesOf(inventory.groupsOf(host)), vars: toPlain(exported.hostVariables(host)) as PlainObject },
        ]),
      ),
      groups: Object.fromEntries(
        Array.from(inventory.groups, ([name, group]) => [
          name,
          { hosts: namesOf(inventory.hostsOf(group).filter((host) => chosen.has(host))), children: namesOf(group.children) },
        ]),
      ),
      match: (pattern) => namesOf(inventory.match(pattern)),
    };
  });
}
