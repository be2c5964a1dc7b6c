import { copyMarks, defineModule, unchanged } from 'tsible/sdk';

const OWN_OPTIONS = new Set(['name', 'hostname', 'groupname', 'groups']);

export default defineModule({
  name: 'add_host',
  summary: 'Add a host to the inventory of this run.',
  description: 'Every other option becomes a variable of the host.',
  onController: true,
  oncePerBatch: true,
  openEnded: true,
  options: {
    name: { type: 'string', aliases: ['host', 'hostname'], description: 'Its name, with a port after a colon if need be.' },
    groups: {
      type: 'array',
      items: { type: 'string' },
      aliases: ['group', 'groupname'],
      default: [],
      description: 'The groups to put it in.',
    },
  },
  required: ['name'],
  plan({ args, task }) {
    const groups = [...new Set(args.groups.map((group) => group.trim()).filter(Boolean))];
    const variables = copyMarks(task.given, new Map([...task.given].filter(([key]) => !OWN_OPTIONS.has(key as string))));
    // With `name` given, `host` is a variable like any other.
    const given = task.given.get('name');
    const { name, changed } = task.run.addHost(typeof given === 'string' ? given : args.name, groups, variables);
    return unchanged({ changed, add_host: { host_name: name, groups, host_vars: variables } });
  },
});
