// Plugins load with no type check, and a keyword that went unheeded, such as `no_log`, would be a leak.
import { TsibleError } from '../errors/errors.ts';
import { didYouMean } from '../errors/nearest.ts';
import type { Option, Options } from './options.ts';

const KEYWORDS: Record<keyof Option, true> = {
  type: true,
  description: true,
  default: true,
  enum: true,
  minimum: true,
  maximum: true,
  pattern: true,
  items: true,
  properties: true,
  required: true,
  aliases: true,
  format: true,
  secret: true,
  unlogged: true,
  exact: true,
  nullable: true,
  expression: true,
};
const TYPES = ['string', 'integer', 'number', 'boolean', 'array', 'object'];

/** What those who know Ansible's `argument_spec` write, and what it is here. */
const FROM_ANSIBLE = new Map(
  Object.entries({
    choices: 'enum',
    no_log: 'secret',
    elements: 'items',
    options: 'properties',
    suboptions: 'properties',
    str: 'string',
    int: 'integer',
    float: 'number',
    bool: 'boolean',
    list: 'array',
    dict: 'object',
    path: "string', with format 'path",
  }),
);

const hint = (word: string, known: string[]): string =>
  FROM_ANSIBLE.has(word) ? ` Write '${FROM_ANSIBLE.get(word)}'.` : didYouMean(word, known);

function checkOption(option: Option, label: string): void {
  if (typeof option !== 'object' || option === null) throw new TsibleError(`${label} must be an object, such as { type: 'string' }.`);
  for (const key in option) {
    if (!Object.hasOwn(KEYWORDS, key))
      throw new TsibleError(`${label} has the unknown keyword '${key}'.${hint(key, Object.keys(KEYWORDS))}`);
  }
  const { type, required, items, properties = {} } = option;
  if (type !== undefined && !TYPES.includes(type)) throw new TsibleError(`${label} has the unknown type '${type}'.${hint(type, TYPES)}`);
  if (required !== undefined && !Array.isArray(required)) {
    throw new TsibleError(`${label} cannot say that it is required. List its name under 'required', beside 'options'.`);
  }
  if (items) checkOption(items, label);
  for (const name in properties) checkOption(properties[name]!, `${label}, under '${name}',`);
}

/** Refuses a definition that has mistakes in its schema, or lacks the function named `body`. */
export function checkDefinition(definition: { readonly name: string; readonly options?: Options }, body: string): void {
  const { name, options = {} } = definition;
  if (typeof name !== 'string' || name === '') throw new TsibleError("A plugin needs a 'name'.");
  if (typeof Reflect.get(definition, body) !== 'function') throw new TsibleError(`The plugin '${name}' needs a function named '${body}'.`);
  const snake = Object.keys(definition).find((key) => key.includes('_'));
  if (snake) {
    const meant = snake.replace(/^supports_/, '').replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
    throw new TsibleError(`The plugin '${name}' has the unknown key '${snake}'. Keys are written like '${meant}'.`);
  }
  for (const key in options) checkOption(options[key]!, `The option '${key}' of '${name}'`);
}
