import { spawnSync } from 'node:child_process';
import { decodeText, defineLookup, type Lookup, str, strip, TsibleError } from 'tsible/sdk';

export const MAX_OUTPUT = 256 * 1024 * 1024;

export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/(?:\r\n?|\n)$/, '').split(/\r\n?|\n/);
}

function commandLookup(name: string, summary: string, read: (output: string) => string[]): Lookup {
  return defineLookup({
    name,
    summary,
    exact: true,
    openEnded: true,
    run: (terms, _args, { surroundings }) =>
      terms.map(str).flatMap((command) => {
        const { error, status, signal, stdout } = spawnSync('/bin/sh', ['-c', command], {
          cwd: surroundings.baseDirectory,
          stdio: ['ignore', 'pipe', 'inherit'],
          maxBuffer: MAX_OUTPUT,
        });
        if (error || status !== 0) {
          throw new TsibleError(`lookup_plugin.${name}(${command}) returned ${status ?? signal}`, { cause: error });
        }
        return read(decodeText(stdout));
      }),
  });
}

export const pipe = commandLookup('pipe', 'The output of shell commands on the controller.', (output) => [
  strip(output, undefined, 'right'),
]);
export const lines = commandLookup('lines', 'The lines that shell commands on the controller print.', linesOf);
