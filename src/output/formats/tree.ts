import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../errors/errors.ts';
import { formatJson } from '../../values/json.ts';
import type { Display } from '../display.ts';
import type { Output } from '../output.ts';
import { shownResult } from '../results.ts';

/** Each host's result, in a file of the host's name. */
export function treeOutput(folder: string, display: Display): Output {
  mkdirSync(folder, { recursive: true });
  return {
    handle(event) {
      if (event.type !== 'result' || event.status === 'skipped') return;
      const text = formatJson(shownResult(event, display.verbosity), { sortKeys: true, ensureAscii: false });
      try {
        writeFileSync(join(folder, event.host.replaceAll('/', '_')), text);
      } catch (error) {
        display.warning({ message: `Unable to write to ${event.host}'s file: ${messageOf(error)}` });
      }
    },
  };
}
