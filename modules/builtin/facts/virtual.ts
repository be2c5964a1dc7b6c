import type { Collector } from './collector.ts';
import { DMI } from './hardware.ts';
import type { Probe, Survey } from './survey.ts';

/** Process 1's environment may hold secrets, so only its `container` variable leaves the host. */
const probe: Probe = {
  files: [
    '/proc/1/cgroup',
    '/run/systemd/container',
    '/proc/xen/capabilities',
    '/proc/cpuinfo',
    '/proc/modules',
    ...['product_name', 'product_family', 'sys_vendor', 'bios_vendor'].map((name) => `${DMI}/${name}`),
  ],
  exists: ['/proc/vz', '/proc/lve', '/proc/bc', '/.dockerenv', '/.dockerinit', '/proc/xen', '/dev/kvm'],
  script: `part container; [ -r /proc/1/environ ] && while read -r line || [ "$line" ]; do
  case $line in *container=lxc*) echo lxc ;; *container=podman*) echo podman ;; *container=?*) echo other; esac
done </proc/1/environ`,
};

/** A technology, whether the host shows signs of it, and the role that this gives. */
type Sign = [technology: string, shown: boolean, role?: 'host'];

function containerSigns(seen: Survey): Sign[] {
  const groups = seen.text('/proc/1/cgroup') ?? '';
  const declared = seen.output('container') ?? '';
  const announced = seen.text('/run/systemd/container');
  const openvz = seen.exists('/proc/vz') && !seen.exists('/proc/lve');
  return [
    ['docker', /\/docker(\/|-[\da-f]+\.scope)/.test(groups)],
    ['lxc', /\/lxc\/|\/machine\.slice\/machine-lxc/.test(groups) || declared === 'lxc'],
    ['containerd', groups.includes('/system.slice/containerd.service')],
    ['podman', declared === 'podman'],
    ['container', declared !== ''],
    ['openvz', openvz, seen.exists('/proc/bc') ? 'host' : undefined],
    [announced ?? '', announced !== undefined],
    ['docker', seen.exists('/.dockerenv') || seen.exists('/.dockerinit')],
  ];
}

function machineSigns(seen: Survey): Sign[] {
  const [product = '', family, vendor = '', bios = ''] = ['product_name', 'product_family', 'sys_vendor', 'bios_vendor'].map((name) =>
    seen.text(`${DMI}/${name}`),
  );
  const cpu = seen.text('/proc/cpuinfo') ?? '';
  const loaded = (name: string) => `\n${seen.text('/proc/modules')}`.includes(`\n${name} `);
  return [
    ['xen', seen.exists('/proc/xen'), seen.text('/proc/xen/capabilities')?.includes('control_d') ? 'host' : undefined],
    ['kvm', /^(KVM|KVM Server|Bochs|AHV|CloudStack KVM Hypervisor)$/.test(product)],
    ['oVirt', vendor === 'oVirt'],
    ['RHV', vendor === 'Red Hat' && family === 'RHV'],
    ['RHEV', vendor === 'Red Hat' && family !== 'RHV' && product === 'RHEV Hypervisor'],
    ['VMware', product.startsWith('VMware')],
    ['openstack', /^OpenStack (Compute|Nova)$/.test(product)],
    ['xen', bios === 'Xen'],
    ['virtualbox', bios === 'innotek GmbH'],
    [
      'kvm',
      /^(Amazon EC2|DigitalOcean|Hetzner|Linode)$/.test(bios) || /^(QEMU|Amazon EC2|DigitalOcean|Google|Scaleway|Nutanix)$/.test(vendor),
    ],
    ['KubeVirt', vendor === 'KubeVirt'],
    ['VirtualPC', vendor === 'Microsoft Corporation'],
    ['parallels', vendor === 'Parallels Software International Inc.'],
    ['openstack', vendor === 'OpenStack Foundation'],
    ['kvm', /^model name.*QEMU Virtual CPU|^machine.*emulated by qemu/m.test(cpu)],
    ['uml', /^vendor_id.*User Mode Linux|^model name.*UML/m.test(cpu)],
    ['kvm', loaded('kvm'), 'host'],
    ['virtualbox', loaded('vboxdrv'), 'host'],
    ['kvm', loaded('virtio')],
    ['bhyve', product.includes('BHYVE')],
    ['kvm', seen.exists('/dev/kvm'), 'host'],
  ];
}

export const virtual: Collector = {
  name: 'virtual',
  aliases: ['virtualization_type', 'virtualization_role', 'virtualization_tech_guest', 'virtualization_tech_host'],
  probes: [probe],
  collect({ seen }) {
    const [containers = [], machines = []] = [containerSigns(seen), machineSigns(seen)].map((signs) => signs.filter(([, shown]) => shown));
    if (containers.some(([, , role]) => !role)) containers.push(['container', true]);
    const signs = [...containers, ...machines];
    const technologies = (wanted?: 'host') => new Set(signs.filter(([, , role]) => role === wanted).map(([name]) => name));
    return {
      virtualization_type: signs[0]?.[0] ?? 'NA',
      virtualization_role: signs[0] ? (signs[0][2] ?? 'guest') : 'NA',
      virtualization_tech_guest: technologies(),
      virtualization_tech_host: technologies('host'),
    };
  },
};
