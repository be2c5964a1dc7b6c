import { dirname } from 'node:path';
import type { Config } from '../config/config.ts';
import { type Diagnostic, type Origin, TsibleError } from '../errors/errors.ts';
import { str } from '../values/text.ts';
import { authored, type Dict, isDict, type Value } from '../values/value.ts';
import { VirtualDict } from '../values/virtual-dict.ts';
import { byName, Group, InventoryHost, type Member, mergeDicts } from './members.ts';
import { expandLimit, orderHosts, selectHosts, splitPattern } from './patterns.ts';

export type { Group, InventoryHost };

const LOCALHOST = new Set(['localhost', '127.0.0.1', '::1']);
const INVALID_IN_NAME = /^\p{Nd}|[^\p{L}\p{N}_]/gu;

/** A group's name as a valid variable name. */
export function safeGroupName(name: string): string {
  return name.replace(INVALID_IN_NAME, '_');
}

export class Inventory {
  readonly hosts = new Map<string, InventoryHost>();
  readonly groups = new Map<string, Group>();
  readonly config: Config;
  readonly warn: (diagnostic: Diagnostic) => void;
  sources: string[] = [];
  /** The source being read, which new hosts are credited to. */
  currentSource: string | undefined;
  /** Goes up with every change. */
  version = 0;

  readonly all: Group;
  readonly #ungrouped: Group;
  #localhost: InventoryHost | undefined;
  #limit: string[] | undefined;
  /** What `reconcile` has yet to look at, so that it costs no more than the change did. */
  readonly #unsettled = new Set<Member>();
  readonly #hostsOf = new Map<Group, InventoryHost[]>();
  readonly #namesOf = new WeakMap<InventoryHost[], string[]>();
  readonly #groupsOf = new Map<InventoryHost, Group[]>();
  readonly #matches = new Map<string, InventoryHost[]>();
  #groupNames: Dict | undefined;

  constructor(config: Config, warn: (diagnostic: Diagnostic) => void) {
    this.config = config;
    this.warn = warn;
    this.all = this.addGroup('all');
    this.#ungrouped = this.addGroup('ungrouped');
    this.addChild(this.all, this.#ungrouped);
  }

  host(name: string): InventoryHost | undefined {
    const listed = this.hosts.get(name);
    if (listed || !LOCALHOST.has(name)) return listed;
    if (!this.#localhost) {
      this.#localhost = new InventoryHost(name);
      this.#localhost.implicit = true;
      this.#localhost.set('ansible_python_interpreter', authored('{{ ansible_playbook_python }}'));
      this.#localhost.set('ansible_connection', 'local');
    }
    return this.#localhost;
  }

  /** A port counts only where the host is first named. */
  addHost(name: string, group?: string | Group, port?: number): InventoryHost {
    if (name === '') throw new TsibleError('Invalid empty host name provided.');
    let host = this.hosts.get(name);
    if (!host) {
      host = new InventoryHost(name);
      this.hosts.set(name, host);
      if (port) host.set('ansible_port', BigInt(port));
      host.set('inventory_file', this.currentSource ?? null);
      host.set('inventory_dir', this.currentSource === undefined ? null : this.#sourceDirectory(this.currentSource));
      if (LOCALHOST.has(name)) this.#noteLocalhost(host);
      this.#changed(host);
    }
    if (group !== undefined) this.addChild(typeof group === 'string' ? this.addGroup(group) : group, host);
    return host;
  }

  addGroup(given: string): Group {
    if (given === '') throw new TsibleError('Invalid empty group name provided.');
    const name = this.groups.has(given) ? given : this.groupName(given);
    let group = this.groups.get(name);
    if (!group) {
      group = new Group(name);
      this.groups.set(name, group);
      this.#changed(group);
    }
    return group;
  }

  /** The name that a group gets under the `force_valid_group_names` setting. */
  groupName(given: string): string {
    const safe = safeGroupName(given);
    if (safe === given) return given;
    const policy = this.config.get('TRANSFORM_INVALID_GROUP_CHARS');
    if (policy === 'never' || policy === 'always') {
      const outcome = policy === 'never' ? 'but not replaced' : 'and automatically replaced';
      this.warn({ message: `Invalid characters were found in group names ${outcome}, use -vvvv to see details` });
    }
    return policy === 'always' || policy === 'silently' ? safe : given;
  }

  /** Puts a group or host into a group. A name that both have means the group. */
  addChild(parent: string | Group, child: string | Group | InventoryHost): void {
    const group = typeof parent === 'string' ? this.groups.get(parent) : parent;
    const member = typeof child === 'string' ? (this.groups.get(child) ?? this.host(child)) : child;
    if (!group) throw new TsibleError(`${parent as string} is not a known group`);
    if (!member) throw new TsibleError(`${child as string} is not a known host nor group`);
    if (member.parents.has(group)) return;
    if (member instanceof Group) {
      this.#nest(group, member);
    } else {
      group.hosts.add(member);
      this.#groupsOf.delete(member);
    }
    member.parents.add(group);
    if (!(member instanceof Group) || member.hosts.size + member.children.size > 0) this.#forgetHostsOf(group);
    this.#changed(member);
  }

  setVariable(member: Group | InventoryHost, key: Value, value: Value, origin?: Origin): void {
    this.version++;
    if (member instanceof Group && key === 'ansible_group_priority') {
      member.priority = Math.trunc(Number(str(value)));
      if (Number.isNaN(member.priority)) throw new TsibleError(`Invalid priority value for group '${member.name}'.`, { origin });
      this.#groupsOf.clear();
      return;
    }
    const earlier = member.vars.get(key);
    const merge = isDict(earlier) && isDict(value) && this.config.get('DEFAULT_HASH_BEHAVIOUR') === 'merge';
    member.set(key, merge ? mergeDicts(earlier, value) : value, origin);
  }

  /** Puts every group below `all`, and hosts in `ungrouped` exactly when they are in no other group. */
  reconcile(): void {
    for (const member of this.#unsettled) {
      if (member instanceof Group) {
        if (member !== this.all && member.parents.size === 0) this.addChild(this.all, member);
      } else if (member instanceof InventoryHost && !member.implicit) {
        this.#settle(member);
      }
      if (this.groups.has(member.name) && this.hosts.has(member.name)) {
        this.warn({ message: `Found both group and host with same name: ${member.name}` });
      }
    }
    this.#unsettled.clear();
  }

  /** Forgets every host and group, so that the sources can be read again. The limit stays. */
  clear(): void {
    this.hosts.clear();
    for (const group of this.groups.values()) {
      for (const collection of [group.hosts, group.children, group.vars]) collection.clear();
      if (group !== this.all && group !== this.#ungrouped) this.groups.delete(group.name);
    }
    for (const collection of [this.#unsettled, this.#hostsOf, this.#groupsOf]) collection.clear();
    this.all.children.add(this.#ungrouped);
    this.#localhost = undefined;
    this.#changed(this.all);
  }

  match(pattern: string | readonly string[], { order, ignoreLimit }: { order?: string; ignoreLimit?: boolean } = {}): InventoryHost[] {
    const key = JSON.stringify([pattern, Boolean(ignoreLimit)]);
    let hosts = this.#matches.get(key);
    if (!hosts) {
      hosts = [...selectHosts(this, splitPattern(pattern))];
      const allowed = this.#limit && !ignoreLimit ? selectHosts(this, this.#limit) : undefined;
      if (allowed) hosts = hosts.filter((host) => allowed.has(host));
      this.#matches.set(key, hosts);
    }
    return orderHosts(hosts, order);
  }

  limit(pattern: string | undefined): void {
    this.#limit = pattern ? expandLimit(pattern, this.config.cwd) : undefined;
    this.#matches.clear();
  }

  /** In the order in which their variables apply. `all` is left out. */
  groupsOf(host: InventoryHost): Group[] {
    let groups = this.#groupsOf.get(host);
    if (!groups) {
      groups = [...host.ancestors()].filter((group) => group !== this.all);
      this.#groupsOf.set(
        host,
        groups.sort((a, b) => a.depth - b.depth || a.priority - b.priority || byName(a, b)),
      );
    }
    return groups;
  }

  hostsOf(group: Group): InventoryHost[] {
    let hosts = this.#hostsOf.get(group);
    if (!hosts) {
      const found = new Set<InventoryHost>();
      for (const member of group.descendants()) for (const host of member.hosts) found.add(host);
      hosts = [...found];
      if (group === this.all) hosts = hosts.filter((host) => !host.implicit);
      this.#hostsOf.set(group, hosts);
    }
    return hosts;
  }

  /** The `groups` variable. */
  groupNames(): Dict {
    return (this.#groupNames ??= new GroupNames(this.groups, (group) => {
      const hosts = this.hostsOf(group);
      if (!this.#namesOf.has(hosts))
        this.#namesOf.set(
          hosts,
          hosts.map((host) => host.name),
        );
      return this.#namesOf.get(hosts)!;
    }));
  }

  /** For a list of hosts Ansible gives the text `None`, which keeps paths that are built on it out of the root folder. */
  #sourceDirectory(source: string): string {
    return source.startsWith('/') ? dirname(source) : 'None';
  }

  #noteLocalhost(host: InventoryHost): void {
    if (!this.#localhost || this.#localhost.implicit) this.#localhost = host;
    else
      this.warn({
        message: `A duplicate localhost-like entry was found (${host.name}). First found localhost was ${this.#localhost.name}`,
      });
  }

  #nest(parent: Group, child: Group): void {
    if (parent === child) throw new TsibleError(`The group '${child.name}' cannot be its own child.`);
    if (parent.ancestors().has(child)) {
      throw new TsibleError(`Adding group '${child.name}' as child to '${parent.name}' creates a recursive dependency loop.`);
    }
    parent.children.add(child);
    child.depth = Math.max(child.depth, parent.depth + 1);
    const deepened = [child];
    for (const group of deepened) {
      for (const below of group.children) {
        if (below.depth > group.depth) continue;
        below.depth = group.depth + 1;
        deepened.push(below);
      }
    }
    this.#groupsOf.clear();
  }

  #settle(host: InventoryHost): void {
    const grouped = [...host.parents].some((group) => group !== this.all && group !== this.#ungrouped);
    if (!grouped) return this.addChild(this.#ungrouped, host);
    if (!host.parents.delete(this.#ungrouped)) return;
    this.#ungrouped.hosts.delete(host);
    this.#groupsOf.delete(host);
    this.#forgetHostsOf(this.#ungrouped);
    this.#changed(host);
  }

  #forgetHostsOf(group: Group): void {
    if (this.#hostsOf.size === 0) return;
    for (const holder of [group, ...group.ancestors()]) this.#hostsOf.delete(holder);
  }

  #changed(member: Member): void {
    this.version++;
    this.#unsettled.add(member);
    if (this.#matches.size > 0) this.#matches.clear();
    this.#groupNames = undefined;
  }
}

class GroupNames extends VirtualDict {
  readonly #groups: ReadonlyMap<Value, Group>;
  readonly #names: (group: Group) => string[];

  constructor(groups: ReadonlyMap<Value, Group>, names: (group: Group) => string[]) {
    super();
    this.#groups = groups;
    this.#names = names;
  }

  override get(key: Value): Value | undefined {
    const group = this.#groups.get(key);
    return group && this.#names(group);
  }

  override keys(): MapIterator<Value> {
    return this.#groups.keys();
  }
}
