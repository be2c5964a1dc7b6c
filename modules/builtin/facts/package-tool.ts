import type { Collector } from './collector.ts';
import { distribution } from './distribution.ts';
import { baseName, type Survey } from './survey.ts';

/** Where a host has several, the first wins. */
const TOOLS = Object.entries({
  installp: '/usr/bin/installp',
  sorcery: '/usr/sbin/sorcery',
  swupd: '/usr/bin/swupd',
  xbps: '/usr/bin/xbps-install',
  pkg5: '/usr/bin/pkg',
  svr4pkg: '/usr/sbin/pkgadd',
  portage: '/usr/bin/emerge',
  swdepot: '/usr/sbin/swlist',
  pkgng: '/usr/sbin/pkg /usr/local/sbin/pkg',
  apk: '/sbin/apk',
  homebrew: '/opt/homebrew/bin/brew /usr/local/bin/brew',
  macports: '/opt/local/bin/port',
  pkgin: '/usr/pkg/bin/pkgin /opt/local/bin/pkgin /opt/tools/bin/pkgin',
  opkg: '/bin/opkg',
  pacman: '/usr/bin/pacman',
  urpmi: '/usr/sbin/urpmi',
  zypper: '/usr/bin/zypper',
  apt: '/usr/bin/apt-get',
  dnf5: '/usr/bin/dnf5',
  dnf: '/usr/bin/dnf-3 /usr/bin/yum',
  atomic_container: '/usr/bin/rpm-ostree',
});

const DNF = ['/usr/bin/dnf', '/usr/bin/microdnf'];

function redHatTool(seen: Survey): string {
  if (seen.exists('/run/ostree-booted')) return 'atomic_container';
  const dnf = DNF.find((path) => seen.exists(path));
  // Ansible 2.20 cannot run on a host that has only yum; the releases that could called it this.
  if (dnf === undefined) return seen.exists('/usr/bin/yum') ? 'yum' : 'unknown';
  return baseName(seen.link(dnf) ?? '') === 'dnf5' ? 'dnf5' : 'dnf';
}

export const packageTool: Collector = {
  name: 'pkg_mgr',
  minimal: true,
  needs: [distribution],
  probes: [{ exists: [...TOOLS.map(([, paths]) => paths), ...DNF, '/run/ostree-booted'], links: DNF }],
  collect({ seen, known }) {
    if (known.os_family === 'RedHat') return { pkg_mgr: redHatTool(seen) };
    const usual = { Debian: 'apt', Altlinux: 'apt_rpm', OpenBSD: 'openbsd_pkg' }[String(known.os_family)];
    return { pkg_mgr: usual ?? TOOLS.find(([, paths]) => paths.split(' ').some((path) => seen.exists(path)))?.[0] ?? 'unknown' };
  },
};
