import { Blank, defineFilter, Failure, truthy, Undefined } from 'tsible/sdk';

export const defaultFilter = defineFilter({
  name: 'default',
  aliases: ['d'],
  summary: 'Give another value in place of an undefined one.',
  exact: true,
  acceptsUndefined: true,
  options: {
    default_value: { default: '', description: 'The value to fall back on.' },
    boolean: { type: 'boolean', default: false, description: 'Also fall back if the input is false or empty.' },
  },
  apply(input, args, { dialect }) {
    if (input instanceof Failure) return input;
    if (input instanceof Blank && !args.boolean) return dialect === 'classic' ? args.default_value : new Blank(args.default_value);
    return input instanceof Undefined || (args.boolean && !truthy(input)) ? args.default_value : input;
  },
});
