import { defineFilter, expectText, type Filter, formatJson, iterate, parseJson, toIndex, truthy, type Value } from 'tsible/sdk';

const LAYOUT = { indent: { description: 'Spaces, or text, for each level.' }, sort_keys: { description: 'Write keys in order.' } } as const;

const OPTIONS = {
  profile: { type: 'string', enum: ['tagless'], description: 'The only profile is the default one.' },
  vault_to_text: { type: 'boolean', description: 'Has no effect: vaulted values are written as text.' },
  preprocess_unsafe: { type: 'boolean', description: 'Has no effect.' },
  ensure_ascii: { type: 'boolean', default: true, description: 'Escape every character outside ASCII.' },
  separators: { description: 'What goes between items, and what follows a key.' },
  allow_nan: { type: 'boolean', default: true, description: 'Write NaN and Infinity, which are otherwise errors.' },
  check_circular: { type: 'boolean', description: 'Has no effect.' },
  skipkeys: { type: 'boolean', enum: [false], description: 'A key that JSON cannot hold is an error.' },
} as const;

function writer(name: string, summary: string, nice: boolean): Filter {
  return defineFilter({
    name,
    summary,
    exact: true,
    strict: true,
    options: nice ? { ...LAYOUT, ...OPTIONS } : { ...OPTIONS, ...LAYOUT },
    apply(input, { indent = nice ? 4n : null, sort_keys = nice, ensure_ascii, separators, allow_nan }, { dialect }) {
      const [comma, colon] = nice ? [',', ': '] : iterate(separators ?? []).map((mark) => expectText(mark, name));
      return formatJson(input, {
        indent: indent === null ? undefined : typeof indent === 'string' ? indent : toIndex(indent),
        sortKeys: truthy(sort_keys) && (dialect === 'classic' ? 'by-value' : true),
        ensureAscii: ensure_ascii,
        allowNan: allow_nan,
        separators: comma === undefined || colon === undefined ? undefined : [comma, colon],
      });
    },
  });
}

export const toJson = writer('to_json', 'The input as JSON.', false);
export const toNiceJson = writer('to_nice_json', 'The input as indented JSON with sorted keys.', true);

const escapeControls = (quoted: string) => quoted.replace(/[\0-\x1f]/g, (control) => JSON.stringify(control).slice(1, -1));

export const fromJson = defineFilter({
  name: 'from_json',
  summary: 'The data that JSON text spells.',
  exact: true,
  options: {
    profile: OPTIONS.profile,
    strict: { type: 'boolean', default: true, description: 'Refuse control characters inside strings.' },
  },
  apply(input, { strict }): Value {
    const text = input instanceof Uint8Array ? Buffer.from(input).toString() : expectText(input, 'from_json');
    return parseJson(strict ? text : text.replace(/"(?:[^"\\]|\\.)*"/gs, escapeControls));
  },
});
