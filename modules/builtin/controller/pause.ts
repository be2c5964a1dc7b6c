import { setTimeout as sleep } from 'node:timers/promises';
import { defineModule, fail, type Plain, type TaskContext, TsibleError, unchanged } from 'tsible/sdk';

const INTERRUPT = '\x03';
const HOW_TO_STOP = "(ctrl+C then 'C' = continue early, ctrl+C then 'A' = abort)";

function localTime(): string {
  const now = new Date();
  return `${new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().replace('T', ' ').slice(0, -1)}000`;
}

/** Python's `int`, which cuts a fraction off a number. */
function wholeNumber(name: string, value: Plain | undefined): number | undefined {
  if (value === undefined || value === null) return undefined;
  const number = typeof value === 'object' || value === '' ? NaN : Math.trunc(Number(value));
  return Number.isFinite(number) ? number : fail(`argument '${name}' is not a number and we were unable to convert to int`);
}

function ask(
  task: TaskContext,
  message: string,
  keys: readonly string[],
  hidden: boolean,
  signal = task.signal,
): Promise<string | undefined> {
  const request = { message: `${message}\n`, keys, hidden, signal };
  return task.prompt(request);
}

/** Tells whether Ctrl-C cut the wait short. */
async function waitFor(task: TaskContext, seconds: number, message: string): Promise<boolean> {
  const over = new AbortController();
  const signal = AbortSignal.any([task.signal, over.signal]);
  const elapsed = sleep(seconds * 1000 + 1, false, { signal });
  const interrupted = ask(task, message, [INTERRUPT], true, signal).then((key) => key === INTERRUPT || elapsed);
  try {
    return await Promise.race([elapsed, interrupted]);
  } finally {
    over.abort();
  }
}

export default defineModule({
  name: 'pause',
  summary: 'Wait for a time, or for the operator to answer.',
  onController: true,
  oncePerBatch: true,
  options: {
    seconds: { description: 'How long to wait; at least one second.' },
    minutes: { description: 'How long to wait, in whole minutes.' },
    prompt: { type: 'string', description: 'What to show.' },
    echo: { type: 'boolean', default: true, description: 'Show what is typed.' },
  },
  mutuallyExclusive: [['minutes', 'seconds']],
  returns: { user_input: 'What was typed.', delta: 'How many seconds it lasted.' },
  async plan({ args, task }) {
    const [start, began] = [localTime(), performance.now()];
    const note = args.echo ? '' : ' (output is hidden)';
    const message = `[${task.name.trim()}]\n${args.prompt || 'Press enter to continue, Ctrl+C to interrupt'}${note}:`;
    const [minutes, given] = [wholeNumber('minutes', args.minutes), wholeNumber('seconds', args.seconds)];
    const wanted = minutes === undefined ? given : minutes * 60;
    let answer: string | undefined;
    if (wanted === undefined) {
      answer = await ask(task, message, ['\r', INTERRUPT], !args.echo);
      if (answer === undefined) task.warn('Not waiting for response to prompt as stdin is not interactive');
    } else {
      const seconds = Math.max(1, wanted);
      task.display(`Pausing for ${seconds} seconds${note}${args.prompt ? `\n${HOW_TO_STOP}` : ''}`);
      if (await waitFor(task, seconds, args.prompt ? message : HOW_TO_STOP)) answer = INTERRUPT;
    }
    if (answer === INTERRUPT) {
      const choice = await ask(task, "Press 'C' to continue the play or 'A' to abort", ['c', 'a'], true);
      if (choice !== 'c') throw new TsibleError('user requested abort!');
      answer = '';
    }
    const elapsed = (performance.now() - began) / 1000;
    const [amount, unit] = given === undefined ? [elapsed / 60, 'minutes'] : [elapsed, 'seconds'];
    const stdout = `Paused for ${amount.toFixed(2).replace(/0$/, '')} ${unit}`;
    const times = { start, stop: localTime(), delta: Math.trunc(elapsed) };
    return unchanged({ rc: 0, stderr: '', stdout, ...times, echo: args.echo, user_input: answer ?? '' });
  },
});
