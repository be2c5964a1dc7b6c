import type { Collector, Facts } from './collector.ts';
import { deviceFacts, deviceProbe, uuidProbe } from './devices.ts';
import { mountFacts, mountProbes } from './mounts.ts';
import { platform } from './platform.ts';
import { pairs, type Probe, type Survey, words } from './survey.ts';

export const DMI = '/sys/devices/virtual/dmi/id';
const DMI_FACTS = [
  'bios_date',
  'bios_vendor',
  'bios_version',
  'board_asset_tag',
  'board_name',
  'board_serial',
  'board_vendor',
  'board_version',
  'chassis_asset_tag',
  'chassis_serial',
  'chassis_vendor',
  'chassis_version',
  'product_name',
  'product_serial',
  'product_uuid',
  'product_version',
];

/** By SMBIOS chassis type. */
const FORM_FACTORS = (
  'Unknown,Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,Notebook,Hand Held,' +
  'Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,Expansion Chassis,Sub Chassis,' +
  'Bus Expansion Chassis,Peripheral Chassis,RAID Chassis,Rack Mount Chassis,Sealed-case PC,Multi-system,CompactPCI,AdvancedTCA,Blade,' +
  'Blade Enclosure,Tablet,Convertible,Detachable,IoT Gateway,Embedded PC,Mini PC,Stick PC'
).split(',');

const probe: Probe = {
  files: [
    ...['cpuinfo', 'meminfo', 'uptime', 'self/status'].map((name) => `/proc/${name}`),
    ...[...DMI_FACTS, 'chassis_type', 'sys_vendor'].map((name) => `${DMI}/${name}`),
    '/sys/devices/system/cpu/online',
    '/sys/hypervisor/type',
  ],
  exists: ['/proc/xen'],
  script: `[ -x /usr/bin/sw_vers ] && {
  part darwin; sysctl hw machdep.cpu kern.osversion kern.osrevision kern.boottime vm.page_free_count; date +now:%s
}`,
};

/** The numbers in a list such as `0-3,8`. */
function expandRanges(list: string | undefined): number[] {
  return (list?.split(',') ?? []).flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  });
}

function processors(seen: Survey, architecture: string): Facts {
  const fields = pairs(seen.text('/proc/cpuinfo'), ':');
  const values = (...keys: string[]) => fields.filter(([key]) => keys.includes(key)).map(([, value]) => value);
  const logical = values('processor').length || Number(values('# processors')[0] ?? 1);
  const flags = values('flags').map(words).at(-1);
  const xen = seen.exists('/proc/xen') || seen.text('/sys/hypervisor/type') === 'xen';
  const paravirtual = xen && flags !== undefined && !flags.includes('vme');
  const count = architecture === 's390x' ? 1 : new Set(values('physical id')).size || logical;
  const threadsOnZ = Number(values('max thread id')[0] ?? 0) + 1;
  const cores = architecture === 's390x' ? Math.round(logical / threadsOnZ) : Number(values('cpu cores')[0]) || 1;
  const threads = architecture === 's390x' ? threadsOnZ : Math.round(Number(values('siblings')[0] ?? 1) / cores);
  const online = new Set(expandRanges(seen.text('/sys/devices/system/cpu/online')));
  const allowed = expandRanges(new Map(pairs(seen.text('/proc/self/status'), ':')).get('Cpus_allowed_list'));
  return {
    processor: values('processor', 'Processor', 'vendor_id', 'Vendor', 'model name', 'cpu'),
    flags,
    processor_count: paravirtual ? logical : count,
    processor_cores: paravirtual ? logical : cores,
    processor_threads_per_core: paravirtual ? 1 : threads,
    processor_vcpus: paravirtual ? logical : count * cores * threads,
    processor_nproc: allowed.filter((cpu) => online.size === 0 || online.has(cpu)).length || logical,
  };
}

function memory(seen: Survey): Facts {
  const sizes = new Map(pairs(seen.text('/proc/meminfo'), ':'));
  const megabytes = (key: string) => Math.floor(Number.parseInt(sizes.get(key) ?? '0', 10) / 1024);
  const [total, free, swapTotal, swapFree] = [megabytes('MemTotal'), megabytes('MemFree'), megabytes('SwapTotal'), megabytes('SwapFree')];
  const spare = free + megabytes('Cached') + megabytes('Buffers');
  return {
    memtotal_mb: total,
    memfree_mb: free,
    swaptotal_mb: swapTotal,
    swapfree_mb: swapFree,
    memory_mb: {
      real: { total, used: total - free, free },
      nocache: { free: spare, used: total - spare },
      swap: { total: swapTotal, free: swapFree, used: swapTotal - swapFree, cached: megabytes('SwapCached') },
    },
  };
}

function firmware(seen: Survey): Facts {
  const read = (name: string) => seen.text(`${DMI}/${name}`) ?? 'NA';
  const chassis = read('chassis_type');
  return {
    ...Object.fromEntries(DMI_FACTS.map((name) => [name, read(name)])),
    form_factor: chassis === 'NA' ? chassis : (FORM_FACTORS[Number(chassis)] ?? `unknown (${chassis})`),
    system_vendor: read('sys_vendor'),
  };
}

function macHardware(output: string): Facts {
  const values = new Map(pairs(output, ':'));
  return {
    model: values.get('hw.model'),
    product_name: values.get('hw.model'),
    osversion: values.get('kern.osversion'),
    osrevision: values.get('kern.osrevision'),
    processor: values.get('machdep.cpu.brand_string'),
    processor_cores: values.get('machdep.cpu.core_count'),
    processor_vcpus: values.get('hw.logicalcpu'),
    memtotal_mb: Math.floor(Number(values.get('hw.memsize')) / 2 ** 20),
    memfree_mb: Math.floor((Number(values.get('vm.page_free_count')) * Number(values.get('hw.pagesize'))) / 2 ** 20),
    uptime_seconds: Number(values.get('now')) - Number(/\d+/.exec(values.get('kern.boottime') ?? '')?.[0]),
  };
}

export const hardware: Collector = {
  name: 'hardware',
  aliases: ['processor', 'processor_cores', 'processor_count', 'mounts', 'devices'],
  needs: [platform],
  probes: [probe, deviceProbe, ...mountProbes, uuidProbe],
  collect({ seen, known, warn }) {
    const darwin = seen.output('darwin');
    if (darwin) return macHardware(darwin);
    if (seen.text('/proc/meminfo') === undefined) return {};
    return {
      ...processors(seen, String(known.architecture)),
      ...memory(seen),
      ...firmware(seen),
      ...deviceFacts(seen),
      uptime_seconds: Number.parseInt(seen.text('/proc/uptime') ?? '0', 10),
      mounts: mountFacts(seen, warn),
    };
  },
};
