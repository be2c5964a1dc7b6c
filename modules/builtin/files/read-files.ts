import { encodeText, type FileStat, type Host, inRuns, operand } from 'tsible/sdk';

/** Cuts what `tail` printed for several files. Nothing unless each file had the size that it was listed with. */
function cutOutput(output: Buffer, files: readonly FileStat[]): Buffer[] | undefined {
  const contents: Buffer[] = [];
  let at = 0;
  for (const { path, size } of files) {
    const header = encodeText(`${at ? '\n' : ''}==> ${operand(path)} <==\n`);
    const start = at + header.length;
    if (!header.equals(output.subarray(at, start))) return undefined;
    at = start + size;
    contents.push(output.subarray(start, at));
  }
  return at === output.length ? contents : undefined;
}

/**
 * The bytes of files that were just listed, with one process for many. `readOne` takes over where that cannot be trusted, as for a
 * file that is unreadable, growing or in /proc.
 */
export async function readFiles(
  host: Host,
  files: readonly FileStat[],
  readOne: (path: string) => Promise<Buffer | undefined>,
): Promise<(Buffer | undefined)[]> {
  const runs = inRuns(files, ({ path }) => path.length).map(async (run) => {
    const reply = run.length > 1 ? await host.exec(['tail', '-c', '+1', ...run.map(({ path }) => operand(path))]) : undefined;
    return (reply?.rc === 0 && cutOutput(reply.stdoutBytes, run)) || Promise.all(run.map(({ path }) => readOne(path)));
  });
  return (await Promise.all(runs)).flat();
}
