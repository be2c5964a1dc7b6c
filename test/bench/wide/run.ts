// Times every kind of work at a usual size and at ten times that. Cases on hosts need root.
//   npm run bench -- wide [--peers none] [--times N] [--costs] [CASE... | controller | hosts]
// --times multiplies the sizes. --costs adds processor time, processes and round trips, which a busy machine disturbs less.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { folderWith, ROOT } from '../../support/playbook.ts';
import { useTestHosts } from '../../support/test-hosts.ts';
import { ENGINES } from '../engines.ts';
import { play } from '../inputs.ts';
import { timeCommand } from '../measure.ts';
import { failed, heading, number, row, time, times } from '../table.ts';
import { CONTROLLER_CASES } from './controller-cases.ts';
import { HOST_CASES, PACKAGES, PREPARATION } from './host-cases.ts';

const { values: options, positionals } = parseArgs({
  args: process.argv.slice(3),
  allowPositionals: true,
  options: { peers: { type: 'string', default: 'ansible' }, times: { type: 'string', default: '1' }, costs: { type: 'boolean' } },
});
const COUNT_FLIGHTS = join(ROOT, 'test/system/speed/count-flights.cjs');
const CASES = { ...CONTROLLER_CASES, ...HOST_CASES };
const SETS = { controller: Object.keys(CONTROLLER_CASES), hosts: Object.keys(HOST_CASES) };
const chosen = (positionals.length > 0 ? positionals : Object.keys(SETS)).flatMap((name) => SETS[name] ?? name);
const unknown = chosen.filter((name) => !(name in CASES));
if (unknown.length > 0) {
  console.error(`Unknown: ${unknown.join(', ')}. The cases are ${Object.keys(CASES).join(', ')}.`);
  process.exit(2);
}

const hosts = chosen.some((name) => name in HOST_CASES) ? useTestHosts({ count: 2, systemd: true, debs: PACKAGES }) : undefined;
const peer = options.peers.split(',').includes('ansible') ? ENGINES.ansible.title() : undefined;
const NODES = { tsible: 'node1', ...(peer && { ansible: 'node2' }) };
for (const node of hosts ? Object.values(NODES) : []) hosts.sh(node, PREPARATION);

/** Beside test hosts, /proc shows their processes and no strangers. Otherwise only the time of this process's children counts. */
function costs() {
  const ticks = (hosts ? readdirSync('/proc').filter(Number) : ['self']).flatMap((id) => {
    try {
      return readFileSync(`/proc/${id}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 15);
    } catch {
      return [];
    }
  });
  const lastProcess = Number(readFileSync('/proc/sys/kernel/ns_last_pid', 'utf8'));
  return { seconds: ticks.reduce((sum, count) => sum + count / 100, 0), lastProcess };
}

function run(name, engine, size) {
  const { files, tasks, setup = '', command = '-playbook', args = [], program, expected, env } = CASES[name];
  const node = name in HOST_CASES && NODES[engine];
  const variables = { size, numbers: '{{ range(size) | list }}', work: '/srv/wide' };
  const cwd = folderWith({
    'ansible.cfg': '',
    hosts: 'node\n',
    ...(tasks && { 'site.yml': `${play(tasks.map((task) => `    - ${task}\n`).join(''))}  vars: ${JSON.stringify(variables)}\n` }),
    ...files?.(size),
  });
  if (node) hosts.sh(node, `rm -rf /srv/wide; mkdir /srv/wide; cd /srv/wide; size=${size}\n${setup}`);
  const target = node ? ['-i', hosts.inventory, '--limit', node, '--become'] : ['-i', 'hosts', '-c', 'local'];
  const words = typeof args === 'function' ? args(size) : args;
  const { command: commandOf, env: settings, collections } = ENGINES[engine];
  const argv = program
    ? [process.execPath, program, String(size)]
    : [...commandOf(command), ...(command === '-playbook' ? [...target, 'site.yml'] : []), ...words];

  const counting = node && options.costs ? { NODE_OPTIONS: `--require ${JSON.stringify(COUNT_FLIGHTS)}` } : undefined;
  const before = options.costs && costs();
  const outcome = timeCommand(argv, { cwd, expected, env: { ...settings, ...env, ...counting, ANSIBLE_COLLECTIONS_PATH: collections } });
  const after = options.costs && costs();
  const flights = counting && engine === 'tsible' && readFileSync(join(cwd, 'flights'), 'utf8');
  const started = flights ? `, ${number(after.lastProcess - before.lastProcess)} processes, ${flights} trips` : '';
  const recap = node ? outcome.recap?.replace(node, 'node') : outcome.recap;
  return { ...outcome, recap, cost: after && time(after.seconds - before.seconds) + started };
}

function peerCell(name, size, own) {
  const { seconds, recap, error } = run(name, 'ansible', size);
  if (error || recap !== own.recap) return failed(name, 'ansible', error ?? `its recap is\n${recap}\nand that of tsible\n${own.recap}`);
  return `${time(seconds)} (${times(seconds, own.seconds)})`;
}

const bySize = (title) => [`${title}, small`, `${title}, large`];
heading(['Case', 'Small', 'Large', ...bySize('tsible'), 'Growth', ...(options.costs ? bySize('Cost') : []), ...(peer ? bySize(peer) : [])]);
for (const name of chosen) {
  const { size, unit, peerSizes = 2 } = CASES[name];
  const sizes = [1, 10].map((factor) => size * factor * Number(options.times));
  const own = sizes.map((count) => run(name, 'tsible', count));
  row([
    `\`${name}\``,
    `${number(sizes[0])} ${unit}`,
    number(sizes[1]),
    ...own.map(({ seconds, error }) => (error ? failed(name, 'tsible', error) : time(seconds))),
    times(own[1].seconds, own[0].seconds),
    ...(options.costs ? own.map(({ cost }) => cost) : []),
    ...(peer ? sizes.map((count, index) => (index < peerSizes ? peerCell(name, count, own[index]) : '')) : []),
  ]);
}
