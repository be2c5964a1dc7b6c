import { BLANK, defineFilter, Failure, truthy, Undefined } from 'tsible/sdk';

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
    const missing = input instanceof Undefined || (input === BLANK && dialect === 'classic');
    return missing || (args.boolean && !truthy(input)) ? args.default_value : input;
  },
});
