import { defineFilter, expectList, expectText, type Filter, formatJson, parseJson, str, toIndex, truthy, type Value } from 'tsible/sdk';

const OPTIONS = {
  indent: { description: 'Spaces, or text, for each level.' },
  sort_keys: { description: 'Write keys in order.' },
  ensure_ascii: { type: 'boolean', default: true, description: 'Escape every character outside ASCII.' },
  separators: { description: 'What goes between items, and what follows a key.' },
  profile: { type: 'string', enum: ['tagless'], description: 'The only profile is the default one.' },
  vault_to_text: { type: 'boolean', description: 'Has no effect: vaulted values are written as text.' },
  preprocess_unsafe: { type: 'boolean', description: 'Has no effect.' },
  allow_nan: { type: 'boolean', enum: [true], description: 'Write NaN and Infinity.' },
  check_circular: { type: 'boolean', description: 'Has no effect.' },
  skipkeys: { type: 'boolean', enum: [false], description: 'A key that JSON cannot hold is an error.' },
} as const;

function writer(name: string, summary: string, nice: boolean): Filter {
  return defineFilter({
    name,
    summary,
    exact: true,
    options: OPTIONS,
    apply(input, { indent = nice ? 4n : null, sort_keys = nice, ensure_ascii, separators }, { dialect }) {
      const [comma, colon] = nice ? [',', ': '] : expectList(separators ?? [], name).map(str);
      return formatJson(input, {
        indent: indent === null ? undefined : typeof indent === 'string' ? indent : toIndex(indent),
        sortKeys: truthy(sort_keys) && (dialect === 'classic' ? 'by-value' : true),
        ensureAscii: ensure_ascii,
        separators: comma === undefined || colon === undefined ? undefined : [comma, colon],
      });
    },
  });
}

export const toJson = writer('to_json', 'The input as JSON.', false);
export const toNiceJson = writer('to_nice_json', 'The input as indented JSON with sorted keys.', true);

export const fromJson = defineFilter({
  name: 'from_json',
  summary: 'The data that JSON text spells.',
  exact: true,
  options: { profile: OPTIONS.profile },
  apply: (input): Value => parseJson(input instanceof Uint8Array ? Buffer.from(input).toString() : expectText(input, 'from_json')),
});
