import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, ROOT } from './playbook.ts';

/** The code blocks of a page of the docs that have a `title`, by that title. */
export function filesIn(page) {
  const blocks = readFileSync(join(ROOT, 'docs', page), 'utf8').matchAll(/^```\w+ title="(.+)"\n([^]*?)^```$/gm);
  return Object.fromEntries(Array.from(blocks, ([, name, code]) => [name, code]));
}

/** A folder of these files, in which this checkout is installed. */
export function projectWith(files) {
  const folder = folderWith(files);
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/tsible'));
  return folder;
}
