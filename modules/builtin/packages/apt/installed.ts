import { setImmediate as laterInTurn } from 'node:timers/promises';
import { fail, type Host } from 'tsible/sdk';
import { found, streamsOf } from '../family/output.ts';
import { DpkgState } from './database.ts';

/** What is installed on a Debian host, and how old its package lists are. */
export interface Installed {
  readonly dpkg: DpkgState;
  /** The packages that apt would remove once nothing depends on them. */
  readonly automatic: ReadonlySet<string>;
  /** When the lists were refreshed, in seconds since 1970. */
  readonly refreshed: number;
  /** The same moment in full, which tells apart two refreshes in one second. */
  readonly refreshedExactly: string;
  /** The host's clock, which need not agree with the controller's. */
  readonly now: number;
}

/** dpkg and apt replace these files with every change, so the listing is sent only if they are not those of the last look. */
const LOOK = `export LC_ALL=C; known=$1 marks=/var/lib/apt/extended_states
for lists in /var/lib/apt/periodic/update-success-stamp /var/lib/apt/lists /; do [ -e $lists ] && break; done
[ -e $marks ] || marks=
seen=$(stat -L -c '%Y %y %i %s %z' $lists /var/lib/dpkg/status /var/lib/dpkg/updates $marks) || known=
stamp=\${seen#*'
'}
[ $lists = / ] && seen=0
printf '%s\\0%s\\0' "$seen" "$stamp"; [ -z "$2" ] || date +%s
[ -n "$known" ] && [ "$stamp" = "$known" ] && exit
printf '\\0'; [ -z "$marks" ] || cat $marks; printf '\\0'
exec dpkg-query --admindir=/var/lib/dpkg --show --showformat '\${Package}\\t\${Architecture}\\t\${Status}\\t\${Version}\\n'`;

type Listing = Pick<Installed, 'dpkg' | 'automatic'> & { readonly stamp: string };

function parseListing(stamp: string, marks: string, rows: string): Listing {
  const dpkg = new DpkgState(rows);
  const field = (stanza: string, name: RegExp) => name.exec(stanza)?.[1] ?? '';
  const automatic = marks
    .split('\n\n')
    .filter((stanza) => stanza.includes('Auto-Installed: 1'))
    .map((stanza) => dpkg.shorten(`${field(stanza, /^Package: (\S+)/m)}:${field(stanza, /^Architecture: (\S+)/m)}`));
  return { stamp, dpkg, automatic: new Set(automatic) };
}

async function ask(host: Host, withClock: boolean): Promise<Installed> {
  const known = host.memo.get('apt.listing') as Listing | undefined;
  const ran = found('dpkg-query', await host.script(LOOK, [known?.stamp ?? '', withClock ? 'clock' : '']));
  if (ran.rc !== 0) fail(`dpkg-query failed: ${ran.stderr.trim()}`, streamsOf(ran));
  const [seen = '', stamp = '', now, marks, rows = ''] = ran.stdout.split('\0');
  const listing = known && marks === undefined ? known : parseListing(stamp, marks ?? '', rows);
  host.memo.set('apt.listing', listing);
  return { ...listing, refreshed: parseInt(seen, 10) || 0, refreshedExactly: seen.split(' ', 3).join(), now: Number(now) };
}

/** Those who ask together, as the items of a loop do, share one look, which starts after the last of them has asked. */
export function readInstalled(host: Host, { withClock = false } = {}): Promise<Installed> {
  const key = `apt.waiting:${host.owner}`;
  const waiting = (host.memo.get(key) as { withClock: boolean; answer: Promise<Installed> } | undefined) ?? {
    withClock,
    answer: laterInTurn().then((): Promise<Installed> => {
      host.memo.delete(key);
      return ask(host, waiting.withClock);
    }),
  };
  waiting.withClock ||= withClock;
  host.memo.set(key, waiting);
  return waiting.answer;
}
