import {
  compileRegex,
  defineModule,
  editingOptions,
  fail,
  lineEndingOf,
  messageOf,
  openTextFile,
  planTextEdit,
  type PythonMatch,
  unchanged,
} from 'tsible/sdk';

interface Replacement {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** Makes replacements, whose positions are in the text as read with LF endings, in the text as it is saved. */
function splice(saved: string, replacements: readonly Replacement[]): string {
  const pairs = Array.from(saved.matchAll(/\r\n/g), ({ index }, earlier) => index - earlier);
  const ending = lineEndingOf(saved);
  let passed = 0;
  const locate = (position: number): number => {
    while (passed < pairs.length && pairs[passed]! < position) passed++;
    return position + passed;
  };
  let done = 0;
  let result = '';
  for (const { start, end, text } of replacements) {
    result += saved.slice(done, locate(start)) + (ending === '\n' ? text : text.replace(/(?<!\r)\n/g, ending));
    done = locate(end);
  }
  return result + saved.slice(done);
}

/** The part of the text that lies between `after` and `before`. */
function findSection(text: string, after = '', before = ''): { start: number; section: string } | undefined {
  if (!after && !before) return { start: 0, section: text };
  // Anchoring keeps the search linear where `before` is missing from the text.
  const source = `${after || '\\A'}(?P<subsection>.*${after && before ? '?' : ''})${before ? `(?=${before})` : ''}`;
  const match = compileRegex(source, { dotAll: true }).search(text);
  const section = match?.group('subsection');
  return match && typeof section === 'string' ? { start: match.end - section.length, section } : undefined;
}

export default defineModule({
  name: 'replace',
  summary: 'Replace every match of a regular expression in a text file.',
  options: {
    ...editingOptions,
    regexp: { type: 'string', description: 'What to look for. `^` and `$` match at every line.' },
    replace: { type: 'string', default: '', description: 'What to put there. It may refer to groups, as `\\1` or `\\g<name>`.' },
    after: { type: 'string', description: 'Only edit what follows this pattern.' },
    before: { type: 'string', description: 'Only edit what precedes this pattern.' },
  },
  required: ['path', 'regexp'],
  returns: { backup_file: 'The name of the backup.' },
  examples: "- replace:\n    path: /etc/hosts\n    regexp: '\\bold\\.example\\.com\\b'\n    replace: new.example.com",

  async plan(context) {
    const { args, host } = context;
    const file = await openTextFile(host, args.path, args.encoding);
    if (file.text === undefined) fail(`Path ${args.path} does not exist !`, { rc: 257 });
    const found = findSection(file.text.replace(/\r\n?/g, '\n'), args.after, args.before);
    if (!found) {
      const pattern = `${args.after ?? ''}(?P<subsection>.*${args.after && args.before ? '?' : ''})${args.before ?? ''}`;
      return unchanged({ rc: 0, msg: `Pattern for before/after params did not match the given file: ${pattern}` });
    }

    const pattern = compileRegex(args.regexp, { multiline: true });
    try {
      pattern.subn(args.replace, '');
    } catch (error) {
      fail(`Unable to process replace due to error: ${messageOf(error)}`);
    }
    // Where the text was searched as it is saved, the section can be replaced as a whole.
    const replacements: Replacement[] = [];
    const note = (match: PythonMatch): string => {
      const text = match.expand(args.replace);
      if (text !== match.group()) replacements.push({ start: found.start + match.start, end: found.start + match.end, text });
      return '';
    };
    const isAsSaved = !file.text.includes('\r');
    const [whole, count] = pattern.subn(isAsSaved ? args.replace : note, found.section);
    if (isAsSaved) replacements.push({ start: found.start, end: found.start + found.section.length, text: whole });
    const message = `${count} replacements made`;
    const text = splice(file.text, replacements);
    return planTextEdit(context, { file, text, options: args, message, result: { rc: 0, diff: undefined }, diffHeader: args.path });
  },
});
