import {
  compileRegex, defineModule, editingOptions, fail, messageOf, openTextFile, planTextEdit, unchanged, withPlainEndings,
} from 'tsible/sdk';

/** The part of the text that lies between `after` and `before`. */
function findSection(text: string, after = '', before = ''): { start: number; section: string } | undefined {
  if (!after && !before) return { start: 0, section: text };
  // Anchoring keeps the search linear where `before` is missing from the text.
  const source = `${after || '\\A'}(?P<subsection>.*${after && before ? '?' : ''})${before ? `(?=${before})` : ''}`;
  const match = compileRegex(source, { dotAll: true }).search(text);
  const section = match?.group('subsection');
  return match && typeof section === 'string' ? { start: match.end - section.length, section } : undefined;
}

function substitute(regexp: string, replacement: string, text: string): readonly [string, number] {
  const pattern = compileRegex(regexp, { multiline: true });
  try {
    return pattern.subn(replacement, text);
  } catch (error) {
    return fail(`Unable to process replace due to error: ${messageOf(error)}`);
  }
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
    const file = withPlainEndings(await openTextFile(host, args.path, args.encoding));
    if (file.text === undefined) fail(`Path ${args.path} does not exist !`, { rc: 257 });
    const found = findSection(file.text, args.after, args.before);
    if (!found) {
      const pattern = `${args.after ?? ''}(?P<subsection>.*${args.after && args.before ? '?' : ''})${args.before ?? ''}`;
      return unchanged({ rc: 0, msg: `Pattern for before/after params did not match the given file: ${pattern}` });
    }

    const [replaced, count] = substitute(args.regexp, args.replace, found.section);
    const text = file.text.slice(0, found.start) + replaced + file.text.slice(found.start + found.section.length);
    const message = `${count} replacements made`;
    return planTextEdit(context, { file, text, options: args, message, result: { rc: 0, diff: undefined }, diffHeader: args.path });
  },
});
