import { defineFilter, Failure, str, TsibleError, truthy, typeName, Undefined } from 'tsible/sdk';

export const bool = defineFilter({
  name: 'bool',
  summary: 'True for true, 1 and the words yes, on and true; false for anything else.',
  exact: true,
  apply(input, _args, { dialect }) {
    if (input === null && dialect === 'classic') return null;
    return typeof input === 'string' ? /^(?:yes|on|true|1)$/i.test(input) : input === true || input === 1n || input === 1;
  },
});

export const ternary = defineFilter({
  name: 'ternary',
  summary: 'One of two values, by the truth of the input.',
  exact: true,
  acceptsUndefined: true,
  options: {
    true_val: { description: 'The result for a true input.' },
    false_val: { description: 'The result for a false input.' },
    none_val: { description: 'The result for None, if that is a third case.' },
  },
  required: ['true_val', 'false_val'],
  apply(input, args) {
    if (input instanceof Undefined) return input;
    if (input === null) return args.none_val ?? args.false_val;
    return truthy(input) ? args.true_val : args.false_val;
  },
});

export const mandatory = defineFilter({
  name: 'mandatory',
  summary: 'Fail if the input is undefined.',
  exact: true,
  acceptsUndefined: true,
  options: { msg: { description: 'The message to fail with.' } },
  apply(input, { msg }) {
    if (!(input instanceof Undefined)) return input;
    if (input instanceof Failure) return input;
    if (msg !== undefined && msg !== null) throw new TsibleError(str(msg));
    const name = /'[^']*'(?= is undefined)|(?<=attribute )'[^']*'/.exec(input.describe())?.[0];
    throw new TsibleError(`Mandatory variable ${name ? `${name} ` : ''}not defined.`, { origin: input.origin });
  },
});

export const typeDebug = defineFilter({
  name: 'type_debug',
  summary: "The name of the input's Python type.",
  exact: true,
  acceptsUndefined: true,
  apply: (input) => (input instanceof Failure ? input : typeName(input)),
});
