import { randomBytes } from 'node:crypto';
import { Handshake, type Route } from '../session/start-shell.ts';
import type { Channel, Transport } from '../transports/transport.ts';

/** Makes three named pipes in a private folder, prints its path, and connects them to its own input and output. */
const BRIDGE = `for base in "\${TMPDIR:-/tmp}" /tmp /var/tmp /dev/shm "$HOME"; do
  d=$base/$1; mkdir -m 700 "$d" 2>/dev/null && break; d=
done
[ -n "$d" ] && mkfifo "$d/in" "$d/out" "$d/err" || { echo; exit 1; }
echo "$d"
exec 3<&0
cat <&3 >"$d/in" 2>/dev/null & feeder=$!
cat "$d/err" >&2 & errors=$!
cat "$d/out"; wait $errors; kill $feeder 2>/dev/null; exit`;

function firstLine(channel: Channel): Promise<string> {
  let text = '';
  return new Promise((resolve) => {
    const listen = (chunk: Buffer): void => {
      text += chunk.toString();
      if (!text.includes('\n') && text.length < 4096) return;
      channel.stdout.off('data', listen).pause();
      resolve(text.trimEnd());
    };
    channel.stdout.on('data', listen).resume();
    void channel.ended.then(() => resolve(''));
  });
}

/**
 * Becomes another user where that takes a terminal. A terminal merges and alters what passes through it, so it carries only
 * the password: the shell's own input and output go through named pipes to a second, plain channel.
 */
export async function startOnTerminal(transport: Transport, route: Route): Promise<Channel> {
  const login = new Handshake({ ...route, become: undefined, guarded: false });
  const bridge = await transport.open(login.argv);
  await login.complete(bridge);
  bridge.stdin.write(`{ set -- tsible-${randomBytes(8).toString('hex')}; ${BRIDGE}; }\n`);
  const folder = await firstLine(bridge);
  let keyboard: Channel | undefined;
  const close = (): void => {
    bridge.close();
    keyboard?.close();
  };
  try {
    if (!folder) throw route.become?.explain('there is no writable temporary folder for the pipes that a terminal needs', 1);
    const handshake = new Handshake(route);
    // The pipes wait on spare descriptors, so that the folder can go at once. This shell stays, to hold the terminal open.
    const connect = 'exec 3<"$0/in" 4>"$0/out" 5>"$0/err"; rm -rf "$0"; "$@" <&3 >&4 2>&5 3<&- 4>&- 5>&-; exit';
    const terminal = await transport.open([route.executable, '-c', connect, folder, ...handshake.argv], { terminal: true, urgent: true });
    keyboard = terminal;
    const listen = (chunk: Buffer): void => handshake.hear(chunk.toString(), terminal);
    terminal.stdout.on('data', listen).resume();
    terminal.stderr.resume();
    const ended = Promise.all([terminal.ended, bridge.ended]).then(([end]) => end);
    const channel = { stdin: bridge.stdin, stdout: bridge.stdout, stderr: bridge.stderr, ended, close };
    await handshake.complete(channel);
    // No command gets the password by printing a prompt.
    terminal.stdout.off('data', listen).resume();
    return channel;
  } catch (error) {
    close();
    throw error;
  }
}
