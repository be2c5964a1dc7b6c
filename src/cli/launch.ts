// Starts the bundle from V8's code cache, which saves most of the time that a small run takes.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import type * as Main from './main.ts';

/** A digest of the bundle, put in by the build. V8 itself compares only the source's length. */
declare const BUILD_ID: string;

const bundle = join(import.meta.dirname, 'tsible.cjs');
const cache = join(import.meta.dirname, `tsible-${BUILD_ID}-${process.version}-${process.arch}.cache`);

/** The cache is a saving and no more: an installation may well be read-only. */
function optional<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function launch(command: string): Promise<never> {
  const cachedData = optional(() => readFileSync(cache));
  const script = new Script(`(function(exports,require,module,__filename,__dirname){${readFileSync(bundle, 'latin1')}\n})`, { filename: bundle, cachedData });
  if (command === 'playbook' && (!cachedData || script.cachedDataRejected)) {
    process.on('exit', () => optional(() => {
      writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
      renameSync(`${cache}.${process.pid}`, cache);
    }));
  }
  const loaded = { exports: {} as typeof Main };
  (script.runInThisContext() as (...args: unknown[]) => void)(loaded.exports, require, loaded, bundle, import.meta.dirname);
  return loaded.exports.runCommand(command, process.argv.slice(2));
}
