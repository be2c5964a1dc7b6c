import { fail, type FileContext, type FileStat, type Host, inRuns, messageOf, operand, str } from 'tsible/sdk';

/** A time to give a file. `stamp` is for `touch -t`; without it the time is now. */
interface Moment {
  readonly seconds: number;
  readonly stamp?: string;
}

/** A time that is missing is left as it is. */
export interface Times {
  readonly mtime?: Moment;
  readonly atime?: Moment;
}

export interface TimeOptions {
  readonly modification_time?: string;
  readonly modification_time_format: string;
  readonly access_time?: string;
  readonly access_time_format: string;
}

const TO_SECONDS = `date -d "$1" +%s 2>/dev/null || date -j -f '%Y-%m-%d %H:%M:%S' "$1" +%s`;

/** The text is a wall-clock time on the host, so the host is asked what instant that is. */
async function readMoment({ host, task }: FileContext, text: string, format: string): Promise<Moment | undefined> {
  if (text === 'preserve') return undefined;
  if (text === 'now') return { seconds: Date.now() / 1000 };
  const refuse = (reason: string): never => fail(`Error while obtaining timestamp for time ${text} using format ${format}: ${reason}`);
  let clock = '';
  try {
    clock = str(task.templates.filter('ansible.builtin.to_datetime', text, [format])).slice(0, 'YYYY-MM-DD hh:mm:ss'.length);
  } catch (error) {
    refuse(messageOf(error));
  }
  const { rc, stdout, stderr } = await host.script(TO_SECONDS, [clock]);
  return rc ? refuse(stderr.trim()) : { seconds: Number(stdout), stamp: clock.replace(/\D/g, '').replace(/..$/, '.$&') };
}

export async function readTimes(context: FileContext, options: TimeOptions, fallback: 'now' | 'preserve'): Promise<Times> {
  const [mtime, atime] = await Promise.all([
    readMoment(context, options.modification_time ?? fallback, options.modification_time_format),
    readMoment(context, options.access_time ?? fallback, options.access_time_format),
  ]);
  return { mtime, atime };
}

/** The names of the times that would change. */
export function staleTimes(stat: FileStat, times: Times): (keyof Times)[] {
  return (['mtime', 'atime'] as const).filter((key) => times[key] && (!times[key].stamp || times[key].seconds !== stat[key]));
}

export async function setTimes(host: Host, paths: readonly string[], { mtime, atime }: Times): Promise<void> {
  const at = ({ stamp }: Moment): string[] => (stamp ? ['-t', stamp] : []);
  // Setting both to now needs only leave to write, whereas setting one needs ownership.
  const together = mtime && atime && mtime.stamp === atime.stamp;
  const apart = [mtime && ['-m', ...at(mtime)], atime && ['-a', ...at(atime)]].filter((flags) => flags !== undefined);
  const passes = together ? [at(mtime)] : apart;
  await Promise.all(
    passes.flatMap((flags) =>
      inRuns(paths, (path) => path.length).map(async (run) => {
        const { rc, stderr } = await host.exec(['touch', '-c', ...flags, ...run.map(operand)]);
        if (rc) fail(`Error while updating modification or access time: ${stderr.trim()}`, { path: run[0] });
      }),
    ),
  );
}
