import { exact } from 'tsible/sdk';
import type { Collector } from './collector.ts';
import { lines, words } from './survey.ts';

export const commandLine: Collector = {
  name: 'cmdline',
  minimal: true,
  probes: [{ files: ['/proc/cmdline'] }],
  collect({ seen }) {
    const parameters = seen.text('/proc/cmdline')?.match(/"[^"]*"|'[^']*'|\S+/g);
    if (!parameters) return {};
    const last = new Map<string, string | boolean>();
    const every = new Map<string, string | boolean | (string | boolean)[]>();
    for (const parameter of parameters) {
      const [key = '', value = true] = parameter.split(/=(.*)/);
      const earlier = every.get(key);
      last.set(key, value);
      every.set(key, earlier === undefined || value === true ? value : [earlier, value].flat());
    }
    return { cmdline: last, proc_cmdline: every };
  },
};

export const load: Collector = {
  name: 'loadavg',
  probes: [{ files: ['/proc/loadavg'], script: '[ -r /proc/loadavg ] || { part load; sysctl -n vm.loadavg; }' }],
  collect({ seen }) {
    const [one, five, fifteen] =
      (seen.text('/proc/loadavg') ?? seen.output('load'))?.match(/\d+\.\d+/g)?.map((n) => exact(Number(n))) ?? [];
    return one ? { loadavg: { '1m': one, '5m': five, '15m': fifteen } } : {};
  },
};

/** The names by which storage networks know the host. */
export const storageNames: readonly Collector[] = [
  {
    name: 'fibre_channel_wwn',
    probes: [{ files: ['/sys/class/fc_host/*/port_name'] }],
    collect: ({ seen }) => ({
      fibre_channel_wwn: seen.names('/sys/class/fc_host').map((name) => seen.text(`/sys/class/fc_host/${name}/port_name`)?.slice(2)),
    }),
  },
  {
    name: 'iscsi',
    probes: [{ files: ['/etc/iscsi/initiatorname.iscsi'] }],
    collect: ({ seen }) => ({ iscsi_iqn: /^InitiatorName=(.*)/m.exec(seen.text('/etc/iscsi/initiatorname.iscsi') ?? '')?.[1] ?? '' }),
  },
  {
    name: 'nvme',
    probes: [{ files: ['/etc/nvme/hostnqn'] }],
    collect: ({ seen }) => ({ hostnqn: words(lines(seen.text('/etc/nvme/hostnqn')).find((line) => line.startsWith('nqn.')))[0] ?? '' }),
  },
];
