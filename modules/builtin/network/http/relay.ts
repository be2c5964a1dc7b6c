import { Duplex } from 'node:stream';
import { finished } from 'node:stream/promises';
import { fail, type Host } from 'tsible/sdk';
import { NoAnswer } from './exchange.ts';

// Each of these joins its standard streams to a socket, and first prints one byte to say that it has connected.
const PERL = String.raw`use IO::Socket; use IO::Select;
my ($name, $port) = @ARGV;
my $class = eval { require IO::Socket::IP } ? "IO::Socket::IP" : "IO::Socket::INET";
my $socket = ($port eq "" ? IO::Socket::UNIX->new(Peer => $name) : $class->new(PeerAddr => $name, PeerPort => $port, Proto => "tcp"))
  or die(($@ || $!) . "\n");
$SIG{PIPE} = "IGNORE"; $| = 1; binmode STDIN; binmode STDOUT; print "+";
my $ready = IO::Select->new(\*STDIN, $socket);
while (1) {
  for my $from ($ready->can_read) {
    sysread($from, my $bytes, 65536) or exit;
    print { $from == $socket ? \*STDOUT : $socket } $bytes;
  }
}`;

const BASH = `exec 3<>"/dev/tcp/$1/$2" || exit
printf +
cat <&3 & reader=$!
{ cat >&3 && kill $reader; } <&0 >/dev/null 2>&1 &
wait $reader`;

const CHOOSE = `perl=$1 bash=$2; shift 2
if perl -MIO::Socket -MIO::Select -e 1 2>/dev/null; then exec perl -e "$perl" -- "$@"; fi
[ -n "$2" ] || exit 127
if command -v bash >/dev/null; then exec bash -c "$bash" bash "$@"; fi
command -v nc >/dev/null || exit 127
printf +; exec nc "$@"`;

/** A socket whose far end is opened by the host: to `address` and `port`, or with no port, to the Unix socket at `address`. */
export async function openRelay(host: Host, address: string, port: string, onTraffic: () => void): Promise<Duplex> {
  if (address.startsWith('-')) throw NoAnswer.connecting('bad hostname');
  const relay = await host.spawn(['sh', '-c', CHOOSE, 'sh', PERL, BASH, address, port]);
  let greeted = false;
  let answered = false;
  const socket = new Duplex({
    read: () => void relay.stdout.resume(),
    write(chunk: Buffer, _encoding, done) {
      relay.write(chunk);
      onTraffic();
      done();
    },
    destroy(error, done) {
      relay.close();
      done(error);
    },
  });
  relay.stdout.on('data', (chunk: Buffer) => {
    const bytes = greeted ? chunk : chunk.subarray(1);
    onTraffic();
    if (!greeted) socket.emit('connect');
    greeted = true;
    answered ||= bytes.length > 0;
    if (bytes.length > 0 && !socket.push(bytes)) relay.stdout.pause();
  });
  const finish = async () => {
    const { rc, stderr } = answered ? { rc: 0, stderr: '' } : await relay.ended;
    if (rc === 127)
      fail(`A request from the host needs ${port ? 'curl, perl, bash or nc' : 'curl or perl'} there, and it has none of them.`);
    if (rc !== 0)
      throw NoAnswer.connecting(
        stderr
          .trim()
          .split('\n')[0]
          ?.replace(/^.*connect: /, '') || 'Connection refused',
      );
    socket.push(null);
  };
  // A relay that could not start may have ended already.
  finished(relay.stdout, { writable: false })
    .then(finish)
    .catch((error: Error) => socket.destroy(error));
  return socket;
}
