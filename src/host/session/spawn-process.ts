import { TsibleError } from '../../errors/errors.ts';
import type { HostProcess } from '../shell.ts';
import type { StartShell } from './session.ts';
import { type Command, execLine, preamble } from './wire.ts';

export type StartedProcess = Omit<HostProcess, 'ref' | 'unref'>;

const KEPT_STDERR = 65_536;
const STARTED = '\x1estarted\n';

/** Turns a new shell into the program. Its input is held until the shell has stopped reading. */
export async function spawnProcess(start: StartShell, command: Command): Promise<StartedProcess> {
  const line = Buffer.from(`{ ${preamble(command)}printf '${STARTED}' >&2; ${execLine(command.words)}; }\n`, 'latin1');
  const channel = await start(({ stdin }) => stdin.write(line));
  let stderr = '';
  const ended = channel.ended.then(({ rc = -1, reason = '' }) => {
    channel.close();
    return { rc, stderr: stderr.replace(STARTED, '') + reason };
  });
  await new Promise<void>((resolve, reject) => {
    channel.stderr
      .setEncoding('utf8')
      .on('data', (text: string) => {
        stderr = (stderr + text).slice(-KEPT_STDERR);
        if (stderr.includes(STARTED)) resolve();
      })
      .resume();
    void ended.then((end) => reject(new TsibleError(`Could not start ${command.words[0]}: ${end.stderr}`)));
  });
  // A stream that was paused by hand would not start for a `data` listener.
  channel.stdout.on('newListener', (event) => event === 'data' && process.nextTick(() => channel.stdout.resume()));
  return { write: (bytes) => void channel.stdin.write(bytes), stdout: channel.stdout, ended, close: () => channel.close() };
}
