import type { Config } from '../config/config.ts';
import type { Diagnostic } from '../errors/errors.ts';
import type { Loader } from '../loader/loader.ts';
import type { Scope } from '../template/contracts.ts';
import type { Templar } from '../template/templar.ts';
import type { Dict, Value } from '../values/value.ts';
import type { Inventory } from './inventory.ts';

export interface InventoryOptions {
  /** As given to `-i`. */
  readonly sources: readonly string[];
  readonly config: Config;
  readonly loader: Loader;
  readonly templar: (scope: Scope) => Templar;
  readonly warn: (diagnostic: Diagnostic) => void;
  readonly message: (text: string, verbosity: number) => void;
  /** The values of `-e`, and what the fact cache holds for a host, for `constructed`. */
  readonly extraVars?: Dict;
  readonly cachedFacts?: (host: string) => Dict | undefined;
  /** Finds a format that is not bundled. */
  readonly plugin?: (name: string) => InventorySource | undefined;
}

export interface SourceContext extends InventoryOptions {
  readonly inventory: Inventory;
  /** A source's text. It is read once, however many formats try it, since a pipe cannot be read again. */
  readonly text: (source: string) => string;
  /** A source as YAML or JSON. Formats that try it one after another share one parse. */
  readonly data: (source: string) => Value;
  /** A bundled format or a plugin, by short or full name. */
  readonly format: (name: string) => Promise<InventorySource | undefined>;
}

/** One inventory format. `source` is an absolute path, or a list of hosts. */
export interface InventorySource {
  /** A quick look at the name and kind of the source. */
  accepts(source: string, context: SourceContext): boolean;
  /** Adds the source's hosts and groups to the inventory. Throws if it cannot be understood. */
  load(source: string, context: SourceContext): void | Promise<void>;
}
