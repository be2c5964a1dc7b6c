import { readFileSync } from 'node:fs';
import { parseAddress } from '../inventory/addresses.ts';
import type { Inventory, InventoryHost } from '../inventory/inventory.ts';
import { mergeDicts } from '../inventory/members.ts';
import type { RunControl } from '../sdk/module.ts';
import { equals } from '../values/compare.ts';
import { asStored } from '../values/marks.ts';
import { type Dict, isDict } from '../values/value.ts';
import { isVault } from '../vault/vault.ts';
import type { Execution } from './execution.ts';
import type { RunState } from './run-state.ts';
import type { TaskView } from './task-view.ts';

/** Says whether the host was not in the group before. */
function join(inventory: Inventory, host: InventoryHost, name: string): boolean {
  const group = inventory.addGroup(name);
  const isNew = group !== inventory.all && !host.parents.has(group);
  inventory.addChild(group, host);
  return isNew;
}

function addHost(inventory: Inventory, name: string, groups: readonly string[], variables: Dict): boolean {
  let changed = !inventory.hosts.has(name);
  const host = inventory.addHost(name, 'all');
  for (const [key, value] of variables) {
    const before = host.vars.get(key);
    inventory.setVariable(host, key, value);
    changed ||= before === undefined || !equals(before, host.vars.get(key) ?? null);
  }
  for (const group of groups) changed = join(inventory, host, group) || changed;
  inventory.reconcile();
  return changed;
}

function joinGroup(inventory: Inventory, hostname: string, name: string, parents: readonly string[]): boolean {
  const host = inventory.host(hostname);
  if (!host) return false;
  const group = inventory.addGroup(name);
  const adopted = parents.map((parent) => inventory.addGroup(parent)).filter((parent) => !group.parents.has(parent));
  for (const parent of adopted) inventory.addChild(parent, group);
  const joined = join(inventory, host, name);
  inventory.reconcile();
  return joined || adopted.length > 0;
}

export function runControl(run: RunState, view: TaskView, execution: Execution): RunControl {
  const { inventory, loader } = run.project;
  const edit = (change: () => boolean): boolean => {
    run.inventoryEdits.push(change);
    return change();
  };
  return {
    setVariables(variables, { cacheable = false } = {}) {
      if (cacheable) execution.effects.push({ kind: 'facts', facts: variables, gathered: false });
      execution.effects.push({ kind: 'set_fact', variables: asStored(variables) });
    },
    readVariables: (path) => ({ variables: loader.load(path, { fresh: true }), encrypted: isVault(readFileSync(path)) }),
    includeVariables(given, { merge = false } = {}) {
      const existing = merge ? [...given.keys()].map((name) => [name, view.scope.get(String(name as string)) ?? null] as const) : [];
      const variables = merge ? mergeDicts(new Map(existing.filter(([, value]) => isDict(value))), given) : given;
      execution.effects.push({ kind: 'include_vars', variables });
      return variables;
    },
    addHost(address, groups, given) {
      (execution.inventoryEdits ??= []).push({ kind: 'host', address, groups, variables: given });
      const parsed = address.includes('[') && !address.startsWith('[') ? undefined : parseAddress(address);
      const name = parsed?.host ?? address;
      if (parsed?.port) given.set('ansible_ssh_port', BigInt(parsed.port));
      const changed = edit(() => addHost(inventory, name, groups, asStored(given)));
      if (changed) view.play.hosts?.admit(name);
      return { name, changed };
    },
    joinGroup(group, parents) {
      (execution.inventoryEdits ??= []).push({ kind: 'group', group, parents });
      const hostname = view.scope.hostname!;
      return edit(() => joinGroup(inventory, hostname, group, parents));
    },
    setStats: (data, options) => void execution.effects.push({ kind: 'stats', data, ...options }),
    showResult: (when) => void (execution[when === 'always' ? 'verbose' : 'noLog'] = true),
  };
}
