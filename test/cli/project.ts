import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { split } from 'shlex';

export const BIN = join(import.meta.dirname, '../../bin/tsible');

const folders = [];
process.on('exit', () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** A temporary folder that holds these files. Those that start with `#!` are executable. */
export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'tsible-cli-')));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}

/** Runs a line such as `NAME=value playbook site.yml`, with the folder's path shown as `$HERE`. */
export function runIn(folder, line, { input = '', prefix = BIN } = {}) {
  const words = split(line);
  const env = { PATH: process.env.PATH, HOME: folder, LC_ALL: 'C.UTF-8' };
  while (words[0].includes('=')) Object.assign(env, Object.fromEntries([words.shift().split(/=(.*)/s, 2)]));
  const [command, ...args] = words;
  const program = command === 'adhoc' ? prefix : `${prefix}-${command}`;
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: folder, env, input, encoding: 'utf8', detached: true });
  return { status, stdout: stdout.replaceAll(folder, '$HERE'), stderr: stderr.replaceAll(folder, '$HERE') };
}
