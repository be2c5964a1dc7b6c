import { connect } from 'node:net';
import ipaddr from 'ipaddr.js';
import { fail, type Host, TsibleError, UnreachableError } from 'tsible/sdk';

export interface Knock {
  readonly address: string;
  readonly port: number;
  /** Seconds to connect in. */
  readonly connectTimeout: number;
  /** Reads from the port until this holds for all that was read, for at most `seconds`. */
  readonly expect?: { readonly seconds: number; matches(text: string): boolean } | undefined;
}

const MAX_GREETING = 2 ** 20;
const NO_TOOL = 127;

const PERL = `use IO::Socket; my ($name, $port, $seconds, $reads) = @ARGV;
my $class = eval { require IO::Socket::IP } ? "IO::Socket::IP" : "IO::Socket::INET";
my $socket = $class->new(PeerAddr => $name, PeerPort => $port, Timeout => $seconds) or exit 1;
$| = 1; print $bytes while $reads && sysread($socket, $bytes, 4096)`;

/** Takes the Perl above, then its arguments. A shell has no sockets of its own, so it borrows whichever program's it can. */
const KNOCK = `perl=$1; shift
if command -v perl >/dev/null && perl -MIO::Socket -e 1; then exec perl -e "$perl" -- "$@"; fi 2>/dev/null
if command -v bash >/dev/null; then exec bash -c 'exec 3<>"/dev/tcp/$1/$2" || exit 1; [ -z "$4" ] || exec cat <&3' bash "$@"; fi
command -v nc >/dev/null || exit ${NO_TOOL}
[ -z "$4" ] || { sleep 86400 | nc "$1" "$2"; exit; }
exec nc -z -w "$3" "$1" "$2"`;

function listener({ expect }: Knock): (chunk: Buffer) => boolean {
  let heard = Buffer.alloc(0);
  return (chunk) => expect?.matches((heard = Buffer.concat([heard, chunk]).subarray(-MAX_GREETING)).toString()) ?? false;
}

function knockFromHere(knock: Knock, signal: AbortSignal): Promise<boolean> {
  const hears = listener(knock);
  return new Promise((resolve) => {
    const socket = connect({ host: knock.address, port: knock.port, signal });
    let timer = setTimeout(() => socket.destroy(), knock.connectTimeout * 1000);
    const succeed = (): void => {
      resolve(true);
      socket.destroy();
    };
    socket.on('connect', () => {
      clearTimeout(timer);
      if (knock.expect) timer = setTimeout(() => socket.destroy(), knock.expect.seconds * 1000);
      else succeed();
    });
    socket.on('data', (chunk) => hears(chunk) && succeed());
    socket.on('error', () => {});
    socket.on('close', () => {
      clearTimeout(timer);
      resolve(false);
    });
  });
}

/** Whether the host can connect to the port, and hears there what is expected. */
export async function portAnswers(host: Host, knock: Knock, signal: AbortSignal): Promise<boolean> {
  const { address, port, connectTimeout, expect } = knock;
  if (address.startsWith('-') || port < 0 || port > 65_535) return false;
  if (host.connection === 'local') return knockFromHere(knock, signal);
  const hears = listener(knock);
  const heard = new Error('That was the expected text.');
  const onStdout = (chunk: Buffer): void => {
    if (hears(chunk)) throw heard;
  };
  const words = [PERL, address, String(port), String(connectTimeout), expect ? 'read' : ''];
  let rc: number;
  try {
    ({ rc } = await host.script(KNOCK, words, { onStdout, timeout: expect?.seconds ?? connectTimeout + 1 }));
  } catch (error) {
    if (error === heard) return true;
    if (error instanceof UnreachableError || !(error instanceof TsibleError) || signal.aborted) throw error;
    return false;
  }
  if (rc === NO_TOOL) fail('Waiting for a port needs perl, bash or nc on the host, and it has none of them.');
  return rc === 0 && !expect;
}

/** In the order of the kernel's numbers for them, from 1. */
export const TCP_STATES = [
  'ESTABLISHED',
  'SYN_SENT',
  'SYN_RECV',
  'FIN_WAIT1',
  'FIN_WAIT2',
  'TIME_WAIT',
  'CLOSE',
  'CLOSE_WAIT',
  'LAST_ACK',
  'LISTEN',
];

/** The kernel prints an address as 32-bit words in the machine's own byte order. */
function fromKernel(hexadecimal: string): string {
  return ipaddr.process(ipaddr.fromByteArray([...Buffer.from(hexadecimal, 'hex').swap32()]).toString()).toString();
}

export async function resolveOnHost(host: Host, name: string): Promise<string[]> {
  const found = ipaddr.isValid(name) ? [name] : (await host.exec(['getent', 'ahosts', '--', name])).stdout.match(/^\S+/gm);
  return found?.map((address) => ipaddr.process(address).toString()) ?? fail(`The host cannot resolve the name '${name}'.`);
}

export interface Drain {
  readonly addresses: readonly string[];
  readonly port: number;
  readonly states: readonly string[];
  readonly excluded: readonly string[];
}

export async function isDrained(host: Host, { addresses, port, states, excluded }: Drain): Promise<boolean> {
  const { stdout } = await host.exec(['cat', '/proc/net/tcp', '/proc/net/tcp6']);
  if (!stdout) fail('state=drained needs /proc/net/tcp, which this host lacks.');
  const anyAddress = addresses.some((address) => address === '0.0.0.0' || address === '::');
  return ![...stdout.matchAll(/^ *\d+: (\w+):(\w+) (\w+):\w+ (\w+)/gm)].some(
    ([, local = '', localPort = '', remote = '', state = '']) =>
      Number.parseInt(localPort, 16) === port &&
      states.includes(TCP_STATES[Number.parseInt(state, 16) - 1] ?? '') &&
      (anyAddress || addresses.includes(fromKernel(local))) &&
      !excluded.includes(fromKernel(remote)),
  );
}
