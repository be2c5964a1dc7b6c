import { change, defineModule, fail } from 'tsible/sdk';

const ALREADY_SO = { present: /\(AlreadyExists\)|provided IP is already allocated/, absent: /\(NotFound\)/ };

export default defineModule({
  name: 'kubectl',
  summary: 'Create or delete the objects in a manifest.',
  description: 'An object that exists already is left as it is.',
  examples: `- kubectl:
    manifest: /etc/kubernetes/manifests/dns.yml`,
  ports: ['0d5ae01188a25ccda367a45722dc81c6fb46f32d7d63b95cd9bd7618a82558d5'],
  options: {
    manifest: { type: 'string', description: 'The manifest on the host.' },
    state: { type: 'string', enum: ['present', 'absent'], default: 'present', description: 'Whether its objects exist.' },
    kubeconfig: { type: 'string', format: 'path', default: '~/.kube/config', description: 'The kubeconfig file on the host.' },
    timeout: { type: 'integer', default: 5, minimum: 0, description: 'Seconds to wait for each answer of the API server.' },
  },
  required: ['manifest'],
  returns: { message: 'What `kubectl` printed.' },
  checkMode: false,

  plan: ({ args: { manifest, state, kubeconfig, timeout }, host }) =>
    change({
      async apply() {
        const verb = state === 'present' ? ['create'] : ['delete', '--wait=false'];
        const argv = ['kubectl', ...verb, `--kubeconfig=${kubeconfig}`, `--request-timeout=${timeout}s`, `--filename=${manifest}`];
        const { rc, stdout, stderr } = await host.exec(argv);
        const errors = stderr.split('\n').filter((line) => line.trim() !== '' && !line.startsWith('Warning:'));
        const message = stdout + stderr;
        const changed = stdout.trim() !== '';
        if (rc !== 0 && (errors.length === 0 || !errors.every((line) => ALREADY_SO[state].test(line)))) {
          fail(`Error: ${stderr}`, { message, changed });
        }
        return { message, changed };
      },
    }),
});
