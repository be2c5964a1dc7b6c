import { compare, defineTest, str, truthy, TsibleError, versionKey } from 'tsible/sdk';

/** The operators that hold when the input is older, the same and newer. */
const HOLDING = [
  ['<', 'lt', '<=', 'le', '!=', '<>', 'ne'],
  ['==', '=', 'eq', '<=', 'le', '>=', 'ge'],
  ['>', 'gt', '>=', 'ge', '!=', '<>', 'ne'],
];

export const version = defineTest({
  name: 'version',
  aliases: ['version_compare'],
  summary: 'Compare two version numbers.',
  examples: "{{ ansible_facts.distribution_version is version('12', '>=') }}",
  exact: true,
  strict: true,
  options: {
    version: { description: 'The version to compare with.' },
    operator: { type: 'string', enum: [...new Set(HOLDING.flat())], default: 'eq', description: 'The comparison.' },
    strict: { type: 'boolean', description: 'The same as the strict version_type.' },
    version_type: { type: 'string', enum: ['', 'loose', 'strict', 'semver', 'semantic', 'pep440'], description: 'The rules to read by.' },
  },
  required: ['version'],
  apply(input, args) {
    if (args.strict !== undefined && args.version_type) throw new TsibleError("Cannot specify both 'strict' and 'version_type'");
    if (!truthy(input)) throw new TsibleError('Input version value cannot be empty');
    if (!truthy(args.version)) throw new TsibleError('Version parameter to compare against cannot be empty');
    const scheme = args.strict ? 'strict' : args.version_type || undefined;
    try {
      const order = compare(versionKey(str(input), scheme), versionKey(str(args.version), scheme));
      return HOLDING[Math.sign(order) + 1]!.includes(args.operator);
    } catch (error) {
      throw new TsibleError('Version comparison failed.', { cause: error });
    }
  },
});
