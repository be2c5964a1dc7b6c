import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/config.ts';
import { expandPath } from '../config/paths.ts';
import { messageOf, OptionsError, TsibleError } from '../errors/errors.ts';
import { builtinName } from '../playbook/read-action.ts';
import { formatJson, parseJson } from '../values/json.ts';
import { type Dict, dict, isDict, type Value } from '../values/value.ts';

/** Where facts outlive a run. */
export interface FactCache {
  read(host: string): Dict | undefined;
  write(host: string, facts: Dict): void;
  remove(host: string): void;
}

/** Ansible stores a value that has an origin or other tags inside a wrapper. Cached text is never a template here. */
function unwrap(value: Value): Value {
  if (Array.isArray(value)) return value.map(unwrap);
  if (!isDict(value)) return value;
  if (value.has('__ansible_type') && (value.has('value') || value.has('iso8601')))
    return unwrap(value.get('value') ?? value.get('iso8601') ?? null);
  return new Map(Array.from(value, ([key, item]) => [key, unwrap(item)]));
}

/** ansible-core's `jsonfile` cache, schema 1: a file `s1_HOST` whose `__payload__` is JSON text. */
function jsonFileCache(config: Config): FactCache {
  const location = config.get('CACHE_PLUGIN_CONNECTION');
  if (!location) throw new OptionsError("The 'jsonfile' fact cache needs the setting fact_caching_connection, a folder.");
  const folder = expandPath(location, config.cwd, config.env);
  const prefix = config.source('CACHE_PLUGIN_PREFIX') === 'default' ? '' : config.get('CACHE_PLUGIN_PREFIX');
  const timeout = config.get('CACHE_PLUGIN_TIMEOUT') * 1000;
  // ansible-runner and AWX fill and read the cache themselves, as plain JSON in a file named for the host.
  const isPlain = config.get('DEFAULT_STDOUT_CALLBACK') === 'awx_display';
  const pathOf = (host: string): string => join(folder, `${prefix}${isPlain ? '' : 's1_'}${host}`.replaceAll('/', '%2F'));
  return {
    read(host) {
      const file = pathOf(host);
      const found = statSync(file, { throwIfNoEntry: false });
      if (!found || (timeout > 0 && Date.now() - found.mtimeMs > timeout)) return undefined;
      try {
        const stored = parseJson(readFileSync(file, 'utf8'));
        const facts = isPlain ? stored : unwrap(parseJson((stored as Dict).get('__payload__') as string));
        return isDict(facts) ? facts : undefined;
      } catch (error) {
        throw new TsibleError(`The fact cache of ${host} is damaged: ${messageOf(error)}`, {
          origin: { file },
          help: 'Remove the file, or run with --flush-cache.',
        });
      }
    },
    write(host, facts) {
      const file = pathOf(host);
      const draft = `${file}.${process.pid}.tmp`;
      try {
        mkdirSync(folder, { recursive: true });
        writeFileSync(draft, formatJson(isPlain ? facts : dict({ __payload__: formatJson(facts) }), { indent: 4 }), { mode: 0o600 });
        renameSync(draft, file);
      } catch (error) {
        throw new TsibleError(`Could not write the fact cache of ${host}: ${messageOf(error)}`);
      }
    },
    remove: (host) => rmSync(pathOf(host), { force: true }),
  };
}

export function openFactCache(config: Config): FactCache | undefined {
  const name = builtinName(config.get('CACHE_PLUGIN'));
  if (name === 'memory') return undefined;
  if (name === 'jsonfile') return jsonFileCache(config);
  throw new OptionsError(`The fact cache '${name}' (${config.source('CACHE_PLUGIN')}) is not supported. Use memory or jsonfile.`);
}
