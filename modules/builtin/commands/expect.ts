import {
  change,
  compileRegex,
  defineModule,
  fail,
  fromPlain,
  type Host,
  joinWords,
  parseInteger,
  type PlainObject,
  quote,
  splitWords,
  str,
  unchanged,
} from 'tsible/sdk';
import { now, timing } from './clock.ts';
import { describeObstacle, findObstacle, folderOperand, guardOptions } from './guards.ts';

const MAX_OUTPUT = 64 * 2 ** 20;
/** A prompt is looked for in this much of the latest output. */
const WINDOW = 65_536;
/** Many programs print a prompt and only then turn echo off, which discards what was typed. */
const TYPING_DELAY_MS = 50;

/** Answers prompts in a program's output. Of those that match, the one that starts first wins. */
class Responder {
  readonly #questions;
  #unread = '';

  constructor(responses: PlainObject) {
    this.#questions = Object.entries(responses).map(([pattern, given]) => ({
      pattern,
      regex: compileRegex(pattern, { dotAll: true }),
      once: Array.isArray(given),
      answers: (Array.isArray(given) ? given : [given]).map((answer) => `${str(fromPlain(answer)).replace(/\n+$/, '')}\n`),
    }));
  }

  *hear(text: string): Generator<string> {
    this.#unread = this.#unread.slice(-WINDOW) + text;
    while (this.#unread) {
      const [first] = this.#questions
        .flatMap((question) => [question.regex.search(this.#unread) ?? []].flat().map((match) => ({ question, match })))
        .filter(({ match }) => match.end > 0)
        .sort((a, b) => a.match.start - b.match.start);
      if (!first) return;
      const { pattern, once, answers } = first.question;
      yield (
        (once ? answers.shift() : answers[0]) ??
        fail(`No remaining responses for '${pattern}', output was '${this.#unread.slice(0, first.match.end)}'`)
      );
      this.#unread = this.#unread.slice(first.match.end);
    }
  }
}

interface Dialogue {
  /** Shell text that starts the program. */
  readonly line: string;
  readonly responder: Responder;
  /** Seconds to wait for each prompt, or for the end. */
  readonly timeout: number | undefined;
}

/** script(1) lends the program a terminal. The first line of output is the program's process id. */
async function converse(host: Host, { line, responder, timeout }: Dialogue): Promise<{ rc: number | null; output: string }> {
  const [program, { system }] = await Promise.all([host.requireProgram('script'), host.identity()]);
  const start = `SHELL=$TSIBLE_SHELL; unset TSIBLE_SHELL; echo $$; ${line}`;
  const flags = system === 'Linux' ? ['-qec', start, '/dev/null'] : ['-q', '/dev/null', '/bin/sh', '-c', start];
  const child = await host.spawn(['/bin/sh', '-c', 'TSIBLE_SHELL=$SHELL SHELL=/bin/sh exec "$@"', 'sh', program, ...flags]);
  let [heading, output, ended] = ['', '', false];
  let timer: NodeJS.Timeout | undefined;
  try {
    const rc = await new Promise<number | null>((resolve, reject) => {
      if (timeout !== undefined) timer = setTimeout(resolve, timeout * 1000, null);
      child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
        const cut = heading.endsWith('\n') ? 0 : chunk.indexOf('\n') + 1 || chunk.length;
        heading += chunk.slice(0, cut);
        output += chunk.slice(cut);
        try {
          if (output.length > MAX_OUTPUT) fail(`The command's output is larger than the limit of ${MAX_OUTPUT / 2 ** 20} MiB.`);
          for (const answer of responder.hear(chunk.slice(cut))) {
            timer?.refresh();
            setTimeout(() => child.write(Buffer.from(answer)), TYPING_DELAY_MS);
          }
        } catch (error) {
          reject(error as Error);
        }
      });
      void child.ended.then((end) => {
        ended = true;
        resolve(end.rc);
      });
    });
    return { rc, output };
  } finally {
    clearTimeout(timer);
    if (!ended && /^\d+\s*$/.test(heading)) await host.script('kill -s KILL -- "-$1"', [heading.trim()]);
    child.close();
  }
}

export default defineModule({
  name: 'expect',
  summary: 'Run a program on a terminal, and answer its prompts.',
  description: 'The host needs script(1), which is part of util-linux.',
  options: {
    command: { type: 'string', description: 'The program and its arguments. No shell reads them.' },
    responses: { type: 'object', description: 'Regular expressions, each with its answer, or a list of answers to give in turn.' },
    timeout: { description: 'Seconds to wait for each prompt, 30 by default. Null waits for ever.' },
    echo: { type: 'boolean', default: false, description: 'Show the answers in the output.' },
    ...guardOptions,
  },
  required: ['command', 'responses'],
  returns: { cmd: 'The command.', rc: 'Its exit status.', stdout: 'What it showed on the terminal.' },
  examples: '- expect:\n    command: passwd app\n    responses:\n      (?i)password: "{{ app_password }}"\n  no_log: true',
  acts: true,
  checkMode: false,

  async plan({ args, host, task }) {
    const given = task.given.get('timeout') === null ? undefined : str(fromPlain(args.timeout ?? 30));
    const timeout =
      given === undefined ? undefined : Number(parseInteger(given) ?? fail(`argument 'timeout' must be a whole number, not '${given}'`));
    const argv = splitWords(args.command);
    const [name] = argv;
    if (name === undefined) fail('no command given', { rc: 256 });
    const [obstacle, found] = await Promise.all([
      findObstacle(host, args, { patterns: false }),
      host.script('cd -P "${1:-.}" && command -v "$2"', [folderOperand(args.chdir), name]),
    ]);
    if (obstacle === 'chdir') fail(`Unable to change directory to ${args.chdir}.`);
    if (obstacle) return unchanged({ cmd: args.command, stdout: `skipped, since ${describeObstacle(obstacle, args)}`, rc: 0 });
    if (found.rc !== 0) fail(`The command was not found or was not executable: ${name}.`);

    const responder = new Responder(args.responses);
    const steps = [
      ...(args.chdir ? [`cd -P ${quote(folderOperand(args.chdir))}`] : []),
      `stty ${args.echo ? '' : '-'}echo rows 24 cols 80`,
    ];
    return change({
      async apply() {
        const start = now();
        const { rc, output } = await converse(host, { line: [...steps, `exec ${joinWords(argv)}`].join(' && '), responder, timeout });
        const result = { cmd: args.command, stdout: output.replace(/(?<![\r\n])[\r\n]+$/, ''), rc, ...timing(start), changed: true };
        return rc === 0 ? result : fail(rc === null ? 'command exceeded timeout' : 'non-zero return code', result);
      },
    });
  },
});
