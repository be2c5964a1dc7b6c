import {
  change,
  DateTime,
  defineModule,
  dict,
  equals,
  exact,
  fail,
  formatJson,
  parseJson,
  parseYaml,
  str,
  unchanged,
  type Value,
} from 'tsible/sdk';
import { outcome, returning } from './cluster/options.ts';
import { originals } from './originals.ts';
import { applyEdit, editOptions, typedValue, withoutMember } from './yaml-edits/edits.ts';
import { parseKey, valueAt, withoutValueAt } from './yaml-edits/key-path.ts';
import { rewriteYaml } from './yaml-edits/rewrite-yaml.ts';

function applyAll(start: Value, edits: Value[], separator: string): { document: Value; applied: Value[] } {
  let document = start;
  const applied: Value[] = [];
  for (const edit of edits) {
    const next = applyEdit(document, edit, separator);
    if (!equals(next, document)) applied.push(dict({ key: valueAt(edit, ['key']), edit: next }));
    document = next;
  }
  return { document, applied };
}

export default defineModule({
  name: 'yedit',
  summary: 'Read or change single values in a YAML or JSON file.',
  description: 'A YAML file keeps its comments and the order of its keys, and any file its owner and mode.',
  examples: `- yedit:
    src: /etc/origin/node/node-config.yaml
    key: kubeletArguments.max-pods[0]
    value: "250"
    value_type: str`,
  ports: originals.yedit,
  options: {
    ...editOptions,
    state: { type: 'string', enum: ['present', 'absent', 'list'], default: 'present', description: 'Set, remove or read the key.' },
    src: { type: 'string', description: 'The file on the host. It is made if it is missing.' },
    content: { exact: true, description: 'The document to start from, in place of what the file holds.' },
    content_type: { type: 'string', enum: ['yaml', 'json'], default: 'yaml', description: 'The format of the file.' },
    key: { type: 'string', default: '', description: 'The way to the value, such as `spec.ports[0].name`.' },
    value: { exact: true, description: 'The value. Text is read as YAML.' },
    value_type: { type: 'string', default: '', description: '`str` keeps text as text, and `bool` demands a boolean.' },
    append: { type: 'boolean', default: false, description: 'Add the value to the end of the list, on every run.' },
    update: {
      type: 'boolean',
      default: false,
      description: 'Merge the value into the map, or see that the list has it. With `absent`, remove that member alone.',
    },
    index: { type: 'integer', description: 'The element of the list to update or remove.' },
    curr_value: { type: 'string', description: 'The element of the list to update, by its present value.' },
    curr_value_format: { type: 'string', enum: ['yaml', 'json', 'str'], default: 'yaml', description: 'How `curr_value` is written.' },
    backup: { type: 'boolean', default: false, description: 'Keep a copy of the file as it was.' },
    backup_ext: { type: 'string', description: "What is added to the copy's name; a dot and the time by default." },
    debug: { type: 'boolean', default: false, description: 'Accepted for older roles. The original does nothing with it either.' },
  },
  mutuallyExclusive: [['curr_value', 'index']],
  requiredOneOf: [['content', 'src']],
  returns: {
    ...returning('With `list`, the value; after edits, `key` and `edit` (the document) for each that changed it; or else the document.'),
    result: 'The same again, as older releases named it.',
  },

  async plan({ args, host }) {
    const { state, src, key, separator, curr_value, curr_value_format, value_type } = args;
    const given = args.value ?? null;
    const value = given !== null && value_type.includes('str') ? str(given) : given;
    const index = args.index === undefined ? undefined : BigInt(args.index);
    const action = args.update ? 'update' : args.append ? 'append' : 'put';
    const edits =
      value === null ? [args.edits ?? []].flat() : [dict({ key, value, value_type, action, index, curr_value, curr_value_format })];
    if (args.update && args.append) fail('parameters are mutually exclusive: update|append');
    if (src !== undefined && key === '' && (value !== null || edits.length === 0 || edits.some((edit) => !valueAt(edit, ['key'])))) {
      if (state !== 'list' && !args.content) fail('Empty value for parameter key not allowed.');
    }

    const [text, file] = src === undefined ? [] : await Promise.all([host.readText(src), host.stat(src)]);
    const isJson = args.content_type === 'json';
    const stored = (text?.trim() ? (isJson ? parseJson(text.replace(/^\uFEFF/, '')) : parseYaml(text, { file: src })) : null) ?? dict();
    const start = args.content ? typedValue(args.content) : stored;
    const path = parseKey(key, separator);
    const report = (results: Value) => outcome(state, exact(results), 'result');
    if (state === 'list') return unchanged(report(valueAt(start, path) ?? null));

    const removal = () => {
      if (args.update || (key === '' && value !== null)) return withoutMember(start, path, value);
      return withoutValueAt(start, args.index === undefined ? path : [...path, args.index]);
    };
    const { document, applied } = state === 'absent' ? { document: removal(), applied: undefined } : applyAll(start, edits, separator);
    const result = report(applied && edits.length > 0 ? applied : document);
    if (equals(document, src === undefined ? start : stored)) return unchanged(result);
    if (src === undefined) return change({ result, apply() {} });

    const after = isJson ? formatJson(document, { indent: 4, sortKeys: true }) : rewriteYaml(text ?? '', stored, document);
    return change({
      diff: { before: text ?? '', after, before_header: src, after_header: src },
      result,
      async apply() {
        const suffix = args.backup_ext ?? DateTime.now().strftime('.%Y%m%dT%H%M%S');
        if (args.backup && file) await host.run(['cp', '-p', '--', src, src + suffix]);
        await host.write(src, after);
      },
    });
  },
});
