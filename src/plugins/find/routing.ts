import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspectPath } from '../../config/paths.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import { parseYaml } from '../../yaml/parse-yaml.ts';
import { type Kind, KINDS } from './located.ts';

/** What a collection's `meta/runtime.yml` says. */
export interface Routing {
  /** It may hold `redirect`, `tombstone`, `deprecation` and `action_plugin`. */
  route(kind: Kind, name: string): Dict | undefined;
  group(name: string): Value | undefined;
}

export function valueAt(holder: Value | undefined, ...keys: string[]): Value | undefined {
  return keys.reduce((value, key) => (isDict(value) ? value.get(key) : undefined), holder);
}

function routingOf(read: (...keys: string[]) => Value | undefined): Routing {
  return {
    route(kind, name) {
      const route = read('plugin_routing', KINDS[kind].within, name);
      return isDict(route) ? route : undefined;
    },
    group: (name) => read('action_groups', name),
  };
}

export function readRouting(directory: string): Routing {
  const file = join(directory, 'meta', 'runtime.yml');
  const data = inspectPath(file) ? parseYaml(readFileSync(file, 'utf8'), { file, duplicateKeys: 'ignore' }) : null;
  return routingOf((...keys) => valueAt(data, ...keys));
}

/** The lines of a block-style mapping's entry, for a key at the given indent. */
function entryIn(text: string, key: string, indent: number): string {
  const start = text.indexOf(`\n${' '.repeat(indent)}${key}:`);
  if (start < 0) return '';
  const length = text.slice(start + 1).search(new RegExp(`\\n {0,${indent}}[^\\s#-]`));
  return text.slice(start, length < 0 ? undefined : start + 1 + length);
}

/** The routing of ansible-core itself has ten thousand lines, so only the entry that is wanted is parsed. */
export function readCoreRouting(coreDirectory: string): Routing {
  const file = join(coreDirectory, 'config', 'ansible_builtin_runtime.yml');
  const text = inspectPath(file) ? readFileSync(file, 'utf8') : '';
  return routingOf((...keys) => {
    const entry = keys.reduce((lines, key, depth) => entryIn(lines, key, depth * 2), text);
    return valueAt(parseYaml(entry, { file }), keys.at(-1)!);
  });
}
