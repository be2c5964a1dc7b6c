import { inspectPath } from '../../config/paths.ts';
import { type Origin, ParseError } from '../../errors/errors.ts';
import { parseLiteral } from '../../values/literal.ts';
import type { Value } from '../../values/value.ts';
import { expandHosts } from '../addresses.ts';
import type { Inventory } from '../inventory.ts';
import type { Group } from '../members.ts';
import type { InventorySource } from '../source.ts';
import { at, authoredData } from './entries.ts';

const SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/;
const GROUP_NAME = /^([^:\]\s]+)\s*(?:#.*)?$/;
/** Words, paths and addresses. Finding out that they are not literals would be half the cost of a large inventory. */
const PLAINLY_TEXT = /^(?!True|False|None)[a-zA-Z_/~][^'"(]*$|^\d+\.\d+\.|^\{\{/;
const WORD_PART = /([ \t]+)|([^ \t'"\\#]+)|'([^']*)'|"([^"\\]*(?:\\.[^"\\]*)*)"|\\(.)|(#.*)|./gs;

/** A host line's words, by the shell's rules of quoting, except that `#` starts a comment even inside a word. */
export function splitHostLine(line: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (const [, space, bare, single, double, escaped, comment] of `${line} `.matchAll(WORD_PART)) {
    const part = bare ?? single ?? escaped ?? double?.replace(/\\(["\\])/g, '$1');
    if (part !== undefined) {
      word = (word ?? '') + part;
      continue;
    }
    if (!space && !comment) throw new ParseError('Error parsing host definition: No closing quotation');
    if (word !== undefined) words.push(word);
    word = undefined;
  }
  if (word !== undefined) throw new ParseError('Error parsing host definition: No escaped character');
  return words;
}

function assignment(text: string, origin: Origin): [string, Value] | undefined {
  const split = text.indexOf('=');
  if (split < 0) return undefined;
  const value = text.slice(split + 1);
  const literal = PLAINLY_TEXT.test(value) ? undefined : parseLiteral(value.trim());
  return [text.slice(0, split), authoredData(literal === undefined ? value : literal, origin)];
}

/** A group that was mentioned before its own section. */
interface Pending {
  readonly fault: ParseError;
  readonly parents: Group[];
}

class IniReader {
  readonly #inventory: Inventory;
  readonly #pending = new Map<string, Pending>();
  #group: Group;
  #kind = 'hosts';

  constructor(inventory: Inventory) {
    this.#inventory = inventory;
    this.#group = inventory.addGroup('ungrouped');
  }

  read(line: string, origin: Origin): void {
    const section = SECTION.exec(line);
    if (section) return this.#open(this.#inventory.groupName(section[1]!), section[2] ?? 'hosts', origin);
    if (line.startsWith('[') && line.endsWith(']')) {
      throw new ParseError(`Invalid section entry: '${line}'. A section's name may hold no spaces, and one colon at most.`);
    }
    if (this.#kind === 'hosts') return this.#hosts(line, origin);
    if (this.#kind === 'children') return this.#child(line, origin);
    const split = line.indexOf('=');
    if (split < 0) throw new ParseError('Expected key=value.');
    const [key, value] = assignment(`${line.slice(0, split).trim()}=${line.slice(split + 1).trim()}`, origin)!;
    if (typeof value === 'string' && /^[^'"]*\s#/.test(line)) {
      this.#inventory.warn({ message: `In a [group:vars] section '#' starts no comment, so it is part of the value of '${key}'.`, origin });
    }
    this.#inventory.setVariable(this.#group, key, value, origin);
  }

  finish(): void {
    for (const { fault } of this.#pending.values()) throw fault;
  }

  #open(name: string, kind: string, origin: Origin): void {
    if (!['hosts', 'children', 'vars'].includes(kind)) throw new ParseError(`Section [${name}:${kind}] has unknown type: ${kind}`);
    if (kind === 'vars' && !this.#inventory.groups.has(name) && !this.#pending.has(name)) {
      const fault = new ParseError(`Section [${name}:vars] not valid for undefined group '${name}'.`, { origin });
      this.#pending.set(name, { fault, parents: [] });
    }
    this.#group = this.#inventory.addGroup(name);
    this.#kind = kind;
    if (kind === 'vars') return;
    for (const parent of this.#pending.get(name)?.parents ?? []) this.#inventory.addChild(parent, this.#group);
    this.#pending.delete(name);
  }

  #hosts(line: string, origin: Origin): void {
    const [entry = '', ...words] = splitHostLine(line);
    const { names, port } = expandHosts(entry);
    if (entry.endsWith(':') && port === undefined) {
      throw new ParseError(`Invalid host pattern '${entry}' supplied, ending in ':' is not allowed: a port must follow it.`);
    }
    if (entry === '---') throw new ParseError("Invalid host pattern '---' supplied: this looks like a YAML file.");
    const variables = words.map((word, index) => {
      const pair = assignment(word, origin);
      // The word itself is left out, since it may be the second half of a password.
      if (!pair)
        throw new ParseError(`Expected key=value host variable assignment in word ${index + 2}.`, {
          help: 'Quote a value that has spaces.',
        });
      return pair;
    });
    for (const name of names) {
      const host = this.#inventory.addHost(name, this.#group, port);
      for (const [key, value] of variables) this.#inventory.setVariable(host, key, value, origin);
    }
  }

  #child(line: string, origin: Origin): void {
    const given = GROUP_NAME.exec(line)?.[1];
    if (given === undefined) throw new ParseError(`Expected group name, got: ${line}`);
    const name = this.#inventory.groupName(given);
    if (this.#inventory.groups.has(name)) return this.#inventory.addChild(this.#group, name);
    if (!this.#pending.has(name)) {
      const fault = new ParseError(`Section [${this.#group.name}:children] includes undefined group '${name}'.`, { origin });
      this.#pending.set(name, { fault, parents: [] });
    }
    this.#pending.get(name)!.parents.push(this.#group);
  }
}

export const ini: InventorySource = {
  accepts: (source) => inspectPath(source) !== undefined && !source.endsWith('.toml'),
  load(file, { inventory, text }) {
    const reader = new IniReader(inventory);
    for (const [index, raw] of text(file)
      .split(/\r\n?|\n/)
      .entries()) {
      const line = raw.trim();
      const origin = { file, line: index + 1 };
      if (line !== '' && !/^[#;]/.test(line)) at(origin, () => reader.read(line, origin));
    }
    reader.finish();
  },
};
