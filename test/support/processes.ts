import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';

/** Whether a process exists and is neither dead nor frozen. */
export const isRunning = (pid) => /^[RSD]/.test(stateOf(pid));
export const isGone = (pid) => /^Z?$/.test(stateOf(pid));

function stateOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'latin1')
      .replace(/^.*\) /s, '')
      .charAt(0);
  } catch {
    return '';
  }
}

/** Waits until `holds` does. The limit is only there to end a test that has failed. */
export async function eventually(holds, message) {
  for (let tries = 0; tries < 3000 && !holds(); tries++) await sleep(20);
  assert.ok(holds(), message);
}
