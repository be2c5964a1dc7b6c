import { defineModule, fail, unchanged } from 'tsible/sdk';

export default defineModule({
  name: 'debug',
  summary: 'Print a message or a variable.',
  onController: true,
  options: {
    msg: { exact: true, nullable: true, default: 'Hello world!', description: 'What to print.' },
    var: { expression: true, description: 'An expression to print, written without {{ }}.' },
    verbosity: { type: 'integer', default: 0, description: 'Print only from this many -v up.' },
  },
  mutuallyExclusive: [['msg', 'var']],
  plan({ args, task }) {
    if (args.verbosity > task.verbosity) return unchanged({ skipped: true, skipped_reason: 'Verbosity threshold not met.' });
    const [expression, another] = args.var ?? [];
    if (another) fail("argument 'var' must be one expression, not a list");
    const { text, value } = expression?.source ? expression.inspect() : { text: 'msg', value: args.msg };
    task.run.showResult('always');
    return unchanged(
      new Map([
        [text, value],
        ['failed', false],
      ]),
    );
  },
});
