// Whatever these types import is read by a user's compiler too, so they keep clear of the engine's.
import type { Overrides } from '../config/config.ts';
import type { Filter, InventoryPlugin, Lookup, Module, PlaybookEvent, Test } from '../sdk/index.ts';

/** By the names that `tsible-config list` shows. */
export type Settings = Overrides;

/** What every function of the library takes. */
export interface ProjectOptions {
  /** Where relative paths start and ansible.cfg is looked for. By default, the working directory. */
  readonly cwd?: string;
  /** Stands for `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** These beat ansible.cfg and the environment. Paths in them must be absolute. */
  readonly settings?: Settings;
  /** Files, folders, scripts or hosts between commas, as for `-i`. */
  readonly inventory?: string | readonly string[];
  readonly limit?: string;
  /** Variables that override all others. Their strings are text, never templates. */
  readonly extraVars?: object;
  /** One password, or passwords by vault id. Those that the settings name are read as well. */
  readonly vaultPassword?: string | Readonly<Record<string, string>>;
  /** Plugins made with `tsible/sdk`, which win over all others of the same names. */
  readonly plugins?: readonly (Module | Filter | Test | Lookup | InventoryPlugin)[];
  readonly onEvent?: (event: PlaybookEvent) => void;
}
