import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import type { ReadStream, WriteStream } from 'node:tty';
import { harmless } from '../output/terminal.ts';
import type { PromptRequest } from '../sdk/module.ts';

/** A job in the background is stopped if it changes the terminal's mode. */
export function isInForeground(): boolean {
  if (existsSync('/proc/self/stat')) {
    const [, , group, , , terminalGroup] = readFileSync('/proc/self/stat', 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ');
    return group === terminalGroup;
  }
  const groups = execFileSync('ps', ['-o', 'pgid=', '-o', 'tpgid=', '-p', String(process.pid)], { encoding: 'utf8' });
  return new Set(groups.trim().split(/\s+/)).size === 1;
}

/** Reads key by key until one of the request's `keys`. */
export function readKeys(input: ReadStream, output: WriteStream, request: PromptRequest): Promise<string | undefined> {
  const { message, keys = [], hidden, signal } = request;
  const typed: string[] = [];
  input.setRawMode(true).setEncoding('utf8');
  output.write(harmless(message));
  return new Promise<string | undefined>((resolve) => {
    if (signal?.aborted) resolve(undefined);
    signal?.addEventListener('abort', () => resolve(undefined), { once: true });
    input
      .on('end', () => resolve(undefined))
      .on('data', (text: string) => {
        for (const character of text) {
          const key = character === '\n' ? '\r' : character.toLowerCase();
          if (keys.includes(key)) return resolve(key === '\r' ? typed.join('') : key);
          const erased = (key === '\x7f' || key === '\b') && typed.pop() !== undefined;
          const added = !/\p{Cc}/u.test(key) && typed.push(character) > 0;
          if (!hidden && (erased || added)) output.write(erased ? '\b \b' : character);
        }
      });
  }).finally(() => {
    if (!hidden && typed.length > 0) output.write('\n');
    input.setRawMode(false).destroy();
    output.destroy();
  });
}
