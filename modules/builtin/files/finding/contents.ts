import {
  type Codec,
  codecFor,
  compileRegex,
  type FileStat,
  type Host,
  inRuns,
  linesOf,
  messageOf,
  operand,
  UnreachableError,
} from 'tsible/sdk';
import { readFiles } from '../read-files.ts';

/** How much file content is in memory at a time. */
const BATCH_BYTES = 16 * 1024 * 1024;

export interface ContentTest {
  readonly contains: string;
  readonly read_whole_file: boolean;
  readonly encoding?: string;
  /** Hears of each file that is not in `encoding`. */
  readonly onUndecodable: (path: string, reason: string) => void;
}

/** The files whose text passes the test. One that cannot be read does not. */
export async function filterByContent(host: Host, files: readonly FileStat[], test: ContentTest): Promise<FileStat[]> {
  const codec = await codecFor(test.encoding).catch((error: unknown) => {
    for (const { path } of files) test.onUndecodable(path, messageOf(error));
  });
  return codec ? passing(host, files, test, codec) : [];
}

async function passing(host: Host, files: readonly FileStat[], test: ContentTest, codec: Codec): Promise<FileStat[]> {
  const pattern = compileRegex(test.contains);
  const passes = (bytes: Buffer): boolean => {
    const text = codec.decode(bytes).replace(/\r\n?/g, '\n');
    return test.read_whole_file ? pattern.search(text) !== undefined : linesOf(text).some((line) => pattern.match(line));
  };

  function isValid(bytes: Buffer): boolean {
    try {
      return !/\p{Surrogate}/u.test(codec.decode(bytes));
    } catch {
      return false;
    }
  }

  async function passesByLines(path: string): Promise<boolean> {
    let passed = false;
    const pending: Buffer[] = [];
    await host.exec(['cat', operand(path)], {
      onStdout(chunk) {
        const end = chunk.lastIndexOf('\n') + 1;
        if (passed) return;
        if (end) passed = passes(Buffer.concat([...pending.splice(0), chunk.subarray(0, end)]));
        pending.push(chunk.subarray(end));
      },
    });
    return passed || passes(Buffer.concat(pending));
  }

  const readOne = (path: string): Promise<Buffer | undefined> =>
    host.read(path).catch((error: unknown) => {
      if (error instanceof UnreachableError) throw error;
      return undefined;
    });

  function check(path: string, bytes: Buffer | undefined): boolean {
    if (!bytes) return false;
    if (!test.encoding || isValid(bytes)) return passes(bytes);
    test.onUndecodable(path, `Failed to read the file ${path} due to an encoding error. current encoding: ${test.encoding}`);
    return false;
  }

  const kept: FileStat[] = [];
  for (const batch of inRuns(files, ({ size }) => size, BATCH_BYTES)) {
    // A file that is larger than a batch has one to itself.
    const [first] = batch as [FileStat];
    if (first.size > BATCH_BYTES && !test.read_whole_file && !test.encoding) {
      if (await passesByLines(first.path)) kept.push(first);
      continue;
    }
    const contents = await readFiles(host, batch, readOne);
    for (const [index, file] of batch.entries()) if (check(file.path, contents[index])) kept.push(file);
  }
  return kept;
}
