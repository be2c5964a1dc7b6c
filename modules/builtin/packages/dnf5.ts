import { defineModule } from 'tsible/sdk';
import { dnfOptions, dnfSharedDefinition } from './rpm/options.ts';
import { planDnf } from './rpm/plan-dnf.ts';

export default defineModule({
  name: 'dnf5',
  summary: 'Install, upgrade or remove RPM packages with dnf5.',
  options: {
    ...dnfOptions,
    auto_install_module_deps: { type: 'boolean', default: true, description: 'Has no effect, since the module needs nothing installed.' },
  },
  ...dnfSharedDefinition,
  examples: '- dnf5:\n    name: nginx\n    state: latest',

  plan: (context) => planDnf(context, 'dnf5'),
});
