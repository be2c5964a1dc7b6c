import { defineModule, exact, unchanged } from 'tsible/sdk';

export default defineModule({
  name: 'fail',
  summary: 'Fail the task with a message.',
  onController: true,
  options: { msg: { exact: true, default: 'Failed as requested from task', description: 'Why it failed.' } },
  plan: ({ args }) => unchanged({ failed: true, msg: exact(args.msg) }),
});
