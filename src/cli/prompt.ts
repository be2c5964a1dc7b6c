import { openSync, readSync } from 'node:fs';
import { harmless, writeAll } from '../output/terminal.ts';
import type { PromptRequest } from '../sdk/module.ts';
import { isInForeground, readKeys } from './keys.ts';
import { interruptibly } from './signals.ts';

function openTerminal(): number | undefined {
  try {
    return openSync('/dev/tty', 'r+');
  } catch {
    return undefined;
  }
}

/** One byte at a time, so that the rest is left for the next question or command. */
function readInputLine(): string | undefined {
  const bytes: number[] = [];
  const byte = Buffer.alloc(1);
  while (readSync(0, byte) === 1) {
    if (byte[0] === 10) return Buffer.from(bytes).toString().replace(/\r$/, '');
    bytes.push(byte[0]!);
  }
  return bytes.length > 0 ? Buffer.from(bytes).toString() : undefined;
}

/** Asks on the terminal, or on standard input if there is none. Nothing comes back at the end of input or once aborted. */
export async function ask(request: PromptRequest): Promise<string | undefined> {
  const { message, hidden, signal, keys } = request;
  if (signal?.aborted || (keys && !isInForeground())) return undefined;
  const descriptor = openTerminal();
  if (descriptor === undefined) {
    writeAll('stderr', `${harmless(message)}\n`);
    return interruptibly(readInputLine);
  }
  const [{ createInterface }, { ReadStream, WriteStream }] = await Promise.all([import('node:readline'), import('node:tty')]);
  const [input, output] = [new ReadStream(descriptor), new WriteStream(openTerminal()!)];
  if (keys) return readKeys(input, output, request);
  // The terminal itself echoes a visible answer: readline would surround the question with codes that ansible-runner does not expect.
  const reader = createInterface({ input, terminal: Boolean(hidden), historySize: 0, signal });
  try {
    return await new Promise((resolve) => {
      reader.on('line', resolve).on('close', () => resolve(undefined));
      // For a hidden answer the terminal is raw, so Ctrl-C arrives as a key.
      reader.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
      output.write(harmless(message));
    });
  } finally {
    reader.close();
    if (hidden || signal?.aborted) output.write('\n');
    input.destroy();
    output.destroy();
  }
}
