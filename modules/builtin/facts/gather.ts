import { fail, type Host } from 'tsible/sdk';
import type { Collector, Facts, Settings } from './collector.ts';
import { distribution, lsb } from './distribution.ts';
import { hardware } from './hardware.ts';
import { initSystem, systemd } from './init-system.ts';
import { commandLine, load, storageNames } from './kernel.ts';
import { local, otherTools } from './local.ts';
import { dns, network } from './network.ts';
import { packageTool } from './package-tool.ts';
import { platform, python } from './platform.ts';
import { apparmor, capabilities, fips, hostKeys, selinux } from './security.ts';
import { chroot, clock, env, user } from './session.ts';
import { survey } from './survey.ts';
import { virtual } from './virtual.ts';

/** Each comes after those that it needs. */
const COLLECTORS: readonly Collector[] = [
  platform,
  distribution,
  lsb,
  selinux,
  apparmor,
  chroot,
  fips,
  python,
  capabilities,
  packageTool,
  initSystem,
  commandLine,
  clock,
  env,
  load,
  hostKeys,
  user,
  systemd,
  hardware,
  dns,
  ...storageNames,
  network,
  virtual,
  local,
  ...otherTools,
];

const namesOf = (collector: Collector) => [collector.name, ...(collector.aliases ?? [])];

/** `min` is always asked for. A subset that is named outright stays, whatever is excluded. */
export function selectCollectors(subsets: readonly string[]): Collector[] {
  const every = COLLECTORS.flatMap(namesOf);
  const minimal = COLLECTORS.filter((collector) => collector.minimal).map(({ name }) => name);
  const named = subsets.filter((subset) => !subset.startsWith('!') && subset !== 'all' && subset !== 'min');
  const unknown = named.find((subset) => !every.includes(subset));
  if (unknown !== undefined)
    fail(`Bad subset '${unknown}' given to Ansible. gather_subset options allowed: all, ${every.sort().join(', ')}`);
  const excluded = new Set(
    subsets
      .filter((subset) => subset.startsWith('!'))
      .map((subset) => subset.slice(1))
      .flatMap((name) => {
        if (name === 'all') return every.filter((other) => !minimal.includes(other));
        return name === 'min' ? minimal : COLLECTORS.filter((collector) => collector.name === name).flatMap(namesOf);
      }),
  );
  const implied = subsets.length === 0 || subsets.includes('all') ? every : minimal;
  const wanted = new Set([...named, ...implied.filter((name) => !excluded.has(name))]);
  const chosen = COLLECTORS.filter((collector) => namesOf(collector).some((name) => wanted.has(name)));
  return COLLECTORS.filter((collector) => chosen.some((other) => other === collector || other.needs?.includes(collector)));
}

/** Runs the collectors in one round trip. The facts carry their prefixes. */
export async function gather(
  host: Host,
  collectors: readonly Collector[],
  settings: Settings,
): Promise<{ facts: Facts; warnings: string[] }> {
  const probes = collectors
    .flatMap((collector) => collector.probes ?? [])
    .map((probe) => (typeof probe === 'function' ? probe(settings) : probe));
  const [seen, identity, environment] = await Promise.all([survey(host, probes), host.identity(), host.environment()]);
  const known: Facts = {};
  const facts: Facts = {};
  const warnings: string[] = [];
  for (const collector of collectors) {
    const found = collector.collect({ seen, identity, environment, known, warn: (message) => void warnings.push(message) });
    for (const [name, value] of Object.entries(found)) {
      known[name] = value;
      facts[`${collector.prefix ?? 'ansible_'}${name.replaceAll('-', '_')}`] = value;
    }
  }
  return { facts, warnings };
}
