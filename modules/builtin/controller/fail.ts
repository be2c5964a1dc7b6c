import { defineModule, unchanged } from 'tsible/sdk';

export default defineModule({
  name: 'fail',
  summary: 'Fail the task with a message.',
  options: {
    msg: { exact: true, default: 'Failed as requested from task', description: 'Why it failed.' },
  },
  plan: ({ args }) => unchanged(new Map([['failed', true], ['msg', args.msg]])),
});
