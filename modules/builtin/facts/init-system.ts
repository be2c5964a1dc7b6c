import type { Host } from 'tsible/sdk';
import type { Collector } from './collector.ts';
import { distribution } from './distribution.ts';
import { platform } from './platform.ts';
import { baseName, lines, type Probe, survey, type Survey, words } from './survey.ts';

const NAMES = new Map([
  ['procd', 'openwrt_init'],
  ['runit-init', 'runit'],
  ['svscan', 'svc'],
  ['openrc-init', 'openrc'],
]);

const initProbe: Probe = {
  files: ['/proc/1/comm'],
  exists: ['/run/systemd/system', '/etc/init', '/sbin/openrc', '/etc/init.d', '/etc/dinit.d'],
  links: ['/sbin/init'],
  programs: ['systemctl', 'initctl'],
};

function linuxInit(seen: Survey): string | undefined {
  const linked = baseName(seen.link('/sbin/init') ?? '');
  const first = seen.text('/proc/1/comm') ?? (seen.exists('/run/systemd/system') ? '' : linked);
  // `init` could be any of them, and a shell is a container's entry point.
  if (first !== '' && first !== 'init' && !first.endsWith('sh')) return NAMES.get(first) ?? first;
  const signs: [string, boolean][] = [
    ['systemd', seen.has('systemctl') && seen.exists('/run/systemd/system')],
    ['upstart', seen.has('initctl') && seen.exists('/etc/init')],
    ['openrc', seen.exists('/sbin/openrc')],
    ['systemd', seen.has('systemctl') && linked === 'systemd'],
    ['sysvinit', seen.exists('/etc/init.d')],
    ['dinit', seen.exists('/etc/dinit.d')],
  ];
  return signs.find(([, shown]) => shown)?.[0];
}

function initOf(seen: Survey, system: string): string {
  const other = system === 'Darwin' ? 'launchd' : /BSD|DragonFly/.test(system) ? 'bsdinit' : undefined;
  return (system === 'Linux' ? linuxInit(seen) : other) ?? 'service';
}

export async function detectInitSystem(host: Host): Promise<string> {
  const [seen, { system }] = await Promise.all([survey(host, [initProbe]), host.identity()]);
  return initOf(seen, system);
}

export const initSystem: Collector = {
  name: 'service_mgr',
  minimal: true,
  needs: [platform, distribution],
  probes: [initProbe],
  collect: ({ seen, identity }) => ({ service_mgr: initOf(seen, identity.system) }),
};

export const systemd: Collector = {
  name: 'systemd',
  probes: [{ script: '[ -d /run/systemd/system ] && { part systemd; systemctl --version; }' }],
  collect({ seen }) {
    const [title, features] = lines(seen.output('systemd'));
    return title === undefined ? {} : { systemd: { features, version: Number.parseInt(words(title)[1] ?? '', 10) } };
  },
};
