import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { inspectPath } from '../config/paths.ts';
import { Controller } from '../engine/controller.ts';
import type { Project } from '../engine/project.ts';
import { orElse } from '../engine/task-info.ts';
import { candidatesFor, searchPathOf } from '../playbook/find-file.ts';
import { entriesOf } from '../playbook/keywords.ts';
import { parseKeyValues } from '../playbook/key-value.ts';
import { builtinName } from '../playbook/read-action.ts';
import { fnmatch } from '../values/regex.ts';
import { str } from '../values/text.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';
import { MAGIC } from '../variables/magic.ts';
import { taskLayers } from '../variables/task-layers.ts';
import type { Findings } from './findings.ts';
import type { Outline, Placed } from './outline.ts';
import { loopVariableOf, patternOf, plainNames } from './plain-names.ts';

/** Facts, connection settings, and what the `template` module adds. */
const GIVEN = /^((ansible|getent|facter|ohai)_.*|template_(host|(full|dest)?path|uid|mtime|run_date)|inventory_(dir|file))$/;
const PLAIN_FACTS = ['module_setup', 'gather_subset', 'discovered_interpreter_python'];
const FACTS_OF: Readonly<Record<string, string>> = { service_facts: 'services', package_facts: 'packages' };
const SETTERS = new Set(['set_fact', 'add_host', 'vars']);

/** Every variable that anything in the project defines, whichever host or task it is for. */
export class Definitions {
  /** The variables of loops, which only the looping task and what it includes can see. */
  readonly loopVariables = new Set<string>();
  readonly #project: Project;
  readonly #findings: Findings;
  readonly #values = new Map<string, Set<Value>>();
  /** For `set_fact` with a template as a name. */
  readonly #patterns = new Set<string>();
  readonly #seen = new Set<Dict | string>();

  constructor(project: Project, findings: Findings) {
    this.#project = project;
    this.#findings = findings;
    this.#addAll(project.extraVars);
    for (const name of PLAIN_FACTS) this.#add(name);
  }

  has(name: string): boolean {
    return this.#values.has(name) || MAGIC.has(name) || GIVEN.test(name) || [...this.#patterns].some((pattern) => fnmatch(name, pattern));
  }

  names(): string[] {
    return [...this.#values.keys(), ...MAGIC.keys()];
  }

  /** As written, for the definitions that are evaluated only when they are read. */
  valuesOf(name: string): Iterable<Value> {
    return this.#values.get(name) ?? [];
  }

  addInventory(directory: string): void {
    const { inventory, inventoryVariables } = this.#project;
    const members = [...inventory.groups.values(), ...inventory.hosts.values(), inventory.host('localhost')!];
    for (const member of members) {
      const files = this.#findings.attempt('playbook', undefined, () =>
        inventoryVariables.files([member], [...inventoryVariables.directories, directory]),
      );
      for (const vars of [member.vars, ...(files ?? [])]) this.#addAll(vars);
    }
    // `group_by` and `add_host` may make groups that the inventory does not have.
    this.#skim(join(directory, 'group_vars'), 'variables');
  }

  addPlay({ play, tasks, unfollowed }: Outline): void {
    for (const vars of play.vars) this.#addAll(vars);
    for (const { value } of entriesOf(play.keywords.get('vars_prompt'))) if (isDict(value)) this.#add(value.get('name'));
    for (const { value, origin } of entriesOf(play.keywords.get('vars_files')).flatMap(entriesOf)) {
      if (typeof value !== 'string')
        for (const folder of [join(play.directory, 'vars'), join(play.directory, dirname(str(value)).split('{')[0]!)])
          this.#skim(folder, 'variables');
      const file = candidatesFor([play.directory], 'vars', str(value)).find((path) => inspectPath(path)?.isFile());
      if (file) this.#addAll(this.#findings.attempt('playbook', origin, () => this.#project.loader.load(file)));
    }
    for (const role of play.roster.roles.flatMap((one) => [one, ...one.dependencies])) {
      for (const vars of [...role.defaults, ...role.variables, ...role.entryVars, role.params]) this.#addAll(vars);
    }
    for (const placed of tasks) this.#addTask(placed);
    for (const { task } of unfollowed) if (task.origin) this.skimTasks(dirname(task.origin.file));
  }

  /** Takes the names from task files that cannot be read as tasks. */
  skimTasks(path: string): void {
    this.#skim(path, 'tasks');
  }

  #addTask({ task, play }: Placed): void {
    const { vars, parameters } = taskLayers(task);
    for (const layer of [...vars.layers, ...parameters.layers]) this.#addAll(layer.vars);
    this.#add(task.register);
    this.#add(task.loopControl.get('index_var')?.value);
    if (task.loop) this.loopVariables.add(loopVariableOf(task));
    const { name, args, moreArgs } = task.action;
    const action = builtinName(str(name));
    if (Object.hasOwn(FACTS_OF, action)) this.#add(FACTS_OF[action]);
    if (SETTERS.has(action)) for (const key of [...args.keys(), ...(isDict(moreArgs) ? moreArgs.keys() : [])]) this.#add(key);
    const skimVars = (): void => searchPathOf(task, play.directory).forEach((path) => this.#skim(join(path, 'vars'), 'variables'));
    // Names that come from templates are most often those of a variables file.
    if (action === 'set_fact' && [...args.keys()].some((key) => typeof key !== 'string')) skimVars();
    if (action !== 'include_vars') return;
    if (args.has('name')) return this.#add(args.get('name'));
    const controller = new Controller(this.#project, { directory: play.directory, task });
    const names = plainNames(args.get('file') ?? args.get('_raw_params'), task, play.directory);
    for (const file of names?.flatMap((one) => controller.findFile('vars', one) ?? []) ?? []) {
      this.#addAll(this.#findings.attempt('playbook', task.origin, () => this.#project.loader.load(file)));
    }
    const [folder] = plainNames(args.get('dir'), task, play.directory) ?? [];
    for (const path of folder ? controller.candidates('vars', folder) : []) this.#skim(path, 'variables');
    if (!names) skimVars();
  }

  #add(name: Value | undefined, value?: Value): void {
    if (name === undefined || name === null) return;
    const text = str(name);
    // A name that is nothing but a template would hide every misspelling.
    if (text.includes('{')) {
      if (patternOf(text) !== '*') this.#patterns.add(patternOf(text));
      return;
    }
    const values = this.#values.get(text) ?? new Set();
    this.#values.set(text, typeof value === 'object' ? values.add(value) : values);
  }

  #addAll(vars: Value | undefined): void {
    if (!isDict(vars) || this.#seen.has(vars)) return;
    this.#seen.add(vars);
    for (const [name, value] of vars) this.#add(name, value);
  }

  /** Files that a run may or may not read give their names, and no findings. */
  #skim(path: string, content: 'variables' | 'tasks'): void {
    const found = this.#seen.has(`${content} ${path}`) ? undefined : inspectPath(path);
    if (!found) return;
    this.#seen.add(`${content} ${path}`);
    for (const file of found.isFile() ? [path] : globSync('**', { cwd: path, absolute: true, deep: 2 })) {
      const data = /(\.ya?ml|\.json|_vars\/[^.]+)$/.test(file) ? orElse(() => this.#project.loader.load(file), null) : null;
      if (content === 'tasks') this.#skimTask(data);
      else if (isDict(data)) for (const name of data.keys()) this.#add(name);
    }
  }

  #skimTask(data: Value): void {
    if (Array.isArray(data)) for (const item of data) this.#skimTask(item);
    for (const [key, value] of isDict(data) ? data : []) {
      const word = builtinName(str(key));
      if (word === 'register') this.#add(value);
      else if (!SETTERS.has(word)) this.#skimTask(value);
      else
        for (const name of (isDict(value) ? value : orElse(() => parseKeyValues(str(value)), new Map<Value, Value>())).keys())
          this.#add(name);
    }
  }
}
