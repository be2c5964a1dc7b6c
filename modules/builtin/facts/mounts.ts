import type { Facts } from './collector.ts';
import { deviceUuid } from './devices.ts';
import { lines, type Probe, type Survey, words } from './survey.ts';

/** Mount tables write a space as `\040`. */
export function escapeField(field = ''): string {
  return field.replace(/[\\ &\t\n]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, '0')}`);
}

export function unescapeField(field: string): string {
  return field.replace(/\\([0-3][0-7]{2})/g, (_, octal: string) => String.fromCodePoint(Number.parseInt(octal, 8)));
}

/**
 * Measures the mount points of the table lines that `selection` prints.
 * A network file system may never answer, so each gets a process and a time limit of its own.
 */
export function usageProbe(selection: string, timeout: number): Probe {
  return {
    script: String.raw`measure() {
  format='%S %s %b %a %c %d %n'; set --
  while read -r device point type rest; do
    case $point in *\\*) point=$(printf '%s\n' "$point" | sed 's/\\040/ /g; s/\\011/	/g; s/\\046/\&/g; s/\\134/\\/g'); esac
    case $device in /dev/*) disks=yes; esac
    case $type in
      autofs) ;;
      nfs* | cifs | smb* | ceph | glusterfs | fuse.*) if has timeout; then limit='timeout -s KILL ${timeout}'; else limit=; fi
        $limit stat -f -c "$format" "$point"; [ $? -lt 124 ] || printf 'late %s\n' "$point" ;;
      *) set -- "$@" "$point"
    esac
  done
  [ $# = 0 ] || stat -f -c "$format" "$@"
}
disks=; part usage; measure <<END
$(${selection})
END`,
  };
}

/** Sizes by mount point; `late` for one that did not answer in time. */
export function usageOf(seen: Survey): Map<string, Facts | 'late'> {
  return new Map(
    lines(seen.output('usage')).map((line): [string, Facts | 'late'] => {
      if (line.startsWith('late ')) return [line.slice('late '.length), 'late'];
      const fields = line.split(' ');
      const [unit = 0n, blockSize, blocks = 0n, free = 0n, inodes = 0n, freeInodes = 0n] = fields
        .slice(0, 6)
        .map((n) => (/^\d+$/.test(n) ? BigInt(n) : 0n));
      return [
        fields.slice(6).join(' '),
        {
          size_total: unit * blocks,
          size_available: unit * free,
          block_size: blockSize,
          block_total: blocks,
          block_available: free,
          block_used: blocks - free,
          inode_total: inodes,
          inode_available: freeInodes,
          inode_used: inodes - freeInodes,
        },
      ];
    }),
  );
}

/** Devices and network shares, but not the kernel's own file systems. */
const REAL = String.raw`^([/\\]|[^ ]*:/)`;

export const mountProbes = [
  { files: ['/proc/self/mounts', '/proc/self/mountinfo'] },
  ({ timeout }: { timeout: number }) => usageProbe(`grep -E '${REAL}' /proc/self/mounts`, timeout),
];

export function mountFacts(seen: Survey, warn: (message: string) => void): Facts[] {
  const usage = usageOf(seen);
  const bound = new Set(
    lines(seen.text('/proc/self/mountinfo'))
      .map(words)
      .filter((fields) => fields[3] !== '/')
      .map((fields) => fields[4]),
  );
  const real = new RegExp(REAL);
  const mounts = new Map<string, Facts>();
  for (const fields of lines(seen.text('/proc/self/mounts'))
    .filter((line) => real.test(line))
    .map(words)) {
    const [device = '', mount = '', fstype, options, dump, passno] = fields.map(unescapeField);
    if (fstype === 'none') continue;
    const size = usage.get(mount);
    if (size === 'late') warn(`Timeout exceeded when getting mount info for ${mount}`);
    const extra =
      size === 'late' ? { note: 'Could not get extra information due to timeout' } : { ...size, uuid: deviceUuid(seen, device) ?? 'N/A' };
    const listed = bound.has(fields[1]) ? `${options},bind` : options;
    mounts.set(mount, { mount, device, fstype, options: listed, dump: Number(dump), passno: Number(passno), ...extra });
  }
  return [...mounts.values()];
}
