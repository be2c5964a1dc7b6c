import { change, defineModule, fail, type Host, str, unchanged } from 'tsible/sdk';
import { found, linesOf } from './family/output.ts';

async function readAnswers(host: Host, name: string): Promise<Map<string, string>> {
  const ran = found('debconf-show', await host.exec(['debconf-show', '--', name]));
  if (ran.rc !== 0) fail(ran.stderr);
  return new Map(linesOf(ran.stdout).map((line) => [line.slice(1, line.indexOf(':')).trim(), line.slice(line.indexOf(':') + 1).trim()]));
}

/** debconf-show leaves passwords out. */
async function readPassword(host: Host, name: string, question: string): Promise<string> {
  const { stdout } = found('debconf-communicate', await host.exec(['debconf-communicate', name], { stdin: `GET ${question}\n` }));
  return /^0 (.*)/.exec(stdout)?.[1] ?? '';
}

export default defineModule({
  name: 'debconf',
  summary: "Answer a Debian package's configuration question, or read its answers.",
  options: {
    name: { type: 'string', aliases: ['pkg'], description: 'The package.' },
    question: { type: 'string', aliases: ['selection', 'setting'], description: 'The question. Without one, the answers are only read.' },
    vtype: {
      type: 'string',
      enum: ['boolean', 'error', 'multiselect', 'note', 'password', 'seen', 'select', 'string', 'text', 'title'],
      description: "The question's type.",
    },
    value: { exact: true, aliases: ['answer'], description: 'The answer, which for `multiselect` may be a list.' },
    unseen: { type: 'boolean', default: false, description: 'Leave the question marked as not yet asked.' },
  },
  required: ['name'],
  requiredTogether: [['question', 'vtype', 'value']],
  returns: { current: 'The answers, or the one that was set.', previous: 'What it was before.' },
  examples: '- debconf:\n    name: postfix\n    question: postfix/mailname\n    vtype: string\n    value: example.com',

  async plan({ args: { name, question, vtype, value = null, unseen }, host, task }) {
    const secret = vtype === 'password' && question !== undefined;
    const [answers, password] = await Promise.all([readAnswers(host, name), secret ? readPassword(host, name, question) : undefined]);
    const same = unchanged({ msg: '', current: Object.fromEntries(answers) });
    if (question === undefined) return same;

    const shown = answers.get(question);
    const choices = vtype === 'multiselect' && Array.isArray(value) ? value.map((choice) => str(choice)) : undefined;
    if (shown !== undefined) choices?.sort();
    const answer = choices?.join(', ') ?? (vtype === 'boolean' ? str(value).toLowerCase() : str(value));
    if (/\n./s.test(answer) || /\s/.test(name + question)) fail('A debconf answer must be one line, and a package or question one word.');
    const held = choices
      ? shown
          ?.split(',')
          .map((choice) => choice.trim())
          .sort()
          .join(', ')
      : vtype === 'boolean'
        ? shown?.toLowerCase()
        : shown;
    if (shown !== undefined && (password ?? held) === answer) return same;

    if (secret) task.markSecret(answer);
    const current = { [question]: answer };
    const previous = { ...(shown === undefined && Object.fromEntries(answers)), [question]: shown ?? '' };
    return change({
      result: { msg: '', current, previous, diff: task.diffMode ? { before: previous, after: { ...previous, ...current } } : {} },
      async apply() {
        const ran = await host.exec(['debconf-set-selections', ...(unseen ? ['-u'] : [])], {
          stdin: `${name} ${question} ${vtype} ${answer}\n`,
        });
        return ran.rc === 0 ? { msg: ran.stdout } : fail(ran.stderr);
      },
    });
  },
});
