import type { Collector, Facts } from './collector.ts';
import { kernelOf, kernelProbe } from './platform.ts';
import { pairs, type Probe, type Survey, words } from './survey.ts';

const FAMILIES: Record<string, string> = {
  RedHat:
    'Alibaba|AlmaLinux|Amazon|Amzn|Ascendos|CentOS|CloudLinux|EulerOS|EuroLinux|Fedora|Kylin Linux Advanced Server|MIRACLE|OEL|' +
    'openEuler|OracleLinux|OVS|PSBM|RHEL|Rocky|Scientific|SLC|TencentOS|Virtuozzo|XenServer',
  Debian:
    'Cumulus Linux|Deepin|Devuan|Kali|KDE neon|Linux Mint|Linux Mint Debian Edition|Neon|OSMC|Pardus GNU/Linux|Parrot|Pop!_OS|' +
    'Raspbian|SteamOS|Ubuntu|Univention Corporate Server|Uos',
  Suse: 'ALP-Dolomite|openSUSE|openSUSE Leap|openSUSE MicroOS|openSUSE Tumbleweed|SL-Micro|SLED|SLES|SLES_SAP|SuSE|SUSE_LINUX',
  Archlinux: 'Antergos|Manjaro',
  Gentoo: 'Funtoo',
  Mandrake: 'Mandriva',
  ClearLinux: 'Clear Linux Mix|Clear Linux OS',
  Darwin: 'MacOSX',
};

/** The variables of a file such as os-release. */
export function assignments(text: string | undefined): Record<string, string | undefined> {
  return Object.fromEntries(pairs(text, '=').map(([key, value]) => [key, value.replace(/^(["'])(.*)\1$/, '$2')]));
}

interface Release {
  readonly text: string;
  readonly values: Record<string, string | undefined>;
  readonly seen: Survey;
}

/** The file that marks a kind of distribution, and what it says. Facts are named without `distribution_`. */
interface Mark {
  readonly path: string;
  readonly variety: string;
  /** Nothing if the file is another distribution's. Without this, the file's being there is enough. */
  readonly read?: (release: Release) => Record<string, string | undefined> | undefined;
}

const versioned = (version: string | undefined) => ({ version, major_version: version?.split('.')[0] });

function banner(path: string, variety: string, vendor: string): Mark {
  return { path, variety, read: ({ text }) => (text.includes(vendor) ? { file_search_string: vendor } : { name: words(text)[0] }) };
}

function suse({ text, values, seen }: Release) {
  if (!/suse/i.test(text)) return undefined;
  const [version, minor] = /^\d+\.?(\d*)/.exec(values.VERSION_ID ?? '') ?? [];
  const product = values.VARIANT_ID ?? seen.link('/etc/products.d/baseproduct') ?? '';
  const edition = /-sap$|SLES_SAP\.prod$/.test(product) ? 'SLES_SAP' : /^transactional$|SL-Micro\.prod$/.test(product) ? 'SL-Micro' : '';
  const release = /open/i.test(text) ? minor : /enterprise/i.test(text) ? minor || '0' : undefined;
  return { name: edition || values.NAME, ...versioned(version), release };
}

const DEBIAN_DERIVATIVES: [RegExp, string][] = [
  [/Ubuntu/, 'Ubuntu'],
  [/SteamOS/, 'SteamOS'],
  [/Kali/, 'Kali'],
  [/Parrot/, 'Parrot'],
  [/Devuan/, 'Devuan'],
  [/Cumulus/, 'Cumulus Linux'],
  [/Mint/, 'Linux Mint'],
  [/UOS|[Uu]os/, 'Uos'],
  [/[Dd]eepin/, 'Deepin'],
  [/LMDE/, 'Linux Mint Debian Edition'],
];

function debian({ text, values, seen }: Release) {
  if (/Debian|Raspbian/.test(text)) {
    const minor = /\d+\.(\d+)/.exec(seen.text('/etc/debian_version') ?? '')?.[1];
    return { release: /\(([^)]+)\)/.exec(values.PRETTY_NAME ?? '')?.[1], minor_version: minor };
  }
  const name = DEBIAN_DERIVATIVES.find(([sign]) => sign.test(text))?.[1];
  if (name === undefined) return undefined;
  return {
    name,
    release: name === 'Cumulus Linux' ? values.VERSION : ['Kali', 'Parrot'].includes(name) ? values.DISTRIB_RELEASE : undefined,
  };
}

function amazon({ text, values: { VERSION_ID } }: Release) {
  if (!text.includes('Amazon')) return undefined;
  if (VERSION_ID === undefined) return { version: words(text).find((word) => /^\d+$/.test(word)) ?? 'NA' };
  return { ...versioned(VERSION_ID), minor_version: VERSION_ID.split('.')[1] ?? 'NA' };
}

const OS_RELEASE = '/etc/os-release';

/** The first that fits decides. */
const MARKS: readonly Mark[] = [
  banner('/etc/altlinux-release', 'Altlinux', 'ALT'),
  banner('/etc/oracle-release', 'OracleLinux', 'Oracle Linux'),
  { path: '/etc/slackware-version', variety: 'Slackware', read: ({ text }) => ({ version: /\w+\.\w+\+?/.exec(text)?.[0] }) },
  {
    path: '/etc/centos-release',
    variety: 'CentOS',
    read: ({ text }) =>
      /CentOS Stream/.test(text) ? { release: 'Stream' } : /TencentOS Server/.test(text) ? { name: 'TencentOS' } : undefined,
  },
  banner('/etc/redhat-release', 'RedHat', 'Red Hat'),
  { path: '/etc/vmware-release', variety: 'VMwareESX' },
  { path: '/etc/openwrt_release', variety: 'OpenWrt', read: ({ values }) => ({ release: values.DISTRIB_CODENAME }) },
  { path: OS_RELEASE, variety: 'Amazon', read: amazon },
  { path: '/etc/system-release', variety: 'Amazon', read: amazon },
  { path: '/etc/alpine-release', variety: 'Alpine', read: ({ text }) => ({ version: text }) },
  { path: '/etc/arch-release', variety: 'Archlinux' },
  { path: OS_RELEASE, variety: 'Archlinux', read: ({ text }) => (text.includes('Arch Linux') ? {} : undefined) },
  { path: OS_RELEASE, variety: 'SUSE', read: suse },
  { path: OS_RELEASE, variety: 'Debian', read: debian },
  { path: '/etc/lsb-release', variety: 'Debian', read: debian },
  { path: OS_RELEASE, variety: 'Flatcar', read: ({ values }) => (values.ID === 'flatcar' ? versioned(values.VERSION) : undefined) },
  {
    path: OS_RELEASE,
    variety: 'NA',
    read: ({ values }) => ({ name: values.NAME, version: values.VERSION_ID ? undefined : values.VERSION }),
  },
];

/** What os-release says, filled in from the older files where it is silent or less exact. */
function generalRelease(seen: Survey): Record<string, string> {
  const os = assignments(seen.text(OS_RELEASE) ?? seen.text('/usr/lib/os-release'));
  const lsbFile = assignments(seen.text('/etc/lsb-release'));
  const legacy = ['centos', 'oracle', 'redhat'].map((vendor) => seen.text(`/etc/${vendor}-release`)).find(Boolean) ?? '';
  const exacter = { centos: /\d+\.\d+/.exec(legacy)?.[0], debian: /^\d+\.[\d.]+/.exec(seen.text('/etc/debian_version') ?? '')?.[0] };
  const fallback = lsbFile.DISTRIB_RELEASE ?? /\d[\d.]*/.exec(legacy)?.[0] ?? seen.text('/etc/debian_version');
  const id = os.ID ?? lsbFile.DISTRIB_ID ?? 'OtherLinux';
  const version = (id === 'centos' || id === 'debian' ? exacter[id] : undefined) ?? os.VERSION_ID ?? fallback ?? 'NA';
  const bracketed = (text: string | undefined) =>
    /\((\D+)\)|,\s*(\D+)/
      .exec(text ?? '')
      ?.slice(1)
      .join('');
  return {
    name: id === 'OtherLinux' ? id : id.charAt(0).toUpperCase() + id.slice(1).toLowerCase(),
    version,
    release: os.VERSION_CODENAME ?? os.UBUNTU_CODENAME ?? bracketed(os.VERSION) ?? lsbFile.DISTRIB_CODENAME ?? bracketed(legacy) ?? 'NA',
    major_version: version.split('.')[0] ?? 'NA',
  };
}

function linuxRelease(seen: Survey): Facts {
  const general = generalRelease(seen);
  for (const { path, variety, read } of MARKS) {
    const text = seen.text(path);
    const found = read ? text && read({ text, values: assignments(text), seen }) : seen.exists(path) && {};
    if (!found) continue;
    const stated = Object.fromEntries(Object.entries(found).filter(([, value]) => value !== undefined));
    return { ...general, name: variety, file_path: path, file_variety: variety, file_parsed: read && true, ...stated };
  }
  return general;
}

function otherRelease(seen: Survey, system: string): Facts {
  const { release, version } = kernelOf(seen);
  if (system === 'Darwin') return { name: 'MacOSX', release, ...versioned(seen.output('macos')) };
  const numbered = system.endsWith('BSD') ? /^\d+\.\d+/.exec(release)?.[0] : undefined;
  return { name: system, release, version, ...(numbered && versioned(numbered)) };
}

const releaseProbe: Probe = {
  files: [...MARKS.map(({ path }) => path), '/usr/lib/os-release', '/etc/debian_version'],
  exists: MARKS.filter(({ read }) => !read).map(({ path }) => path),
  links: ['/etc/products.d/baseproduct'],
  script: '[ -x /usr/bin/sw_vers ] && { part macos; /usr/bin/sw_vers -productVersion; }',
};

export const distribution: Collector = {
  name: 'distribution',
  aliases: ['distribution_version', 'distribution_release', 'distribution_major_version', 'os_family'],
  minimal: true,
  probes: [kernelProbe, releaseProbe],
  collect({ seen, identity: { system } }) {
    const { name, ...rest } = system === 'Linux' ? linuxRelease(seen) : otherRelease(seen, system);
    const family = Object.entries(FAMILIES).find(([, members]) => members.split('|').includes(String(name)))?.[0];
    const details = Object.entries(rest).map(([key, value]) => [`distribution_${key}`, value] as const);
    return { distribution: name, ...Object.fromEntries(details), os_family: family ?? name };
  },
};

/** Debian's and Ubuntu's lsb_release is a slow script that only repeats the release files, so there it is not run. */
const lsbProbe: Probe = {
  files: [OS_RELEASE, '/etc/lsb-release'],
  programs: ['lsb_release'],
  script: `has lsb_release && {
  sure=0
  while read -r line; do case $line in ID=debian | ID=ubuntu | VERSION_ID=\\"[1-9][0-9]*) sure=$((sure + 1)); esac; done <${OS_RELEASE}
  [ $sure = 2 ] || { part lsb; lsb_release -a; }
}`,
};

function lsbFields(seen: Survey): (string | undefined)[] {
  const printed = new Map(pairs(seen.output('lsb'), ':'));
  if (printed.size > 0) return ['Distributor ID', 'Description', 'Release', 'Codename'].map((key) => printed.get(key));
  const os = assignments(seen.text(OS_RELEASE));
  if (seen.has('lsb_release') && os.ID === 'debian') return ['Debian', os.PRETTY_NAME, os.VERSION_ID, os.VERSION_CODENAME];
  const file = assignments(seen.text('/etc/lsb-release'));
  return [file.DISTRIB_ID, file.DISTRIB_DESCRIPTION, file.DISTRIB_RELEASE, file.DISTRIB_CODENAME];
}

export const lsb: Collector = {
  name: 'lsb',
  minimal: true,
  probes: [lsbProbe],
  collect({ seen }) {
    const [id, description, release, codename] = lsbFields(seen).map((value) => value?.replace(/^["']|["']$/g, ''));
    return { lsb: { id, description, release, codename, major_release: release?.split('.')[0] } };
  },
};
