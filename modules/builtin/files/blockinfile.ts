import { compileRegex, defineModule, editingOptions, fail, openTextFile, planTextEdit, splitLines, unchanged } from 'tsible/sdk';

const MARK = compileRegex('\\{mark\\}');

interface Placement {
  readonly insertafter?: string;
  readonly insertbefore?: string;
}

/** The index at which a new block goes. */
function placeFor(lines: readonly string[], { insertafter, insertbefore }: Placement): number {
  if (insertbefore === 'BOF') return 0;
  const source = insertafter ?? insertbefore;
  if (source === undefined || insertafter === 'EOF') return lines.length;
  const pattern = compileRegex(source);
  const after = insertafter === undefined ? 0 : 1;
  // A pattern with the multiline flag is matched against the whole text, so that it can span lines.
  if (/^\(\?[a-z]*m[a-z]*\)/.test(source)) {
    const text = lines.join('');
    const match = pattern.search(text);
    return match ? Math.min(lines.length, text.slice(0, after ? match.end : match.start).split('\n').length - 1 + after) : lines.length;
  }
  const anchor = lines.findLastIndex((line) => pattern.search(line));
  return anchor < 0 ? lines.length : anchor + after;
}

export default defineModule({
  name: 'blockinfile',
  summary: 'Keep a block of lines, between two marker lines, in a text file.',
  options: {
    ...editingOptions,
    state: { type: 'string', enum: ['absent', 'present'], default: 'present', description: 'Whether the block should be there.' },
    block: { type: 'string', default: '', aliases: ['content'], description: 'The text between the markers. None removes the block.' },
    marker: { type: 'string', default: '# {mark} ANSIBLE MANAGED BLOCK', description: 'The marker line, in which `{mark}` is filled in.' },
    marker_begin: { type: 'string', default: 'BEGIN', description: '`{mark}` in the first marker.' },
    marker_end: { type: 'string', default: 'END', description: '`{mark}` in the last marker.' },
    insertafter: { type: 'string', description: 'A pattern for the line that a new block follows, or `EOF`.' },
    insertbefore: { type: 'string', description: 'A pattern for the line that a new block precedes, or `BOF`.' },
    prepend_newline: { type: 'boolean', default: false, description: 'Keep a blank line above the block.' },
    append_newline: { type: 'boolean', default: false, description: 'Keep a blank line below the block.' },
    create: { type: 'boolean', default: false, description: 'Make the file if it is missing.' },
  },
  required: ['path'],
  mutuallyExclusive: [['insertbefore', 'insertafter']],
  returns: { backup_file: 'The name of the backup.' },
  examples: '- blockinfile:\n    path: /etc/hosts\n    block: |\n      10.0.0.1 db\n      10.0.0.2 cache',

  async plan(context) {
    const { args, host } = context;
    const present = args.state === 'present';
    const file = await openTextFile(host, args.path, args.encoding);
    if (!file.stat && !args.create) fail(`Path ${args.path} does not exist !`, { rc: 257 });
    if (!file.stat && !present) return unchanged({ msg: `File ${args.path} not present` });

    const lines = splitLines(file.text ?? '', true);
    const [begin, end] = [args.marker_begin, args.marker_end].map((mark) => `${MARK.subn(mark, args.marker)[0]}\n`);
    const markers = [lines.lastIndexOf(begin!), lines.lastIndexOf(end!)];
    const found = !markers.includes(-1);
    const start = found ? Math.min(...markers) : placeFor(lines, args);
    const above = lines.slice(0, start);
    const below = lines.slice(found ? Math.max(...markers) + 1 : start);

    if (above.length && !above.at(-1)!.endsWith('\n')) above.push(`${above.pop()}\n`);
    if (present && args.prepend_newline && above.length && above.at(-1) !== '\n') above.push('\n');
    if (present && args.append_newline && below.length && below[0] !== '\n') below.unshift('\n');
    const block = present && args.block ? `${begin}${args.block.replace(/\n$/, '')}\n${end}` : '';
    const message = !file.stat ? 'File created' : block ? 'Block inserted' : 'Block removed';
    return planTextEdit(context, { file, text: above.join('') + block + below.join(''), options: args, message });
  },
});
