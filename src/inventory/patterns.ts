import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { inspectPath } from '../config/paths.ts';
import { OptionsError, TsibleError } from '../errors/errors.ts';
import { compileRegex, fnmatch } from '../values/regex.ts';
import { parseAddress } from './addresses.ts';
import type { Inventory } from './inventory.ts';
import { byName, type InventoryHost } from './members.ts';

const SUBSCRIPT = /^(.+)\[(?:(-?\d+)|(\d+)([:-])(\d*))\]$/;

/** The terms of a pattern. Colons separate them too, unless there is a comma or the whole is an address. */
export function splitPattern(pattern: string | readonly string[]): string[] {
  if (typeof pattern !== 'string') return pattern.flatMap(splitPattern);
  const whole = pattern.includes(',') || parseAddress(pattern);
  const terms = whole ? pattern.split(',') : (pattern.match(/(?:[^\s:[\]]|\[[^\]]*\])+/g) ?? []);
  return terms.map((term) => term.trim()).filter(Boolean);
}

/** The terms of `--limit`, with each `@file` replaced by its lines. */
export function expandLimit(pattern: string, cwd: string): string[] {
  return splitPattern(pattern).flatMap((term) => {
    if (!term.startsWith('@')) return term;
    const path = resolve(cwd, term.slice(1));
    const found = inspectPath(path);
    if (!found) throw new TsibleError(`Unable to find limit file ${term.slice(1)}`);
    if (found.isDirectory()) throw new TsibleError(`Limit starting with "@" must be a file, not a directory: ${term.slice(1)}`);
    const terms = readFileSync(path, 'utf8')
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
    // With no terms the limit would mean every host, the opposite of what an empty list of hosts asks for.
    return terms.length > 0 ? terms : '!all';
  });
}

/** The plain terms are united first, whatever the order; then `&` terms narrow the result and `!` terms take from it. */
export function selectHosts(inventory: Inventory, terms: readonly string[]): Set<InventoryHost> {
  const plain = terms.filter((term) => !/^[&!]/.test(term));
  const selected = new Set<InventoryHost>();
  for (const term of plain.length > 0 ? plain : ['all']) {
    const listed = inventory.hosts.get(term);
    for (const host of listed ? [listed] : matchTerm(inventory, term)) selected.add(host);
  }
  for (const term of terms.filter((candidate) => candidate.startsWith('&'))) {
    const kept = new Set(matchTerm(inventory, term.slice(1)));
    for (const host of selected) if (!kept.has(host)) selected.delete(host);
  }
  for (const term of terms.filter((candidate) => candidate.startsWith('!'))) {
    for (const host of matchTerm(inventory, term.slice(1))) selected.delete(host);
  }
  return selected;
}

function matchTerm(inventory: Inventory, term: string): InventoryHost[] {
  const subscript = term.startsWith('~') ? null : SUBSCRIPT.exec(term);
  if (!subscript) return matchName(inventory, term);
  const [, name, index, from, separator, to] = subscript;
  if (separator === '-') inventory.warn({ message: 'Use [x:y] inclusive subscripts instead of [x-y] which has been removed' });
  const hosts = matchName(inventory, name!);
  if (hosts.length === 0) return hosts;
  if (index === undefined && (to === '' || Number(to) > 0)) return hosts.slice(Number(from), to ? Number(to) + 1 : undefined);
  const host = hosts.at(Number(index ?? from));
  if (!host) throw new TsibleError(`No hosts matched the subscripted pattern '${term}'`);
  return [host];
}

function named<T>(members: ReadonlyMap<string, T>, pattern: string): T[] {
  if (!/^~|[*?[]/.test(pattern)) return members.has(pattern) ? [members.get(pattern)!] : [];
  const matches = pattern.startsWith('~') ? regexMatcher(pattern) : (name: string) => fnmatch(name, pattern);
  return [...members.keys()].filter(matches).map((name) => members.get(name)!);
}

function regexMatcher(pattern: string): (name: string) => boolean {
  try {
    const regex = compileRegex(pattern.slice(1));
    return (name) => Boolean(regex.match(name));
  } catch (cause) {
    throw new TsibleError(`Invalid host list pattern: ${pattern}`, { cause });
  }
}

function matchName(inventory: Inventory, pattern: string): InventoryHost[] {
  const groups = named(inventory.groups, pattern);
  let hosts = groups.flatMap((group) => inventory.hostsOf(group));
  if (groups.length === 0 || /^~|[.*?[]/.test(pattern)) hosts = hosts.concat(named(inventory.hosts, pattern));
  if (hosts.length > 0 || groups.length > 0) return hosts;

  const localhost = inventory.host(pattern);
  if (localhost) return [localhost];
  const message = `Could not match supplied host pattern, ignoring: ${pattern}`;
  const severity = inventory.config.get('HOST_PATTERN_MISMATCH');
  if (severity === 'error') throw new TsibleError(message);
  if (severity === 'warning') inventory.warn({ message });
  return [];
}

/** A new list, in the order that a play's `order` keyword names. */
export function orderHosts(hosts: readonly InventoryHost[], order = 'inventory'): InventoryHost[] {
  switch (order) {
    case 'inventory':
      return [...hosts];
    case 'reverse_inventory':
      return hosts.toReversed();
    case 'sorted':
      return hosts.toSorted(byName);
    case 'reverse_sorted':
      return hosts.toSorted(byName).reverse();
    case 'shuffle':
      return hosts
        .map((host) => ({ host, place: Math.random() }))
        .sort((a, b) => a.place - b.place)
        .map(({ host }) => host);
    default:
      throw new OptionsError(`Invalid 'order' specified for inventory hosts: ${order}`);
  }
}
