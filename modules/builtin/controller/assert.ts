import { defineModule, exact, unchanged } from 'tsible/sdk';

export default defineModule({
  name: 'assert',
  summary: 'Fail unless every condition holds.',
  onController: true,
  options: {
    that: { expression: true, description: 'One condition or a list, written as for `when`.' },
    fail_msg: { exact: true, aliases: ['msg'], default: 'Assertion failed', description: 'What to say if one does not hold.' },
    success_msg: { exact: true, default: 'All assertions passed', description: 'What to say if all hold.' },
    quiet: { type: 'boolean', default: false, description: 'Print the result only on failure.' },
  },
  required: ['that'],
  plan({ args, task }) {
    const broken = args.that.find((condition) => !condition.holds());
    if (!args.quiet) task.run.showResult('always');
    if (broken) return unchanged({ failed: true, evaluated_to: false, assertion: exact(broken.source), msg: exact(args.fail_msg) });
    return unchanged({ changed: false, msg: exact(args.success_msg) });
  },
});
