import { defineModule } from 'tsible/sdk';
import { dnfOptions, dnfSharedDefinition } from './rpm/options.ts';
import { planDnf } from './rpm/plan-dnf.ts';

export default defineModule({
  name: 'dnf',
  aliases: ['yum'],
  summary: 'Install, upgrade or remove RPM packages with dnf, or with yum on a host that has only that.',
  options: {
    ...dnfOptions,
    use_backend: {
      type: 'string',
      default: 'auto',
      enum: ['auto', 'dnf', 'dnf4', 'dnf5', 'yum', 'yum4'],
      aliases: ['use'],
      description: "`dnf5` runs that program. The others take the host's own.",
    },
  },
  ...dnfSharedDefinition,
  examples: '- dnf:\n    name: [nginx, git]\n    state: present',

  plan: (context) => planDnf(context, context.args.use_backend === 'dnf5' ? 'dnf5' : undefined),
});
