import type { Facts } from './collector.ts';
import { baseName, lines, type Probe, type Survey, words } from './survey.ts';

const BLOCK = '/sys/block';
const ATTRIBUTES = [
  'size',
  'removable',
  'dm/name',
  '*[0-9]/start',
  '*[0-9]/size',
  ...['vendor', 'model', 'serial', 'sas_address', 'sas_device_handle'].map((name) => `device/${name}`),
  ...['rotational', 'scheduler', 'logical_block_size', 'discard_granularity', 'discard_max_hw_bytes'].map((name) => `queue/${name}`),
];

/** Where no udev keeps /dev/disk, lsblk reads the UUIDs from the disks. It follows `usageProbe`, which tells whether any is mounted. */
export const uuidProbe: Probe = {
  links: ['/dev/disk/by-uuid/*', '/dev/mapper/*'],
  script: '[ "$disks" ] && [ ! -d /dev/disk/by-uuid ] && has lsblk && { part uuids; lsblk -lnp -o NAME,UUID -e 2; }',
};

export const deviceProbe: Probe = {
  files: ATTRIBUTES.map((name) => `${BLOCK}/*/${name}`),
  exists: [`${BLOCK}/*/holders/*`, `${BLOCK}/*/*[0-9]/holders/*`, `${BLOCK}/*/slaves/*`],
  links: [`${BLOCK}/*`, '/dev/disk/by-id/*', '/dev/disk/by-label/*'],
  script: `has lspci && { part pci; lspci -D; }
has vgs && [ -w /etc/lvm ] && for f in vgs lvs pvs; do part $f; $f --noheadings --nosuffix --units g --separator ,; done`,
};

/** The names in a folder of links, by the device that each leads to. */
function linksByDevice(seen: Survey, folder: string): Record<string, string[]> {
  const found: Record<string, string[]> = {};
  for (const name of seen.names(folder)) (found[baseName(seen.link(`${folder}/${name}`) ?? '')] ??= []).push(name);
  return found;
}

export function deviceUuid(seen: Survey, device: string): string | undefined {
  if (!device.startsWith('/dev/')) return undefined;
  const linked = linksByDevice(seen, '/dev/disk/by-uuid')[baseName(seen.link(device) ?? device)]?.[0];
  return (
    linked ??
    lines(seen.output('uuids'))
      .map(words)
      .find(([name]) => name === device)?.[1]
  );
}

function humanSize(bytes: number): string {
  const power = bytes < 1 ? 0 : Math.floor(Math.log2(bytes) / 10);
  return `${(bytes / 1024 ** power).toFixed(2)} ${power === 0 ? 'Bytes' : `${'KMGTPEZY'[power - 1]}B`}`;
}

function volumes(seen: Survey): Facts | string {
  if (!seen.parts.has('vgs')) return 'N/A';
  const table = (part: string, describe: (row: string[]) => Facts, keep: (row: string[]) => boolean = Boolean) =>
    Object.fromEntries(
      lines(seen.output(part))
        .map((line) => line.trim().split(','))
        .filter(keep)
        .map((row) => [row[0] ?? '', describe(row)]),
    );
  return {
    lvs: table('lvs', (row) => ({ size_g: row[3], vg: row[1] })),
    vgs: table('vgs', (row) => ({
      size_g: row.at(-2),
      free_g: row.at(-1),
      num_lvs: row[2],
      num_pvs: row[1],
      lvs: table(
        'lvs',
        (volume) => ({ size_g: volume[3] }),
        (volume) => volume[1] === row[0],
      ),
    })),
    pvs: table('pvs', (row) => ({ size_g: row[4], free_g: row[5], vg: row[1] })),
  };
}

export function deviceFacts(seen: Survey): Facts {
  const masters: Record<string, string[]> = {};
  for (const disk of seen.names(BLOCK)) for (const slave of seen.names(`${BLOCK}/${disk}/slaves`)) (masters[slave] ??= []).push(disk);
  const [ids = {}, uuids = {}, labels = {}] = ['id', 'uuid', 'label'].map((kind) => linksByDevice(seen, `/dev/disk/by-${kind}`));
  const links = { ids, uuids, labels, masters };

  const extent = (folder: string, sectorsize: string | number) => {
    const bytes = Number(seen.text(`${folder}/size`) ?? 0) * 512;
    const holders = seen.names(`${folder}/holders`).filter((name) => name.startsWith('dm-'));
    return {
      links: Object.fromEntries(Object.entries(links).map(([kind, names]) => [kind, names[baseName(folder)] ?? []])),
      sectorsize,
      sectors: Math.floor(bytes / Number(sectorsize)),
      size: humanSize(bytes),
      holders: holders.map((name) => seen.text(`${BLOCK}/${name}/dm/name`) ?? name),
    };
  };

  const describe = (disk: string) => {
    const folder = `${BLOCK}/${disk}`;
    const read = (name: string) => seen.text(`${folder}/${name}`) ?? null;
    const slot = seen
      .link(folder)
      ?.match(/[\da-f]{4}:[\da-f]{2}:[01][\da-f]\.[0-7](?=\/)/g)
      ?.at(-1);
    const partitions = seen
      .names(folder)
      .filter((name) => name.startsWith(disk))
      .map(
        (name) =>
          [name, { ...extent(`${folder}/${name}`, 512), start: read(`${name}/start`) ?? 0, uuid: uuids[name]?.[0] ?? null }] as const,
      );
    return {
      virtual: 1,
      ...Object.fromEntries(['vendor', 'model', 'sas_address', 'sas_device_handle'].map((name) => [name, read(`device/${name}`)])),
      serial: read('device/serial') ?? undefined,
      removable: read('removable'),
      support_discard: read('queue/discard_max_hw_bytes') === '0' ? '0' : read('queue/discard_granularity'),
      wwn: ids[disk]?.find((name) => name.startsWith('wwn-'))?.slice('wwn-'.length),
      partitions: Object.fromEntries(partitions),
      rotational: read('queue/rotational'),
      scheduler_mode: /\[(.*)\]/.exec(read('queue/scheduler') ?? '')?.[1] ?? '',
      host:
        lines(seen.output('pci'))
          .find((line) => line.startsWith(`${slot} `))
          ?.replace(/^\S+ /, '') ?? '',
      ...extent(folder, read('queue/logical_block_size') ?? 512),
    };
  };

  return { devices: Object.fromEntries(seen.names(BLOCK).map((disk) => [disk, describe(disk)])), device_links: links, lvm: volumes(seen) };
}
