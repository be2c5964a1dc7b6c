import { defineModule, fail, unchanged } from 'tsible/sdk';

export default defineModule({
  name: 'ping',
  summary: 'Check that a host can be reached and runs commands.',
  options: { data: { type: 'string', default: 'pong', description: 'The text to answer with. `crash` makes the task fail.' } },
  returns: { ping: 'The value of `data`.' },
  examples: '- ping:',

  async plan({ args, host }) {
    await host.script(':');
    if (args.data === 'crash') fail('Task failed: Module failed: boom');
    return unchanged({ ping: args.data });
  },
});
