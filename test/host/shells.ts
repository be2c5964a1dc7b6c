import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/playbook.ts';

function busyboxShell() {
  const program = ['/bin/busybox', '/usr/bin/busybox'].find(existsSync);
  if (!program) return [];
  const link = join(folderWith(), 'sh');
  symlinkSync(program, link);
  return [['busybox', link]];
}

/** Name and path of each POSIX shell that this machine has. */
export const SHELLS = [
  ...[
    ['dash', '/bin/dash'],
    ['bash', '/bin/bash'],
  ].filter(([, path]) => existsSync(path)),
  ...busyboxShell(),
];
