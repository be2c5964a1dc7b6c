import { ParseError, TsibleError } from '../../errors/errors.ts';
import type { Templar } from '../../template/templar.ts';
import { truthy } from '../../values/compare.ts';
import { toBoolean } from '../../values/convert.ts';
import { originOf } from '../../values/origins.ts';
import { str, typeName } from '../../values/text.ts';
import { type Dict, dict, isDict, type Value } from '../../values/value.ts';
import { combineVariables, InventoryVariables } from '../host-variables.ts';
import { safeGroupName } from '../inventory.ts';
import type { InventoryHost } from '../members.ts';
import type { InventorySource, SourceContext } from '../source.ts';
import { dictAt, dictsAt, isPluginFile, readPluginFile, templarFor } from './plugin-file.ts';

/** The part of each group name that comes from a key's value. */
function keyedNames(key: Value, rule: Dict, separator: string): string[] {
  const fallback = rule.get('default_value') ?? null;
  const empty = (value: Value) => value === '' || value === null;
  const text = (value: Value) => str(empty(value) && fallback !== null ? fallback : value);
  if (typeof key === 'string' || key === null) return [text(key)];
  if (Array.isArray(key)) return key.map(text);
  if (!isDict(key))
    throw new ParseError(`A group's key must be a string, a list or a dictionary, not a ${typeName(key)}.`, { origin: originOf(rule) });
  const bare = rule.get('trailing_separator') === false;
  return Array.from(key, ([name, value]) => (empty(value) && bare ? str(name) : str(name) + separator + text(value)));
}

class Construction {
  readonly #options: Dict;
  readonly #context: SourceContext;
  readonly #files: InventoryVariables | undefined;
  readonly #extraVars: Dict | undefined;

  constructor(source: string, context: SourceContext) {
    const { inventory, loader, config } = context;
    this.#options = readPluginFile(source, 'constructed', context);
    this.#context = context;
    if (this.#flag('use_vars_plugins')) this.#files = new InventoryVariables(inventory, loader, config);
    const configured = config.option('inventory_plugins', 'use_extra_vars', 'ANSIBLE_INVENTORY_USE_EXTRA_VARS');
    if (this.#flag('use_extra_vars', configured)) this.#extraVars = context.extraVars;
  }

  apply(host: InventoryHost): void {
    const { inventory } = this.#context;
    const before = this.#templar(host);
    const composed = dictAt(this.#options, 'compose');
    for (const name of composed.keys()) {
      const value = this.#evaluate(before, composed, name, `Could not set ${str(name)} for host ${host.name}.`);
      if (value !== undefined) inventory.setVariable(host, name, value, originOf(composed, name));
    }
    const templar = this.#templar(host);
    const conditions = dictAt(this.#options, 'groups');
    for (const name of conditions.keys()) {
      const holds = this.#evaluate(templar, conditions, name, `Could not add host ${host.name} to group ${str(name)}.`);
      if (truthy(holds ?? null)) inventory.addHost(host.name, safeGroupName(str(name)));
    }
    const regrouped = conditions.size > 0 ? this.#templar(host) : templar;
    for (const rule of dictsAt(this.#options, 'keyed_groups')) this.#addKeyed(host, rule, regrouped);
  }

  #flag(name: string, fallback: Value = false): boolean {
    return toBoolean(this.#options.get(name) ?? fallback) ?? false;
  }

  #templar(host: InventoryHost): Templar {
    const { inventory, config, cachedFacts } = this.#context;
    const groups = inventory.groupsOf(host);
    const files = (members: Parameters<InventoryVariables['files']>[0]) => this.#files?.files(members, this.#files.directories) ?? [];
    const names = dict({
      inventory_hostname: host.name,
      inventory_hostname_short: host.name.split('.')[0],
      group_names: groups.map((group) => group.name).sort(),
    });
    // As in Ansible, a top-level group is put below `all`, and gets its variables, only once every source is read.
    const all = host.ancestors().has(inventory.all) ? [inventory.all, ...groups] : groups;
    const layers = [
      ...all.map((group) => group.vars),
      ...files(all),
      host.vars,
      names,
      ...files([host]),
      cachedFacts?.(host.name),
      this.#extraVars,
    ];
    return templarFor(combineVariables(layers.filter(isDict), config), this.#context);
  }

  /** Unless `strict` is set, an entry that cannot be worked out for a host is passed over. */
  #attempt(holder: Dict, key: Value, complaint: string, work: (given: Value) => Value): Value | undefined {
    try {
      return work(holder.get(key) ?? null);
    } catch (cause) {
      if (!(cause instanceof TsibleError)) throw cause;
      if (this.#flag('strict')) throw new ParseError(complaint, { origin: originOf(holder, key), cause });
      return undefined;
    }
  }

  #evaluate(templar: Templar, holder: Dict, key: Value, complaint: string): Value | undefined {
    return this.#attempt(holder, key, complaint, (given) => templar.evaluate(str(given), originOf(holder, key)));
  }

  #addKeyed(host: InventoryHost, rule: Dict, templar: Templar): void {
    const { inventory } = this.#context;
    const origin = originOf(rule);
    if (rule.has('default_value') && rule.has('trailing_separator')) {
      throw new ParseError('parameters are mutually exclusive for keyed groups: default_value|trailing_separator', { origin });
    }
    const key = this.#evaluate(templar, rule, 'key', `Could not generate a group for host ${host.name}.`);
    if (key === undefined) return;
    if (!truthy(key) && !((key === '' || key === null) && rule.has('default_value'))) {
      if (!this.#flag('strict') || Array.isArray(key) || isDict(key)) return;
      throw new ParseError(`No key or key resulted empty for ${str(rule.get('key') ?? null)} in host ${host.name}, invalid entry`, {
        origin,
      });
    }
    const parent = this.#attempt(rule, 'parent_group', `Could not generate a parent group for host ${host.name}.`, (given) =>
      templar.resolve(given),
    );
    if (parent === undefined) return;
    const [prefix, separator] = [str(rule.get('prefix') ?? ''), str(rule.get('separator') ?? '_')];
    const start = prefix === '' && !this.#flag('leading_separator', true) ? '' : prefix + separator;
    for (const name of keyedNames(key, rule, separator)) {
      const group = inventory.addGroup(safeGroupName(start + name));
      inventory.addChild(group, host);
      if (truthy(parent)) inventory.addChild(inventory.addGroup(safeGroupName(str(parent))), group);
    }
  }
}

/** Variables and groups worked out from what earlier sources say of each host. */
export const constructed: InventorySource = {
  accepts: isPluginFile,
  load(source, context) {
    const construction = new Construction(source, context);
    for (const host of context.inventory.hosts.values()) construction.apply(host);
  },
};
