import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runPlaybooks } from '../engine/run.ts';
import { TsibleError } from '../errors/errors.ts';
import { quote } from '../host/words.ts';
import { engineOptions } from '../library/engine-options.ts';
import type { Module } from '../sdk/module.ts';
import type { PlaybookEvent, Status } from '../sdk/output.ts';
import { fromPlain, type PlainObject } from '../values/plain.ts';
import { takeSnapshot, textsOf, touchedPaths } from './snapshot.ts';

/** A module, the URL of its file, or the name of a bundled one. */
export type ModuleUnderTest = Module | URL | string;

/** A task's arguments, or a function that makes them from the host's folder. Their strings are text, never templates. */
export type ModuleArguments = Readonly<Record<string, unknown>> | ((folder: string) => object);

export interface HostScript {
  /** What the folder holds at first, by relative path. A path that ends in `/` is a folder. */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  /** Stand-ins for programs: the `sh` text that runs in place of each. It keeps its state in files, below `$HOME`. */
  readonly commands?: Readonly<Record<string, string>>;
  /** Facts by their names without `ansible_`. */
  readonly facts?: object;
  readonly variables?: object;
}

export interface RunFlags {
  readonly check?: boolean;
}

export interface ModuleRun {
  readonly status: Status;
  /** What `register` would keep, with secrets masked. */
  readonly result: PlainObject;
  readonly diffs: readonly PlainObject[];
  /** The text of every file in the folder afterwards. */
  readonly files: Readonly<Record<string, string>>;
  /** The paths that this run made, removed or changed. */
  readonly touched: readonly string[];
  /** The command lines that the stand-ins got in this run. */
  readonly calls: readonly (readonly string[])[];
}

function actionOf(module: ModuleUnderTest): string {
  return typeof module === 'string' ? module : module instanceof URL ? parse(fileURLToPath(module)).name : module.name;
}

/** Each call is its number of words, then the words, all ended by NUL. */
function parseCalls(log: string): string[][] {
  const words = log.split('\0').slice(0, -1);
  const calls: string[][] = [];
  while (words.length > 0) calls.push(words.splice(0, Number(words.shift())));
  return calls;
}

/** This machine, with a temporary folder as its working and home directory. It is no sandbox: other paths and programs are real. */
export class TestHost {
  readonly folder: string;
  readonly #root = realpathSync(mkdtempSync(join(tmpdir(), 'tsible-host-')));
  readonly #script: HostScript;

  constructor(script: HostScript = {}) {
    this.#script = script;
    this.folder = join(this.#root, 'host');
    for (const name of ['host', 'bin']) mkdirSync(join(this.#root, name));
    writeFileSync(join(this.#root, 'ansible.cfg'), '');
    for (const [path, content] of Object.entries(script.files ?? {})) {
      mkdirSync(join(this.folder, path.endsWith('/') ? path : dirname(path)), { recursive: true });
      if (!path.endsWith('/')) writeFileSync(join(this.folder, path), content);
    }
    for (const [name, text] of Object.entries(script.commands ?? {})) {
      const record = `printf '%s\\0' $(($# + 1)) ${quote(name)} "$@" >>${quote(join(this.#root, 'calls'))}`;
      writeFileSync(join(this.#root, 'bin', name), `#!/bin/sh\n${record}\n${text}\n`, { mode: 0o755 });
    }
  }

  /** Runs the module as a task. Its failure is a `status`, not an error. */
  async run(module: ModuleUnderTest, args: ModuleArguments = {}, { check }: RunFlags = {}): Promise<ModuleRun> {
    const log = join(this.#root, 'calls');
    writeFileSync(log, '');
    const before = takeSnapshot(this.folder);
    const events = await this.#play(module, typeof args === 'function' ? args(this.folder) : args, check);
    const outcome = events.findLast((event) => event.type === 'result');
    if (!outcome) throw new TsibleError(`'${actionOf(module)}' gave no result.`);
    const after = takeSnapshot(this.folder);
    return {
      status: outcome.status,
      result: outcome.result,
      diffs: events.flatMap((event) => (event.type === 'diff' ? event.diffs : [])),
      files: textsOf(after),
      touched: touchedPaths(before, after),
      calls: parseCalls(readFileSync(log, 'utf8')),
    };
  }

  /** Removes the folder. */
  close(): void {
    rmSync(this.#root, { recursive: true, force: true });
  }

  async #play(module: ModuleUnderTest, args: object, check: boolean | undefined): Promise<PlaybookEvent[]> {
    const events: PlaybookEvent[] = [];
    const inherited = Object.entries(process.env).filter(([name]) => !/^(ANSIBLE|TSIBLE)_/.test(name));
    const own = { ANSIBLE_CONFIG: join(this.#root, 'ansible.cfg'), HOME: this.folder, PATH: `${this.#root}/bin:${process.env['PATH']}` };
    const facts = Object.entries(this.#script.facts ?? {}).map(([name, value]): [string, unknown] => [`ansible_${name}`, value]);
    const gather = facts.length > 0 ? [{ set_fact: { ...Object.fromEntries(facts), cacheable: true } }] : [];
    const play = { hosts: 'all', connection: 'local', gather_facts: false, tasks: [...gather, { [actionOf(module)]: args }] };
    const options = await engineOptions({
      cwd: this.folder,
      env: { ...Object.fromEntries(inherited), ...own },
      settings: { DEFAULT_MODULE_PATH: module instanceof URL ? [dirname(fileURLToPath(module))] : [] },
      inventory: 'localhost,',
      extraVars: this.#script.variables,
      plugins: typeof module === 'string' || module instanceof URL ? [] : [module],
      onEvent: (event) => void events.push(event),
    });
    await runPlaybooks({ ...options, playbooks: [{ file: '<test>', plays: fromPlain([play]) }], check, diff: true });
    return events;
  }
}

export async function withTestHost<T>(script: HostScript, use: (host: TestHost) => Promise<T>): Promise<T> {
  const host = new TestHost(script);
  try {
    return await use(host);
  } finally {
    host.close();
  }
}

/** Runs a module once, on a host that is removed afterwards. */
export function runModule(module: ModuleUnderTest, args: ModuleArguments = {}, options: HostScript & RunFlags = {}): Promise<ModuleRun> {
  return withTestHost(options, (host) => host.run(module, args, options));
}
