import { TsibleError } from '../errors/errors.ts';
import { defineModule, type Module } from '../sdk/module.ts';
import type { Located } from './find/located.ts';
import { compileValidator, objectSchema, type Validator } from './option-schema.ts';

export interface FoundModule {
  readonly fullName: string;
  readonly module: Module;
  /** A promise only the first time, and only where the schema has yet to be compiled. */
  validator(): Validator | Promise<Validator>;
}

/** A module that cannot be loaded fails the tasks that come to use it, and not the run. */
function loadOrDefer({ name }: Located, load: () => Module): Module {
  try {
    return load();
  } catch (error) {
    if (!(error instanceof TsibleError)) throw error;
    return defineModule({ name, summary: error.message, options: {}, openEnded: true, acts: true, plan: () => Promise.reject(error) });
  }
}

export function foundModule(located: Located, load: () => Module): FoundModule {
  const module = loadOrDefer(located, load);
  const { options, required, openEnded } = module;
  const takesAnything = openEnded && Object.keys(options).length === 0;
  let validator: Validator | Promise<Validator> | undefined;
  const compile = async (): Promise<Validator> => (validator = await compileValidator(objectSchema(options, required, openEnded)));
  return {
    fullName: located.fullName,
    module,
    validator: () => (validator ??= located.validator?.() ?? (takesAnything ? () => true : compile())),
  };
}
