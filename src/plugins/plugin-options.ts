import { defineModule } from '../sdk/module.ts';
import type { Constraints, Documented, Options } from '../sdk/options.ts';
import { unchanged } from '../sdk/plan.ts';
import type { Dict } from '../values/value.ts';
import { checkArguments } from './module-args.ts';
import { compileValidator, objectSchema } from './option-schema.ts';

export interface Configurable extends Documented, Constraints {
  readonly options?: Options;
  readonly required?: readonly string[];
}

/** The options of an inventory or output plugin, converted and checked as a module's are. */
export async function checkOptions(plugin: Configurable, given: Dict): Promise<Record<string, unknown>> {
  const module = defineModule({ ...plugin, plan: () => unchanged() });
  return checkArguments(module, await compileValidator(objectSchema(module.options, module.required)), given, plugin.name);
}
