import type { Config } from '../config/config.ts';
import { str } from '../values/text.ts';
import { type Dict, dict, type Value } from '../values/value.ts';
import { combineVariables, type InventoryVariables } from './host-variables.ts';
import type { Inventory } from './inventory.ts';
import type { Group, InventoryHost } from './members.ts';

export interface ExportOptions {
  readonly inventory: Inventory;
  readonly variables: InventoryVariables;
  readonly config: Config;
  readonly playbookDirectories: readonly string[];
  readonly extraVars: Dict;
  /** Leave variables with the groups that define them, rather than work out each host's. */
  readonly byGroup: boolean;
}

const orNothing = <T extends Dict | Value[]>(collection: T) => ([...collection].length > 0 ? collection : undefined);

/** An inventory in the shapes that `ansible-inventory` prints. Templates are left as they were written. */
export class InventoryExport {
  readonly #options: ExportOptions;
  readonly #directories: string[];
  readonly #selected: Set<InventoryHost>;

  constructor(options: ExportOptions) {
    this.#options = options;
    this.#directories = [...options.variables.directories, ...options.playbookDirectories];
    this.#selected = new Set(options.inventory.match('all'));
  }

  hostVariables(host: InventoryHost): Dict {
    const { variables, config, playbookDirectories, extraVars, byGroup } = this.#options;
    const layers = byGroup
      ? [host.vars, ...variables.files([host], this.#directories)]
      : [...variables.layers(host, playbookDirectories).map(({ vars }) => vars), extraVars];
    const combined = combineVariables(layers, config);
    for (const magic of ['inventory_file', 'inventory_dir']) combined.delete(magic);
    return combined;
  }

  /** What an inventory script prints. */
  flat(): Dict {
    const groups: Dict = new Map();
    for (const group of this.#options.inventory.all.descendants()) {
      const hosts = orNothing(this.#hosts(group).map((host) => host.name));
      const body = dict({ hosts, children: orNothing(Array.from(group.children, (child) => child.name)), vars: this.#exported(group) });
      if (body.size > 0) groups.set(group.name, body);
    }
    const hostvars = Array.from(this.#selected, (host) => [host.name, this.hostVariables(host)] as const).filter(
      ([, vars]) => vars.size > 0,
    );
    return groups.set('_meta', dict({ hostvars: new Map(hostvars), profile: 'inventory_legacy' }));
  }

  /** A YAML inventory. A group's content and a host's variables appear where they are first met. */
  nested(): Dict {
    const seen = new Set<Group | InventoryHost>();
    const describe = (group: Group): Dict => {
      seen.add(group);
      const children: Dict = new Map();
      for (const child of group.children) {
        const repeated = seen.has(child);
        const body = repeated ? dict() : describe(child);
        if (repeated || body.size > 0) children.set(child.name, body);
      }
      return dict({ children: orNothing(children), hosts: this.#hostTable(group, seen), vars: this.#exported(group) });
    };
    const all = describe(this.#options.inventory.all);
    return dict({ all: orNothing(all) });
  }

  /** A TOML inventory. */
  tables(): Dict {
    const { all } = this.#options.inventory;
    const seen = new Set<InventoryHost>();
    const tables: Dict = new Map();
    for (const group of all.descendants()) {
      const children = group === all ? undefined : orNothing(Array.from(group.children, (child) => child.name));
      const body = dict({ children, hosts: this.#hostTable(group, seen), vars: this.#exported(group) });
      if (body.size > 0) tables.set(group.name, body);
    }
    return tables;
  }

  graph(group: Group, withVariables: boolean, depth = 0): string[] {
    const line = (text: string, level: number) => (level === 0 ? text : `${'  |'.repeat(level)}--${text}`);
    const variables = (vars: Dict, level: number) =>
      Array.from(vars, ([key, value]) => line(`{${str(key)} = ${str(value)}}`, level)).sort();
    const hostLines = (host: InventoryHost) => [
      line(host.name, depth + 1),
      ...(withVariables ? variables(this.hostVariables(host), depth + 2) : []),
    ];
    return [
      line(`@${group.name}:`, depth),
      ...[...group.children].flatMap((child) => this.graph(child, withVariables, depth + 1)),
      ...this.#hosts(group).flatMap(hostLines),
      ...(withVariables ? variables(this.#groupVariables(group), depth + 1) : []),
    ];
  }

  #hosts(group: Group): InventoryHost[] {
    return group === this.#options.inventory.all ? [] : [...group.hosts].filter((host) => this.#selected.has(host));
  }

  #hostTable(group: Group, seen: Set<Group | InventoryHost>): Dict | undefined {
    const table: Dict = new Map();
    for (const host of this.#hosts(group)) {
      table.set(host.name, seen.has(host) ? dict() : this.hostVariables(host));
      seen.add(host);
    }
    return orNothing(table);
  }

  #groupVariables(group: Group): Dict {
    const combined = combineVariables([group.vars, ...this.#options.variables.files([group], this.#directories)], this.#options.config);
    return group.priority === 1 ? combined : combined.set('ansible_group_priority', BigInt(group.priority));
  }

  #exported(group: Group): Dict | undefined {
    return this.#options.byGroup ? orNothing(this.#groupVariables(group)) : undefined;
  }
}
