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

interface Bundle {
  readonly runCommand: typeof Main.runCommand;
  /** The package's entry points, each of which runs when it is first asked for. */
  readonly entries: Readonly<Record<string, () => object>>;
}

const cachedData = optional(() => readFileSync(cache));
const source = `(function(exports,require,module,__filename,__dirname){${readFileSync(bundle, 'latin1')}\n})`;
const script = new Script(source, { filename: bundle, cachedData });
const loaded = { exports: {} as Bundle };
(script.runInThisContext() as (...args: unknown[]) => void)(loaded.exports, require, loaded, bundle, import.meta.dirname);

/** The commands and the entry points all come from here, so a process has one copy of each class. */
export const { entries } = loaded.exports;

export function launch(command: string): Promise<never> {
  const argv = process.argv.slice(2);
  // The cache holds only the functions that have run, so it has to come from a real run.
  const isTypical = command === 'playbook' && !argv.some((word) => /^(-h$|--(help|version|list-|syntax))/.test(word));
  if (isTypical && (!cachedData || script.cachedDataRejected)) {
    process.on('exit', (code) => code === 0 && optional(() => {
      writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
      renameSync(`${cache}.${process.pid}`, cache);
    }));
  }
  return loaded.exports.runCommand(command, argv);
}
