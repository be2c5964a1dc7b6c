// Times one workload with one engine. As a program it does so beside test hosts, and leaves the runs in a file.
//   tsx test/bench/measure.ts FILE WORKLOAD ENGINE RUNS
import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../support/playbook.ts';
import { runBesideHosts, useTestHosts } from '../support/test-hosts.ts';
import { ENGINES } from './engines.ts';
import { COMPARISONS, SCALE } from './workloads.ts';

const WORKLOADS = { ...COMPARISONS, ...SCALE };

/** node1, whose sshd has the default `MaxStartups`, is the bastion. */
function bastionArguments(folder) {
  const { address, key, knownHosts } = useTestHosts();
  const config = `Host bastion\n HostName ${address()}\n User root\n IdentityFile ${key}\n UserKnownHostsFile ${knownHosts}\n`;
  writeFileSync(join(folder, 'ssh_config'), config);
  return ['-e', JSON.stringify({ ansible_ssh_extra_args: `-F ${folder}/ssh_config -J bastion` })];
}

/** Times a command, whose output goes to the file `log` and must match `expected`. Every run opens its own connections. */
export function timeCommand([program, ...args], { cwd, env, expected = / ok=\d/ }) {
  const base = { PATH: process.env.PATH, HOME: cwd, LC_ALL: 'C.UTF-8', ANSIBLE_SSH_CONTROL_PATH_DIR: mkdtempSync(join(cwd, 'cp')) };
  const log = openSync(join(cwd, 'log'), 'w');
  const started = performance.now();
  const { status } = spawnSync(program, args, { cwd, env: { ...base, ...env }, stdio: ['ignore', log, log] });
  const seconds = (performance.now() - started) / 1000;
  closeSync(log);
  const output = readFileSync(join(cwd, 'log'), 'utf8');
  if (status !== 0 || !expected.test(output)) return { seconds, error: `status ${status}: ${output.slice(-1500)}` };
  const recap = output
    .match(/^\S+ +: ok=.*$/gm)
    ?.map((row) => row.trim().replace(/ +/g, ' '))
    .toSorted()
    .join('\n');
  return { seconds, recap };
}

function timeRuns(name, engine, count) {
  const { files, prepare, hosts, args, bastion, openFiles, expected } = WORKLOADS[name];
  const cwd = folderWith({ 'ansible.cfg': '', ...files?.() });
  prepare?.(cwd, useTestHosts());
  const watchesMemory = name in SCALE;
  const argv = [
    ...(openFiles ? ['sh', '-c', `ulimit -n ${openFiles}; exec "$@"`, 'sh'] : []),
    ...ENGINES[engine].argv,
    ...(hosts ? ['-i', process.env.TEST_INVENTORY, '-e', `inputs=${cwd}`] : []),
    ...(bastion ? bastionArguments(cwd) : []),
    ...args,
  ];
  const preload = watchesMemory ? { NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'peak-memory.cjs'))}` } : {};
  return Array.from({ length: count }, () => {
    const run = timeCommand(argv, { cwd, env: { ...preload, ...ENGINES[engine].env }, expected });
    return watchesMemory && !run.error ? { ...run, megabytes: Number(readFileSync(join(cwd, 'peak-kilobytes'), 'utf8')) / 1024 } : run;
  });
}

/** Each call gets fresh hosts, so its first run converges them. */
export async function measure(name, engine, count) {
  const { hosts } = WORKLOADS[name];
  if (!hosts) return timeRuns(name, engine, count);
  const file = join(folderWith(), 'runs.json');
  await runBesideHosts([process.execPath, ...process.execArgv, import.meta.filename, file, name, engine, String(count)], hosts);
  return JSON.parse(readFileSync(file, 'utf8'));
}

if (process.argv[1] === import.meta.filename) {
  const [file, name, engine, count] = process.argv.slice(2);
  writeFileSync(file, JSON.stringify(timeRuns(name, engine, Number(count))));
}
