import type { ErrorObject, Options as AjvOptions, SchemaObject } from 'ajv';
import type { Option, Options } from '../sdk/options.ts';

export interface Validator {
  (data: unknown): boolean;
  errors?: ErrorObject[] | null;
}

export const AJV_OPTIONS: AjvOptions = { allErrors: true, messages: false, strictTypes: false, ownProperties: true };

function schemaOf(option: Option): SchemaObject {
  if (option.exact || option.expression) return {};
  if (option.properties) return objectSchema(option.properties, option.required);
  const { type, enum: choices, minimum, maximum, pattern, items } = option;
  const schema = { type, enum: choices, minimum, maximum, pattern, items: items && schemaOf(items) };
  return Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined));
}

/** The plain JSON Schema for a set of options, without tsible's own keywords. */
export function objectSchema(options: Options, required: readonly string[] = [], openEnded = false): SchemaObject {
  const properties = Object.fromEntries(Object.entries(options).map(([name, option]) => [name, schemaOf(option)]));
  return { type: 'object', properties, required, additionalProperties: openEnded };
}

export async function compileValidator(schema: SchemaObject): Promise<Validator> {
  const { Ajv } = await import('ajv');
  return new Ajv({ ...AJV_OPTIONS, validateSchema: false, meta: false }).compile(schema);
}
