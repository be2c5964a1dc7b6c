import { defineFilter, type Filter, formatYaml, numeric, parseYaml, parseYamlDocuments, truthy, typeName, wrongType } from 'tsible/sdk';
import { stillEncrypted } from './vault.ts';

const OPTIONS = {
  indent: { description: 'Spaces for each level.' },
  width: { type: 'number', description: 'The column past which text is folded.' },
  default_flow_style: { description: 'True for brackets everywhere, false for none, None for the innermost collections.' },
  default_style: { type: 'string', enum: ['', "'", '"', '|', '>'], description: 'How to quote scalars.' },
  sort_keys: { type: 'boolean', default: true, description: 'Write keys in order.' },
  explicit_start: { type: 'boolean', description: 'Begin with ---.' },
  explicit_end: { type: 'boolean', description: 'End with three dots.' },
  canonical: { type: 'boolean', enum: [false], description: 'The canonical form is not supported.' },
  line_break: { type: 'string', enum: ['\n', '\r\n', '\r'], description: 'What ends a line.' },
  encoding: { type: 'string', enum: ['utf-8'], description: 'Has no effect.' },
} as const;

function writer(name: string, summary: string, nice: boolean): Filter {
  const filter = defineFilter({
    name,
    summary,
    exact: true,
    strict: true,
    acceptsUndefined: true,
    options: OPTIONS,
    apply(input, { default_flow_style: flow = nice ? false : null, indent = nice ? 4n : null, ...args }) {
      return formatYaml(stillEncrypted(input), {
        indent:
          indent === null
            ? 2
            : Math.trunc(Number(numeric(indent) ?? wrongType(`indent must be a number, not '${typeName(indent)}'`, indent))),
        width: args.width,
        defaultFlowStyle: flow === null ? null : truthy(flow),
        defaultStyle: args.default_style,
        sortKeys: args.sort_keys,
        explicitStart: args.explicit_start,
        explicitEnd: args.explicit_end,
        anchors: true,
      }).replaceAll('\n', args.line_break ?? '\n');
    },
  });
  // Ansible ignores positional arguments, but for the indent of `to_nice_yaml`.
  return {
    ...filter,
    seesVaults: true,
    call: (input, positional, ...rest) => filter.call(input, positional.slice(0, Number(nice)), ...rest),
  };
}

export const toYaml = writer('to_yaml', 'The input as YAML.', false);
export const toNiceYaml = writer('to_nice_yaml', 'The input as YAML in block style.', true);

export const fromYaml = defineFilter({
  name: 'from_yaml',
  summary: 'The data that YAML text spells. Anything but text is left as it is.',
  exact: true,
  apply: (input) => (typeof input === 'string' ? parseYaml(input) : input),
});

export const fromYamlAll = defineFilter({
  name: 'from_yaml_all',
  summary: 'A list of the documents in YAML text.',
  exact: true,
  apply(input, _args, { dialect }) {
    if (input === null && dialect === 'current') return [];
    return typeof input === 'string' ? parseYamlDocuments(input) : input;
  },
});
