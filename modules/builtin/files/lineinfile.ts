import { compileRegex, defineModule, editingOptions, fail, lineEndingOf, linesOf, openTextFile, planTextEdit, unchanged } from 'tsible/sdk';

interface LineRequest {
  readonly line?: string;
  readonly regexp?: string;
  readonly search_string?: string;
  readonly insertafter?: string;
  readonly insertbefore?: string;
  readonly backrefs: boolean;
  readonly firstmatch: boolean;
}

const ENDING = /\r\n?$|\n$/;

/** A line as patterns see it, whatever its ending. */
function visible(line: string): string {
  return line.replace(ENDING, '\n');
}

function bare(line: string): string {
  return line.replace(ENDING, '');
}

/** The test that `regexp` or `search_string` stands for. */
function selector({ regexp, search_string: wanted }: LineRequest): ((line: string) => boolean) | undefined {
  if (regexp === undefined) return wanted === undefined ? undefined : (line) => visible(line).includes(wanted);
  const pattern = compileRegex(regexp);
  return (line) => pattern.search(visible(line)) !== undefined;
}

/** The line that `insertafter` or `insertbefore` picks, or -1. */
function findAnchor(lines: readonly string[], { insertafter, insertbefore, firstmatch }: LineRequest): number {
  const source = insertafter === 'EOF' ? undefined : (insertafter ?? insertbefore);
  if (!source || source === 'BOF') return -1;
  const pattern = compileRegex(source);
  return lines[firstmatch ? 'findIndex' : 'findLastIndex']((line) => pattern.search(visible(line)));
}

/** Edits the lines in place, and says what it did. */
function putLine(lines: string[], request: LineRequest, line: string, ending: string): string {
  const { insertafter, insertbefore, backrefs, firstmatch } = request;
  const selects = selector(request);
  const matched = selects ? lines[firstmatch ? 'findIndex' : 'findLastIndex'](selects) : -1;
  const anchor = matched < 0 ? findAnchor(lines, request) : -1;
  // With `firstmatch`, Ansible stops looking for the line itself at the anchor.
  const searched = firstmatch && anchor >= 0 ? lines.slice(0, anchor + 1) : lines;
  const at = matched < 0 ? searched.findLastIndex((other) => bare(other) === line) : matched;

  if (at >= 0) {
    const old = lines[at]!;
    const text = backrefs && matched >= 0 ? compileRegex(request.regexp!).search(visible(old))!.expand(line) : line;
    const whole = text.endsWith('\n') ? text : `${text}\n`;
    if (visible(whole) === visible(old)) return '';
    lines[at] = whole.replace(/\r?\n/g, (end) => (end === '\n' ? (ENDING.exec(old)?.[0] ?? ending) : end));
    return 'line replaced';
  }
  if (backrefs) return '';

  let position = anchor < 0 ? lines.length : anchor + (insertafter ? 1 : 0);
  if (insertafter === 'BOF' || insertbefore === 'BOF') position = 0;
  else if (anchor >= 0 && insertafter && position < lines.length && bare(lines[position]!) === line) return '';
  if (position > 0 && !ENDING.test(lines[position - 1]!)) lines[position - 1] += ending;
  lines.splice(position, 0, `${line}\n`.replace(/(?<!\r)\n/g, ending));
  return 'line added';
}

export default defineModule({
  name: 'lineinfile',
  summary: 'Keep one line in a text file, or keep lines out of it.',
  options: {
    ...editingOptions,
    state: { type: 'string', enum: ['absent', 'present'], default: 'present', description: 'Whether the line should be there.' },
    line: { type: 'string', aliases: ['value'], description: 'The line.' },
    regexp: { type: 'string', aliases: ['regex'], description: 'Picks the line to replace, or the lines to remove.' },
    search_string: { type: 'string', description: 'Like `regexp`, but plain text to look for within a line.' },
    backrefs: { type: 'boolean', default: false, description: 'Fill in groups of `regexp` in `line`, and add nothing without a match.' },
    insertafter: { type: 'string', description: 'A pattern for the line that a new one follows, or `EOF`.' },
    insertbefore: { type: 'string', description: 'A pattern for the line that a new one precedes, or `BOF`.' },
    firstmatch: { type: 'boolean', default: false, description: 'Use the first line that matches, not the last.' },
    create: { type: 'boolean', default: false, description: 'Make the file if it is missing.' },
  },
  required: ['path'],
  mutuallyExclusive: [
    ['insertbefore', 'insertafter'],
    ['regexp', 'search_string'],
    ['backrefs', 'search_string'],
  ],
  returns: { backup: 'The name of the backup, or nothing.', found: 'How many lines `state: absent` matched.' },
  examples: '- lineinfile:\n    path: /etc/ssh/sshd_config\n    regexp: ^#?PermitRootLogin\n    line: PermitRootLogin no',

  async plan(context) {
    const { args, host, task } = context;
    if (args.regexp === '' || args.search_string === '') {
      const name = args.regexp === '' ? 'regular expression' : 'search string';
      task.warn(`The ${name} is an empty string, which will match every line in the file. Use the regexp '^' if that is what you want.`);
    }
    const file = await openTextFile(host, args.path, args.encoding);
    const mark = file.text?.startsWith('\ufeff') ? '\ufeff' : '';
    const lines = linesOf(file.text?.slice(mark.length) ?? '');
    const edit = { file, options: args, backupKey: 'backup' };

    if (args.state === 'absent') {
      const selects = selector(args) ?? (args.line === undefined ? undefined : (other: string) => bare(other) === args.line);
      if (!selects) fail('one of line, search_string, or regexp is required with state=absent');
      if (!file.stat) return unchanged({ msg: 'file not present' });
      const kept = lines.filter((line) => !selects(line));
      const found = lines.length - kept.length;
      const message = `${found} line(s) removed`;
      return planTextEdit(context, { ...edit, text: mark + kept.join(''), message, result: { found, backup: '' } });
    }

    if (args.backrefs && args.regexp === undefined) fail('regexp is required with backrefs=true');
    if (args.line === undefined) fail('line is required with state=present');
    if (!file.stat && !args.create) fail(`Destination ${args.path} does not exist !`, { rc: 257 });
    const message = putLine(lines, args, args.line, lineEndingOf(file.text ?? ''));
    return planTextEdit(context, { ...edit, text: message ? mark + lines.join('') : undefined, message, result: { backup: '' } });
  },
});
