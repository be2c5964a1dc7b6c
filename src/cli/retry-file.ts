import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, parse, resolve } from 'node:path';
import type { RunEvent } from '../engine/events.ts';
import { messageOf } from '../errors/errors.ts';
import type { Session } from './session.ts';

/** Watches a run, and lists the hosts that a playbook failed on in a file for `--limit`. */
export function retryFileWriter({ config, display }: Session): (event: RunEvent) => void {
  let playbook = '';
  return (event) => {
    if (event.type === 'playbook-start') playbook = resolve(config.cwd, event.file);
    if (event.type !== 'stats') return;
    const failed = [...event.hosts].filter(([, stats]) => stats.failed + stats.unreachable > 0).map(([name]) => `${name}\n`);
    if (failed.length === 0) return;
    const path = join(config.get('RETRY_FILES_SAVE_PATH') ?? dirname(playbook), `${parse(playbook).name}.retry`);
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, failed.sort().join(''));
      display.line(`\tto retry, use: --limit @${path}`);
    } catch (error) {
      display.warning({ message: `Could not create retry file '${path}': ${messageOf(error)}` });
    }
  };
}
