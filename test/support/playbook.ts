import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

const folders = [];
process.on('exit', () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** A temporary folder that holds these files (path -> content) until the process ends. Scripts are executable. */
export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'tsible-test-')));
  folders.push(folder);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}

const CACHE = folderWith();

/** Runs a built command, such as `tsible-playbook`, in a folder, away from the user's own settings. */
export function runCommand(name, args, { cwd, env = {}, input = '' }) {
  const inherited = Object.entries(process.env).filter(([key]) => !/^(ANSIBLE|TSIBLE)_/.test(key));
  const { status, stdout, stderr } = spawnSync(process.execPath, [join(ROOT, 'bin', name), ...args], {
    cwd,
    input,
    encoding: 'utf8',
    timeout: 60_000,
    maxBuffer: 1 << 28,
    env: { ...Object.fromEntries(inherited), HOME: cwd, XDG_CACHE_HOME: CACHE, PWD: cwd, ...env },
  });
  return { status, stdout, stderr, output: stdout + stderr, folder: cwd, read: (path) => readFileSync(join(cwd, path), 'utf8') };
}

/** Runs `site.yml` of these files on local hosts: those in the file `hosts`, or else one named `a`. */
export function runPlaybook(files, { args = [], env = {}, folder = folderWith({ hosts: 'a\n', ...files }) } = {}) {
  return runCommand('tsible-playbook', ['-c', 'local', '-i', 'hosts', ...args, 'site.yml'], { cwd: folder, env });
}

/** Runs a list of tasks, given as YAML, on one local host. */
export function runTasks(tasks, { files = {}, ...options } = {}) {
  const site = '- hosts: all\n  gather_facts: false\n  tasks:\n    - import_tasks: tasks.yml\n';
  return runPlaybook({ 'site.yml': site, 'tasks.yml': tasks, ...files }, options);
}
