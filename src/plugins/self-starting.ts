import { readFileSync } from 'node:fs';
import type { Located } from './find/located.ts';

const WAITS_TO_BE_NAMED = /(REQUIRES|NEEDS)_(ENABLED|WHITELIST)\s*=\s*True|CALLBACK_TYPE\s*=\s*['"]stdout/;

/** Whether Ansible would run this Python vars or callback plugin of a project without being asked to. */
export function startsByItself({ file, definition }: Located): boolean {
  if (file === undefined || definition) return false;
  const source = readFileSync(file, 'utf8');
  return /\b(Vars|Callback)Module\b/.test(source) && !WAITS_TO_BE_NAMED.test(source);
}
