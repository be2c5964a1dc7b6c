import type { Config } from '../../config/config.ts';
import { diagnose, type Diagnostic, TsibleError } from '../../errors/errors.ts';
import type { VarsPlugin } from '../../inventory/host-variables.ts';
import { Group } from '../../inventory/members.ts';
import type { InventorySource } from '../../inventory/source.ts';
import { setVariables } from '../../inventory/sources/entries.ts';
import { defineModule, type Module } from '../../sdk/module.ts';
import { change, unchanged } from '../../sdk/plan.ts';
import type { LookupFunction, TemplateFunction } from '../../template/contracts.ts';
import { typeName } from '../../values/text.ts';
import { type Dict, dict, isDict, type Value } from '../../values/value.ts';
import type { VaultSecret } from '../../vault/vault.ts';
import type { Kind, Located } from '../find/located.ts';
import type { Locator } from '../find/locator.ts';
import { type AnsibleCore, missingCoreHelp } from './ansible-core.ts';
import type * as Side from './side-process.ts';
import { functionAnswers, variablesOf } from './template-context.ts';
import type { Answers } from './wire.ts';

export interface PythonServices {
  readonly config: Config;
  readonly locator: Locator;
  readonly vaultSecrets?: readonly VaultSecret[];
  readonly verbosity?: number;
  core(): AnsibleCore | undefined;
  warn(diagnostic: Diagnostic): void;
  readonly message: (text: string, verbosity: number, host?: string) => void;
}

type InventoryReply = [hosts: [string, Dict][], groups: [name: string, vars: Dict, hosts: string[], children: string[]][]];

const titleOf = ({ kind, fullName }: Located): string => `${kind === 'module' ? kind : `${kind} plugin`} '${fullName}'`;

export function missingCore(plugin: Located): TsibleError {
  const message = `The ${titleOf(plugin)} (${plugin.file}) is written in Python and needs ansible-core, which was not found.`;
  return new TsibleError(message, { help: missingCoreHelp });
}

/** Python's controller plugins in the shape of tsible's own. Python starts when the first of them is called. */
export class PythonPlugins {
  readonly #services: PythonServices;
  readonly #names = new Map<string, string[]>();
  readonly #announced = new Set<string>();
  #side: Side.SideProcess | undefined;
  #knowsPaths = false;

  constructor(services: PythonServices) {
    this.#services = services;
  }

  pathsChanged(): void {
    this.#knowsPaths = false;
  }

  /** The filters or tests that a file defines; nothing without ansible-core. */
  namesIn(kind: Kind, file: string): string[] | undefined {
    const core = this.#services.core();
    if (!core || this.#names.has(file)) return this.#names.get(file);
    try {
      this.#names.set(file, this.#started(core).call({ operation: 'names', args: [kind, file], file }) as string[]);
    } catch (error) {
      this.#services.warn({ message: `Skipping the ${kind} plugins in ${file}.`, cause: diagnose(error) });
      this.#names.set(file, []);
    }
    return this.#names.get(file);
  }

  function(found: Located): TemplateFunction {
    const { kind, file = '', name } = found;
    return {
      call: (input, positional, keywords = dict(), context) => {
        // Like a lookup, it may have effects, and so must run once and in its turn.
        context.surroundings.beforeEffect?.();
        const args = [kind, file, name, [input, ...positional], keywords, variablesOf(context)];
        return this.#call(found, 'function', args, functionAnswers(context));
      },
    };
  }

  lookup(found: Located): LookupFunction {
    return {
      call: (terms, keywords = dict(), context) => {
        const { baseDirectory } = context.surroundings;
        const results = this.#call(found, 'lookup', [found.fullName, terms, keywords, variablesOf(context), baseDirectory]);
        if (Array.isArray(results)) return [...results];
        if (context.dialect === 'classic') return results === null ? [] : [results];
        throw new TsibleError(`It returned ${typeName(results)} instead of a list.`);
      },
    };
  }

  action(found: Located): Module {
    const { locator, message } = this.#services;
    return defineModule({
      name: found.name,
      summary: `The action plugin in ${found.file}.`,
      options: {},
      openEnded: true,
      acts: true,
      plan: async (context) => {
        const { runAction } = await import('./action.ts');
        const run = (): Promise<Dict> => runAction(side, found, context as never, (name) => locator.locate('module', name));
        const side = this.#sideFor(found);
        message(`Running the ${titleOf(found)} through Python.`, 1, context.task.inventoryHostname);
        return context.task.checkMode ? unchanged(await run()) : change({ result: { changed: false }, apply: run });
      },
    });
  }

  inventory(found: Located): InventorySource {
    return {
      accepts: (source) => this.#call(found, 'accepts', [found.fullName, source]) === true,
      load: (file, { inventory }) => {
        const [hosts, groups] = this.#call(found, 'inventory', [found.fullName, file]) as InventoryReply;
        for (const [name, vars] of hosts) setVariables(inventory, inventory.addHost(name), vars, { file });
        for (const [name, vars, members, children] of groups) {
          const group = inventory.addGroup(name);
          setVariables(inventory, group, vars, { file });
          for (const member of members) inventory.addHost(member, group);
          for (const child of children) inventory.addChild(group, inventory.addGroup(child));
        }
      },
    };
  }

  vars(found: Located): VarsPlugin {
    const known = new Map<string, Dict>();
    return (directory, members) => {
      const entities = members.map((member) => [member.name, member instanceof Group, Array.from(member.ancestors(), ({ name }) => name)]);
      const key = JSON.stringify([directory, entities]);
      const vars = known.get(key) ?? this.#call(found, 'vars', [found.fullName, directory, entities]);
      const origin = { file: found.file! };
      if (!isDict(vars)) throw new TsibleError(`The ${titleOf(found)} returned ${typeName(vars)}, not a dict.`, { origin });
      known.set(key, vars);
      return vars;
    };
  }

  close(): void {
    this.#side?.close();
    this.#side = undefined;
  }

  #call(found: Located, operation: string, args: Value[], answers?: Answers): Value {
    const side = this.#sideFor(found);
    const title = titleOf(found);
    if (!this.#announced.has(title)) this.#services.message(`Running the ${title} through Python.`, 1);
    this.#announced.add(title);
    return side.call({ operation, args, file: found.file, answers });
  }

  #sideFor(plugin: Located): Side.SideProcess {
    const core = this.#services.core();
    if (!core) throw missingCore(plugin);
    return this.#started(core);
  }

  #started(core: AnsibleCore): Side.SideProcess {
    const { config, locator, vaultSecrets = [], verbosity = 0 } = this.#services;
    if (!this.#side) {
      // A template cannot wait for `import()`, and most runs should not load this at all.
      const { SideProcess } = require('./side-process.ts') as typeof Side;
      const warn = (message: string): void => this.#services.warn({ message });
      const deprecated = (text: string): void => (config.get('DEPRECATION_WARNINGS') ? warn(text) : undefined);
      this.#side = new SideProcess(core, config, { warn, deprecated, say: (text: string) => this.#services.message(text, 0) });
      this.#side.call({ operation: 'start', args: [vaultSecrets.map(({ id, password }) => [id, password]), BigInt(verbosity)] });
    }
    if (!this.#knowsPaths) {
      this.#knowsPaths = true;
      this.#side.call({ operation: 'paths', args: [locator.searchPath.directories(), locator.collections.playbookDirectories()] });
    }
    return this.#side;
  }
}
