import { fail, fnmatch, type Host } from 'tsible/sdk';
import { found, linesOf, PLAIN_LOCALE } from '../family/output.ts';

export const APT_ENVIRONMENT = { ...PLAIN_LOCALE, DEBIAN_FRONTEND: 'noninteractive', DEBIAN_PRIORITY: 'critical' } as const;

export interface DpkgEntry {
  /** dpkg's word: `installed`, `config-files`, `half-configured`... */
  readonly status: string;
  readonly version: string;
}

export interface Offer {
  readonly candidate: string | undefined;
  /** Newest first. A virtual package has none. */
  readonly versions: readonly string[];
}

/** What dpkg knows of the host's packages. */
export class DpkgState {
  private readonly entries = new Map<string, DpkgEntry>();
  private readonly native: string;

  constructor(listing: string) {
    const rows = linesOf(listing).map((line) => line.split('\t'));
    this.native = rows.find(([name]) => name === 'dpkg')?.[1] ?? '';
    for (const [name, architecture, status = '', version = ''] of rows) {
      const entry = { status: status.split(' ')[2] ?? '', version };
      if (entry.status !== 'not-installed') this.entries.set(this.shorten(`${name}:${architecture}`), entry);
    }
  }

  /** The name as apt prints it, which has an architecture only if that is a foreign one. */
  shorten(name: string): string {
    const [bare = '', architecture = 'all'] = name.split(':');
    return [this.native, 'all', 'any', 'native'].includes(architecture) ? bare : name;
  }

  entry(name: string): DpkgEntry | undefined {
    return this.entries.get(this.shorten(name));
  }

  installedVersion(name: string): string | undefined {
    const entry = this.entry(name);
    return entry?.status === 'installed' ? entry.version : undefined;
  }

  names(): string[] {
    return [...this.entries.keys()];
  }
}

async function aptCache(host: Host, words: readonly string[]): Promise<string> {
  const ran = found('apt-cache', await host.exec(['apt-cache', '-o', 'APT::Cmd::Pattern-Only=true', ...words], { env: APT_ENVIRONMENT }));
  return ran.rc === 0
    ? ran.stdout
    : fail(
        ran.stderr
          .trim()
          .replaceAll(/^([EW]): /gm, '$1:')
          .replaceAll('\n', ', '),
      );
}

export function parsePolicy(text: string): Map<string, Offer> {
  const offers = new Map<string, Offer>();
  for (const block of text.split(/^(?=\S+:$)/m)) {
    const candidate = /^ {2}Candidate: (\S+)/m.exec(block)?.[1];
    if (candidate === undefined) continue;
    const versions = Array.from(block.matchAll(/^ (?:\*\*\*| {3}) (\S+) -?\d+(?: \(.*\))?$/gm), (match) => match[1] ?? '');
    offers.set(block.slice(0, block.indexOf(':\n')), { candidate: candidate === '(none)' ? undefined : candidate, versions });
  }
  return offers;
}

export async function readOffers(host: Host, names: readonly string[], release: string | undefined): Promise<Map<string, Offer>> {
  return parsePolicy(await aptCache(host, [...(release ? ['-t', release] : []), 'policy', '--', ...names]));
}

export async function readProviders(host: Host, name: string): Promise<string[]> {
  const [, listed = ''] = (await aptCache(host, ['showpkg', '--', name])).split(/^Reverse Provides: *$/m);
  return [...new Set(linesOf(listed).map((line) => line.split(' ')[0] ?? ''))];
}

export function isPattern(name: string): boolean {
  return /[*?[\]!]/.test(name);
}

/** Gives the names that each pattern stands for. */
export async function readMatcher(host: Host): Promise<(pattern: string) => string[]> {
  const known = linesOf(await aptCache(host, ['pkgnames'])).sort();
  return (pattern) => {
    const [glob = '', architecture] = pattern.split(':');
    const matches = known.filter((name) => fnmatch(name, glob));
    if (matches.length === 0) fail(`No package(s) matching '${pattern}' available`);
    return architecture === undefined ? matches : matches.map((name) => `${name}:${architecture}`);
  };
}
