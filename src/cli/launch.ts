// Starts the bundle from V8's code cache, which saves most of the time that a small run takes.
import { accessSync, constants, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';
import type * as Main from './main.ts';

/** A digest of the bundles, put in by the build. V8 itself compares only a source's length. */
declare const BUILD_ID: string;
/** The large libraries, each of which has a bundle and a cache of its own, so that only the runs that use one pay for it. */
declare const LIBRARIES: readonly string[];

/** These take some milliseconds each to load, and many files import them for a function that most runs never call. */
const SLOW_BUILT_INS = new Set(['node:child_process', 'node:crypto']);
/** Processor time by which a run has loaded all that it usually will. */
const START_UP_MICROSECONDS = 170_000;

interface Bundle {
  readonly runCommand: typeof Main.runCommand;
  /** The package's entry points, each of which runs when it is first asked for. */
  readonly entries: Readonly<Record<string, () => object>>;
}

/** The cache is a saving and no more: an installation may well be read-only. */
function optional<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

const loaded = new Map<string, unknown>();
/** The scripts that had no usable cache, by the file that would hold it. */
const uncached = new Map<string, Script>();

function loadBundle(name: string): unknown {
  const filename = join(import.meta.dirname, `${name}.cjs`);
  const cache = join(import.meta.dirname, `${name}-${BUILD_ID}-${process.version}-${process.arch}.cache`);
  const cachedData = optional(() => readFileSync(cache));
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) uncached.set(cache, script);
  const module = { exports: {} };
  (script.runInThisContext() as (...args: unknown[]) => void)(module.exports, bundleRequire, module, filename, import.meta.dirname);
  return module.exports;
}

function loadWhenRead(name: string): object {
  let found: object | undefined;
  const load = (): object => (found ??= require(name) as object);
  return new Proxy(
    {},
    {
      get: (_, key): unknown => Reflect.get(load(), key),
      ownKeys: () => Object.keys(load()),
      getOwnPropertyDescriptor: (_, key) => ({ ...Reflect.getOwnPropertyDescriptor(load(), key), configurable: true }),
    },
  );
}

const bundleRequire: NodeJS.Require = new Proxy(require, {
  apply(_, __, [name]: [string]): unknown {
    if (!loaded.has(name))
      loaded.set(name, (LIBRARIES.includes(name) ? loadBundle : SLOW_BUILT_INS.has(name) ? loadWhenRead : require)(name));
    return loaded.get(name);
  },
});

const bundle = loadBundle('tsible') as Bundle;

/** The commands and the entry points all come from here, so a process has one copy of each class. */
export const { entries } = bundle;

function saveCaches(exitCode: number): void {
  for (const [cache, script] of exitCode === 0 ? uncached : []) {
    optional(() => {
      writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
      renameSync(`${cache}.${process.pid}`, cache);
    });
  }
}

/**
 * The V8 of Node 20 optimizes functions so early that, in a run of a few seconds, compiling costs as much as the run itself.
 * Once a flag has changed, no cache is accepted and none is worth saving, so this waits until start-up is over.
 */
function optimizeLater(): void {
  if (process.cpuUsage().user < START_UP_MICROSECONDS) return void setTimeout(optimizeLater, 25).unref();
  const canSave = process.listeners('exit').includes(saveCaches) && optional(() => accessSync(import.meta.dirname, constants.W_OK) ?? true);
  if (!process.versions.v8.startsWith('11.3.') || (canSave && uncached.size > 0)) return;
  process.off('exit', saveCaches);
  (require('node:v8') as typeof import('node:v8')).setFlagsFromString('--interrupt-budget=1000000');
}

export function launch(command: string): Promise<never> {
  const argv = process.argv.slice(2);
  // A cache holds only the functions that have run, so it has to come from a real run.
  if (command === 'playbook' && !argv.some((word) => /^(-h$|--(help|version|list-|syntax))/.test(word))) process.on('exit', saveCaches);
  setTimeout(optimizeLater, 25).unref();
  return bundle.runCommand(command, argv);
}
