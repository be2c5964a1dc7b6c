import { quote } from 'tsible/sdk';
import type { Collector, Settings } from './collector.ts';
import { lines, type Probe, type Survey, words } from './survey.ts';

export const kernelProbe: Probe = {
  files: ['ostype', 'osrelease', 'version', 'hostname', 'arch'].map((name) => `/proc/sys/kernel/${name}`),
  script: `[ -r /proc/sys/kernel/arch ] || { part machine; uname -m; }
[ -r /proc/sys/kernel/osrelease ] || { part uname; uname -n; uname -r; uname -v; }`,
};

export function kernelOf(seen: Survey): { node: string; release: string; version: string; machine: string } {
  const [node, release, version] = lines(seen.output('uname'));
  const read = (name: string) => seen.text(`/proc/sys/kernel/${name}`) ?? '';
  return {
    node: node ?? read('hostname'),
    release: release ?? read('osrelease'),
    version: version ?? read('version'),
    machine: seen.output('machine') ?? read('arch'),
  };
}

/** The resolver is asked only where the start of /etc/hosts does not settle the name by itself. */
export const nameProbe: Probe = {
  files: ['/etc/hosts', '/var/lib/dbus/machine-id', '/etc/machine-id', '/proc/self/maps'],
  script: `if [ -r /proc/sys/kernel/hostname ]; then read -r node </proc/sys/kernel/hostname; else node=$(uname -n); fi
found=0 count=0
while [ $((count += 1)) -le 100 ] && read -r address names; do
  case $address in '#'*) continue; esac
  case " \${names%%#*} " in *[[:space:]]"$node"[[:space:]]*) found=$((found + 1)); esac
done </etc/hosts
if { [ $found != 1 ] || [ $count -gt 100 ]; } && has getent; then
  part names; address=$(getent ahosts "$node") && getent hosts "\${address%% *}"
fi`,
};

/** The first dotted name of the address that the host's own name has. */
export function qualifiedName(seen: Survey, node: string): string {
  const table = lines(seen.text('/etc/hosts')).map((line) => words(line.split('#')[0]));
  const address = table.find((entry) => entry.includes(node, 1))?.[0];
  const resolved = seen.output('names');
  const entry = resolved === undefined ? table.find(([first]) => first !== undefined && first === address) : words(lines(resolved)[0]);
  const names = entry?.slice(1) ?? [];
  return names.find((name) => name.includes('.')) ?? names[0] ?? node;
}

const PYTHONS = 'python3.14 python3.13 python3.12 python3.11 python3.10 python3.9 /usr/bin/python3 python3';

/** `-V` answers before the interpreter starts up. */
function pythonProbe({ python }: Settings): Probe {
  return {
    script: `for python in ${python === undefined ? PYTHONS : quote(python)}; do
  has "$python" && { part python; command -v "$python"; "$python" -V 2>&1; break; }
done`,
  };
}

function pythonOf(seen: Survey) {
  const match = /^(.+)\nPython ((\d+)\.(\d+)\.(\d+)(?:(a|b|rc)(\d+))?\+?)/.exec(seen.output('python') ?? '');
  if (!match) return undefined;
  const releaselevel = { a: 'alpha', b: 'beta', rc: 'candidate' }[match[6] ?? ''] ?? 'final';
  const [major, minor, micro] = match.slice(3, 6).map(Number);
  return { executable: match[1], text: match[2], version: { major, minor, micro, releaselevel, serial: Number(match[7] ?? 0) } };
}

export const python: Collector = {
  name: 'python',
  minimal: true,
  probes: [pythonProbe],
  collect({ seen }) {
    const found = pythonOf(seen);
    if (!found) return {};
    const { version, executable } = found;
    return { python: { version, version_info: Object.values(version), executable, has_sslcontext: true, type: 'cpython' } };
  },
};

export const platform: Collector = {
  name: 'platform',
  aliases: ['system', 'kernel', 'kernel_version', 'machine', 'python_version', 'architecture', 'machine_id'],
  minimal: true,
  probes: [kernelProbe, nameProbe, pythonProbe],
  collect({ seen, identity }) {
    const { node, release, version, machine } = kernelOf(seen);
    const fqdn = qualifiedName(seen, node);
    const maps = seen.text('/proc/self/maps');
    const wide = maps === undefined ? machine.includes('64') : /^[\da-f]{9,}-/m.test(maps);
    const architecture = /i([3-6]86|86pc)/.test(machine) ? 'i386' : machine;
    return {
      system: identity.system,
      kernel: release,
      kernel_version: version,
      machine,
      python_version: pythonOf(seen)?.text,
      fqdn,
      hostname: node.split('.')[0],
      nodename: node,
      domain: fqdn.split('.').slice(1).join('.'),
      userspace_bits: wide ? '64' : '32',
      architecture,
      userspace_architecture: ['x86_64', 'i386'].includes(architecture) ? (wide ? 'x86_64' : 'i386') : undefined,
      machine_id: lines(seen.text('/var/lib/dbus/machine-id') ?? seen.text('/etc/machine-id'))[0],
    };
  },
};
