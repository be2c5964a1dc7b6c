import { dirname, resolve } from 'node:path';
import { type Config, loadConfig } from '../config/config.ts';
import { InventoryVariables } from '../inventory/host-variables.ts';
import { Inventory } from '../inventory/inventory.ts';
import { type InventorySource, reloadInventory } from '../inventory/load-inventory.ts';
import { Loader } from '../loader/loader.ts';
import type { Inherited, Playbook } from '../playbook/model.ts';
import { type PlaybookSource, readPlaybook } from '../playbook/read-playbook.ts';
import type { Reader } from '../playbook/reading.ts';
import type { TagSelection } from '../playbook/select.ts';
import { launcherPython } from '../plugins/python/ansible-core.ts';
import { Registry } from '../plugins/registry.ts';
import type { Dialect, Scope } from '../template/contracts.ts';
import { Templar, TemplateEnvironment } from '../template/templar.ts';
import { type Dict, dict } from '../values/value.ts';
import { readExtraVars } from '../variables/extra-vars.ts';
import { openFactCache } from '../variables/fact-cache.ts';
import { PlayVariables } from '../variables/play-variables.ts';
import { VariableScope } from '../variables/scope.ts';
import { Variables } from '../variables/variables.ts';
import { Vault } from '../vault/vault.ts';
import { Controller } from './controller.ts';
import { Reporter } from './reporter.ts';
import type { RunOptions } from './run-options.ts';
import { SHORTEST_VAULT_SECRET } from './secrets.ts';

/** The settings, files, plugins, inventory and variables that a run or a listing works from. */
export class Project {
  readonly options: RunOptions;
  readonly config: Config;
  readonly reporter: Reporter;
  readonly loader: Loader;
  readonly registry: Registry;
  readonly templates: TemplateEnvironment;
  readonly inventory: Inventory;
  readonly reader: Reader;
  /** The folder that stands for the playbook's where there is no playbook file. */
  readonly directory: string;
  readonly tags: TagSelection;
  readonly verbosity: number;
  readonly diffMode: boolean;
  readonly #extraVars: readonly Dict[];
  #inventoryVariables: InventoryVariables | undefined;
  #variables: Variables | undefined;

  constructor(options: RunOptions) {
    const config = options.config ?? loadConfig();
    const reporter = new Reporter(options.onEvent);
    this.options = options;
    this.config = config;
    this.reporter = reporter;
    this.verbosity = options.verbosity ?? config.get('DEFAULT_VERBOSITY');
    this.diffMode = options.diff ?? config.get('DIFF_ALWAYS');
    this.directory = resolve(config.cwd, options.playbookDirectory ?? config.get('PLAYBOOK_DIR') ?? '.');
    const only = options.tags ?? config.get('TAGS_RUN');
    this.tags = { only: only.length > 0 ? only : ['all'], skip: options.skipTags ?? config.get('TAGS_SKIP') };
    this.loader = new Loader({
      vault: new Vault([...(options.vaultSecrets ?? [])], { matchId: config.get('DEFAULT_VAULT_ID_MATCH') }),
      warn: reporter.warn,
      onSecret: (text) => (text.length >= SHORTEST_VAULT_SECRET ? reporter.secrets.add(text) : undefined),
      duplicateKeys: config.get('DUPLICATE_YAML_DICT_KEY'),
    });
    const { plugins, vaultSecrets } = options;
    const { warn, message } = reporter;
    this.registry = new Registry({ config, plugins, vaultSecrets, verbosity: this.verbosity, warn, message });
    this.templates = new TemplateEnvironment({ dialect: config.get('DIALECT') as Dialect, plugins: this.registry });
    this.inventory = new Inventory(config, reporter.warn);
    this.#extraVars = readExtraVars(options.extraVars ?? [], this.loader, config.cwd);
    this.reader = this.#makeReader();
  }

  /** All of `-e` in one dict. */
  get extraVars(): Dict {
    return new Map(this.#extraVars.flatMap((vars) => [...vars]));
  }

  get inventoryVariables(): InventoryVariables {
    const { inventory, loader, config, registry } = this;
    return (this.#inventoryVariables ??= new InventoryVariables(inventory, loader, config, () => registry.varsPlugins()));
  }

  get variables(): Variables {
    const { config, loader, inventory, options } = this;
    return (this.#variables ??= new Variables({
      config,
      loader,
      inventory,
      inventoryVariables: this.inventoryVariables,
      extraVars: this.#extraVars,
      runVariables: dict({
        ansible_check_mode: Boolean(options.check),
        ansible_diff_mode: this.diffMode,
        ansible_forks: config.value('DEFAULT_FORKS'),
        ansible_inventory_sources: [...inventory.sources],
        ansible_limit: options.limit,
        ansible_run_tags: [...this.tags.only],
        ansible_skip_tags: [...this.tags.skip],
        ansible_verbosity: BigInt(this.verbosity),
      }),
      ansiblePython: () => launcherPython(config),
      templar: this.templar,
      warn: this.reporter.warn,
    }));
  }

  readonly templar = (scope: Scope): Templar =>
    new Templar(this.templates, scope, new Controller(this, scope instanceof VariableScope ? scope : { directory: this.directory }));

  async readInventory(): Promise<void> {
    const {
      config,
      loader,
      templar,
      reporter: { warn, message },
    } = this;
    const sources = this.options.inventory?.length ? this.options.inventory : config.get('DEFAULT_HOST_LIST');
    const cachedFacts = (host: string): Dict | undefined =>
      this.#variables ? this.#variables.stateOf(host).facts : openFactCache(config)?.read(host);
    const plugin = (name: string): InventorySource | undefined => this.registry.inventorySource(name);
    const { inventory, extraVars } = this;
    await reloadInventory(inventory, { sources, config, loader, templar, warn, message, extraVars, cachedFacts, plugin });
  }

  readPlaybook(source: PlaybookSource, reader = this.reader): Playbook {
    return readPlaybook(reader, source, this.directory);
  }

  /** Ends whatever the plugins have started. */
  close(): Promise<void> {
    return this.registry.close();
  }

  #makeReader(): Reader {
    let lastId = 0;
    return {
      config: this.config,
      loader: this.loader,
      catalog: this.registry,
      nextId: () => ++lastId,
      warn: this.reporter.warn,
      resolve: (value, { directory, play, roster }, inherited: Inherited) => {
        if (typeof value === 'string') return value;
        const task = { ...inherited, origin: undefined };
        const standpoint = { directory, play: play && roster && new PlayVariables(play, roster), task };
        return this.templar(this.variables.scope(standpoint)).resolve(value);
      },
    };
  }
}

export function playbookDirectories(options: RunOptions, config: Config): string[] {
  const given = options.playbookDirectory ?? config.get('PLAYBOOK_DIR');
  const directories = options.playbooks.map((source) => (typeof source === 'string' ? dirname(source) : (given ?? '.')));
  return (directories.length === 0 && given !== undefined ? [given] : directories).map((directory) => resolve(config.cwd, directory));
}

export async function openProject(options: RunOptions): Promise<Project> {
  const project = new Project(options);
  // Inventory plugins may lie beside a playbook.
  for (const directory of playbookDirectories(options, project.config)) project.registry.addDirectory(directory, 'playbook');
  try {
    await project.readInventory();
    project.inventory.limit(options.limit);
  } catch (error) {
    await project.close();
    throw project.reporter.secrets.maskError(error);
  }
  return project;
}
