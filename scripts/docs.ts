// Writes docs/reference and completions/ from the built commands.
//   tsx scripts/docs.ts [--check]    --check writes nothing, and fails if they are stale
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import manifest from '../package.json' with { type: 'json' };
import { completionFiles } from './completions.ts';
import { type Ask, referencePages } from './reference.ts';

const root = join(import.meta.dirname, '..');
const isCheck = process.argv.includes('--check');

// An empty home and no search paths keep this machine's own plugins out.
const home = mkdtempSync(join(tmpdir(), 'tsible-docs-'));
process.on('exit', () => rmSync(home, { recursive: true }));
writeFileSync(
  join(home, 'ansible.cfg'),
  `[defaults]\n${['library', 'filter_plugins', 'test_plugins', 'lookup_plugins'].map((key) => `${key}=none\n`).join('')}`,
);
const ask: Ask = async (command, ...args) =>
  (
    await promisify(execFile)(process.execPath, [join(root, 'bin', command), ...args], {
      cwd: home,
      env: { HOME: home },
      maxBuffer: 1 << 26,
    })
  ).stdout;

const [reference, completions] = await Promise.all([referencePages(ask), completionFiles(ask, Object.keys(manifest.bin))]);
for (const [folder, files] of [
  ['docs/reference', reference],
  ['completions', completions],
] as const) {
  mkdirSync(join(root, folder), { recursive: true });
  for (const name of new Set([...files.keys(), ...readdirSync(join(root, folder))])) {
    const [path, text] = [join(root, folder, name), files.get(name)];
    if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
    if (isCheck) {
      console.error(`${folder}/${name} is stale. Run: npm run docs`);
      process.exitCode = 1;
    } else if (text === undefined) rmSync(path);
    else writeFileSync(path, text);
  }
}
