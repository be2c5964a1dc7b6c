import { setTimeout as sleep } from 'node:timers/promises';
import { defineModule, unchanged } from 'tsible/sdk';

function localTime(): string {
  const now = new Date();
  return `${new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().replace('T', ' ').slice(0, -1)}000`;
}

export default defineModule({
  name: 'pause',
  summary: 'Wait for a time, or for the operator to answer.',
  onController: true,
  oncePerBatch: true,
  options: {
    seconds: { type: 'number', description: 'How long to wait; at least one second.' },
    minutes: { type: 'number', description: 'How long to wait, in whole minutes.' },
    prompt: { type: 'string', description: 'What to show.' },
    echo: { type: 'boolean', default: true, description: 'Show what is typed.' },
  },
  mutuallyExclusive: [['minutes', 'seconds']],
  returns: { user_input: 'What was typed.', delta: 'How many seconds it lasted.' },
  async plan({ args, task }) {
    const [start, began] = [localTime(), performance.now()];
    const note = args.echo ? '' : ' (output is hidden)';
    const message = `[${task.name.trim()}]\n${args.prompt || 'Press enter to continue, Ctrl+C to interrupt'}${note}:`;
    const wanted = args.minutes === undefined ? args.seconds : Math.trunc(args.minutes) * 60;
    let answer: string | undefined = '';
    if (wanted === undefined) {
      answer = await task.prompt({ message: `${message}\n`, hidden: !args.echo });
      if (answer === undefined) task.warn('Not waiting for response to prompt as stdin is not interactive');
    } else {
      const seconds = Math.max(1, Math.trunc(wanted));
      task.display(`Pausing for ${seconds} seconds${note}${args.prompt ? `\n${message}` : ''}`);
      await sleep(seconds * 1000 + 1, undefined, { signal: task.signal });
    }
    const elapsed = (performance.now() - began) / 1000;
    const [amount, unit] = args.seconds === undefined ? [elapsed / 60, 'minutes'] : [elapsed, 'seconds'];
    const stdout = `Paused for ${amount.toFixed(2).replace(/0$/, '')} ${unit}`;
    return unchanged({ rc: 0, stderr: '', stdout, start, stop: localTime(), delta: Math.trunc(elapsed), echo: args.echo, user_input: answer ?? '' });
  },
});
