import { defineModule, fail, type Host, type Plain, str, type TaskContext, toBoolean } from 'tsible/sdk';
import { planSimple, SIMPLE_TOOLS, type SimpleRequest } from './family/simple-tools.ts';

// A Red Hat host may have apt-get, and a Debian one dnf, so the distribution's own file decides first.
const DETECT = `if [ -e /etc/debian_version ] && command -v apt-get >/dev/null; then echo apt; exit; fi
for tool in dnf5 dnf yum zypper apk pacman apt-get; do command -v $tool >/dev/null && echo "\${tool%-get}" && exit; done`;

const STATES: Readonly<Record<string, SimpleRequest['state']>> = {
  present: 'present',
  installed: 'present',
  latest: 'latest',
  absent: 'absent',
  removed: 'absent',
};
const SIMPLE_OPTIONS = new Set(['name', 'state', 'update_cache']);

async function detect(host: Host, task: TaskContext): Promise<string> {
  const known = task.variable('ansible_package_use') || task.fact('pkg_mgr') || host.memo.get('package manager');
  if (typeof known === 'string') return known;
  const tool = (await host.script(DETECT)).stdout.trim() || fail('Could not detect a package manager. Try using the "use" option.');
  host.memo.set('package manager', tool);
  return tool;
}

function namesOf(given: Plain | undefined): string[] {
  const items = Array.isArray(given) ? given : [given ?? ''];
  return items
    .flatMap((item) => (typeof item === 'string' ? item.split(',') : JSON.stringify(item)))
    .map((name) => name.trim())
    .filter(Boolean);
}

export default defineModule({
  name: 'package',
  summary: "Install, upgrade or remove packages with the host's own package manager.",
  description: 'Any other option goes to the module for that package manager.',
  options: {
    name: { description: "A package, or a list of them, as the host's package manager spells it." },
    state: { type: 'string', description: '`present`, `absent`, or another state that the package manager has, such as `latest`.' },
    use: {
      type: 'string',
      default: 'auto',
      description: 'The module to hand over to. `auto` goes by `ansible_package_use`, then the host.',
    },
  },
  openEnded: true,
  examples: '- package:\n    name: [git, rsync]\n    state: present',

  async plan({ args, host, task }) {
    const module = args.use === 'auto' ? await detect(host, task) : args.use;
    const handed = new Map(task.given);
    handed.delete('use');
    const short = module.replace(/^community\.general\./, '');
    const tool = Object.hasOwn(SIMPLE_TOOLS, short) ? SIMPLE_TOOLS[short] : undefined;
    const state = STATES[args.state ?? 'present'];
    if (!tool || !state || ![...handed.keys()].every((key) => SIMPLE_OPTIONS.has(str(key)))) return task.plan(module, handed);
    const refresh = toBoolean(handed.get('update_cache') ?? false) ?? fail("argument 'update_cache' is not a valid boolean");
    return planSimple(host, task, tool, { names: namesOf(args.name), state, refresh });
  },
});
