import { defineModule, unchanged } from 'tsible/sdk';

export default defineModule({
  name: 'group_by',
  summary: 'Put the host in a group, which is made if need be.',
  onController: true,
  options: {
    key: { type: 'string', description: "The group's name. Spaces become hyphens." },
    parents: { type: 'array', items: { type: 'string' }, default: ['all'], description: 'The groups that hold it.' },
  },
  required: ['key'],
  plan({ args, task }) {
    const [group, ...parents] = [args.key, ...args.parents].map((name) => name.replaceAll(' ', '-'));
    return unchanged({ changed: task.run.joinGroup(group!, parents), add_group: group, parent_groups: parents });
  },
});
