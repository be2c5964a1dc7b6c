import { defineModule, fail, unchanged } from 'tsible/sdk';
import { LISTERS, type PackageFact } from './facts/listers.ts';
import { PLAIN_LOCALE } from './family/output.ts';

const ALIASES = new Map(
  Object.entries({ dnf: 'rpm', dnf5: 'rpm', yum: 'rpm', zypper: 'rpm', pkg5: 'pkg', pkgng: 'pkg', openbsd_pkg: 'pkg_info' }),
);

export default defineModule({
  name: 'package_facts',
  summary: 'List the installed packages as the fact `packages`.',
  options: {
    manager: {
      type: 'array',
      items: { type: 'string' },
      default: ['auto'],
      description: `The package managers to ask: auto, ${[...LISTERS.keys(), ...ALIASES.keys()].join(', ')}.`,
    },
    strategy: {
      type: 'string',
      default: 'first',
      enum: ['first', 'all'],
      description: 'Stop at the first that has packages, or ask them all.',
    },
  },
  returns: { ansible_facts: '`packages`, which maps each name to a list of what is installed under it.' },
  examples: '- package_facts:\n- debug:\n    msg: "{{ ansible_facts.packages[\'openssl\'][0].version }}"',

  async plan({ args, host, task }) {
    const named = args.manager.map((name) => ALIASES.get(name.toLowerCase()) ?? name.toLowerCase()).filter((name) => name !== 'auto');
    const unknown = named.filter((name) => !LISTERS.has(name));
    if (unknown.length > 0) fail(`Unsupported package managers requested: ${unknown.join(', ')}`);
    const names = [...new Set([...named, ...(named.length < args.manager.length ? LISTERS.keys() : [])])];
    const listers = names.flatMap((name) => [...LISTERS].filter(([known]) => known === name));
    const outputs = await Promise.all(
      listers.map(([, { program, script }]) =>
        host.script(`command -v ${program} >/dev/null || exit 127\n${script}`, [], { env: PLAIN_LOCALE }),
      ),
    );

    const packages = new Map<string, PackageFact[]>();
    for (const [index, [source, lister]] of listers.entries()) {
      const ran = outputs[index];
      if (!ran || (args.strategy === 'first' && packages.size > 0)) break;
      if (ran.rc === 127 && named.includes(source))
        task.warn(`Requested package manager ${source} was not usable: ${lister.program} is missing.`);
      else if (ran.rc !== 0 && ran.rc !== 127) task.warn(`Failed to retrieve packages with ${source}: ${ran.stderr.trim()}`);
      for (const fact of ran.rc === 0 ? lister.parse(ran.stdout) : [])
        packages.set(fact.name, [...(packages.get(fact.name) ?? []), { ...fact, source }]);
    }
    if (packages.size === 0) fail(`Could not detect a supported package manager from the following list: ${names.join(', ')}`);
    return unchanged({ ansible_facts: { packages: Object.fromEntries(packages) } });
  },
});
