import { defineModule, type Dict, exact, fail, isDict, str, typeName, unchanged, type Value } from 'tsible/sdk';
import { argumentFaults } from './argument-spec.ts';

function expectDict(value: Value, name: string): Dict {
  return isDict(value) ? value : fail(`Incorrect type for ${name}, expected dict and got ${typeName(value)}`);
}

export default defineModule({
  name: 'validate_argument_spec',
  summary: 'Check variables against an argument specification.',
  onController: true,
  options: {
    argument_spec: { exact: true, description: 'The options, as in `meta/argument_specs.yml`.' },
    provided_arguments: { exact: true, default: {}, description: 'Values to check, on top of the variables of the same names.' },
    validate_args_context: { exact: true, default: {}, description: 'Returned as it is, to say what was being checked.' },
  },
  required: ['argument_spec'],
  plan({ args, task }) {
    const spec = expectDict(args.argument_spec, 'argument_spec');
    const variables = [...spec.keys()].flatMap((name): [Value, Value][] => {
      const value = task.exactVariable(str(name));
      return value === undefined ? [] : [[name, value]];
    });
    const faults = argumentFaults(spec, new Map([...variables, ...expectDict(args.provided_arguments, 'provided_arguments')]));
    const context = { validate_args_context: exact(args.validate_args_context) };
    if (faults.length === 0) return unchanged({ ...context, msg: 'The arg spec validation passed' });
    return unchanged({
      ...context,
      failed: true,
      msg: `Validation of arguments failed:\n${faults.join('\n')}`,
      argument_spec_data: spec,
      argument_errors: faults,
    });
  },
});
