import { checkDefinition } from './check-definition.ts';
import type { Arguments, Constraints, Documented, Options } from './options.ts';

export interface GroupData {
  readonly hosts?: readonly string[];
  readonly children?: readonly string[];
  readonly vars?: object;
}

/** What an inventory plugin found. Its strings are text, never templates. */
export interface InventoryData {
  /** Each host's variables, by its name. A host that a group names need not be here. */
  readonly hosts?: Readonly<Record<string, object>>;
  readonly groups?: Readonly<Record<string, GroupData>>;
}

export interface InventoryContext<Args> {
  /** The other keys of the YAML file that says `plugin: NAME`. */
  readonly args: Args;
  /** That file's absolute path. */
  readonly file: string;
  readonly warn: (message: string) => void;
}

export interface InventoryDefinition<O extends Options, Required extends keyof O & string>
  extends Documented, Constraints<NoInfer<keyof O & string>> {
  readonly options?: O;
  readonly required?: readonly Required[];
  load(context: InventoryContext<Arguments<O, Required>>): InventoryData | Promise<InventoryData>;
}

export interface InventoryPlugin extends Omit<InventoryDefinition<Options, string>, 'load'> {
  readonly kind: 'inventory';
  load(context: InventoryContext<never>): InventoryData | Promise<InventoryData>;
}

export function defineInventory<const O extends Options = Record<never, never>, const Required extends keyof O & string = never>(
  definition: InventoryDefinition<O, Required>,
): InventoryPlugin {
  checkDefinition(definition, 'load');
  return { kind: 'inventory', ...definition } as InventoryPlugin;
}
