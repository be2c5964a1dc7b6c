import { defineModule, fail, unchanged } from 'tsible/sdk';
import { Stopwatch } from './clock.ts';
import { reconnectUntil } from './reconnect.ts';

export default defineModule({
  name: 'wait_for_connection',
  summary: 'Wait until the host can be reached and runs commands.',
  options: {
    timeout: { type: 'integer', default: 600, description: 'Seconds to keep trying, after `delay`.' },
    delay: { type: 'integer', default: 0, description: 'Seconds to wait before the first try.' },
    sleep: { type: 'integer', default: 1, description: 'Seconds between tries.' },
    connect_timeout: { type: 'integer', default: 5, description: 'Seconds that one try may take.' },
  },
  returns: { elapsed: 'The seconds that it took.' },
  examples: '- wait_for_connection:\n    delay: 10\n    timeout: 300',
  acts: true,

  async plan({ args, host, task }) {
    if (task.checkMode) return unchanged({ skipped: true });
    const watch = new Stopwatch(task.signal);
    await watch.sleep(args.delay);
    const patience = { limit: args.delay + args.timeout, pause: args.sleep, connectTimeout: args.connect_timeout };
    const complaint = await reconnectUntil(host, watch, patience, () => host.script(':'));
    if (complaint) fail(`timed out waiting for ping module test: ${complaint}`, { elapsed: watch.elapsed });
    return unchanged({ elapsed: watch.elapsed });
  },
});
