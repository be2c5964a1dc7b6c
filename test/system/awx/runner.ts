import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, ROOT } from '../../support/playbook.ts';

const shims = folderWith();
symlinkSync(join(ROOT, 'bin/tsible-playbook'), join(shims, 'ansible-playbook'));
symlinkSync(join(ROOT, 'bin/tsible'), join(shims, 'ansible'));

const PATHS = { ansible: process.env.PATH, tsible: `${shims}:${process.env.PATH}` };

/** A private data directory with the playbook of fixtures/awx. */
export function sampleJob() {
  const folder = folderWith();
  cpSync(join(ROOT, 'fixtures/awx'), folder, { recursive: true });
  return folder;
}

/** Starts shell text in a job's folder, where `ansible-playbook` is that of the engine. */
export function start(engine, folder, script) {
  const env = { PATH: PATHS[engine], HOME: folder, LANG: 'C.UTF-8', TERM: 'xterm', ANSIBLE_ASYNC_DIR: join(folder, 'jobs') };
  return spawn('sh', ['-c', script], { cwd: folder, env, stdio: ['ignore', 'ignore', 'inherit'], timeout: 300_000 });
}

/** What the runner has kept of the job `job`. */
export function artifactsOf(folder) {
  const root = join(folder, 'artifacts', readdirSync(join(folder, 'artifacts')).includes('job') ? 'job' : '');
  const read = (path) => readFileSync(join(root, path), 'utf8');
  const names = readdirSync(join(root, 'job_events'));
  const events = names.filter((name) => !name.includes('partial')).map((name) => JSON.parse(read(`job_events/${name}`)));
  return { folder, read, events: events.sort((a, b) => a.counter - b.counter), status: read('status'), rc: Number(read('rc')) };
}

export async function run(engine, folder, args) {
  await once(start(engine, folder, `ansible-runner run . -i job ${args}`), 'close');
  return artifactsOf(folder);
}

/** As AWX does it: the job is packed, run elsewhere, and its events are streamed back. */
export async function runRemotely(engine, folder, args) {
  const worker = 'ansible-runner worker --private-data-dir "$PWD/../$(basename "$PWD")-worker" --delete';
  await once(start(engine, folder, `ansible-runner transmit . -i job ${args} | ${worker} | ansible-runner process . -i job`), 'close');
  return artifactsOf(folder);
}
