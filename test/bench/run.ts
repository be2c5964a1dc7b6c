// Prints the tables of docs/performance.md, a row at a time. Workloads with hosts need root.
//   npm run bench -- [--repeats N] [--peer-repeats N] [--peers ansible,mitogen|none] [WORKLOAD... | compare | scale]
//   ROLES_MIRROR=DIR adds the workload `web`, whose public roles are the git directories DIR/OWNER+NAME/repo
//   npm run bench -- wide ..., for which see wide/run.ts
import { parseArgs } from 'node:util';
import { ENGINES } from './engines.ts';
import { measure } from './measure.ts';
import { failed, heading, row, time, times } from './table.ts';
import { COMPARISONS, SCALE } from './workloads.ts';

if (process.argv[2] === 'wide') {
  await import('./wide/run.ts');
  process.exit();
}

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    repeats: { type: 'string', default: '5' },
    'peer-repeats': { type: 'string', default: '1' },
    peers: { type: 'string', default: 'ansible,mitogen' },
  },
});
const SETS = { compare: Object.keys(COMPARISONS), scale: Object.keys(SCALE) };
const chosen = (positionals.length > 0 ? positionals : Object.keys(SETS)).flatMap((name) => SETS[name] ?? name);
const peerNames = options.peers === 'none' ? [] : options.peers.split(',');
const unknown = [...chosen.filter((name) => !(name in COMPARISONS || name in SCALE)), ...peerNames.filter((name) => !(name in ENGINES))];
if (unknown.length > 0) {
  console.error(`Unknown: ${unknown.join(', ')}. The workloads are ${Object.values(SETS).flat().join(', ')}.`);
  process.exit(2);
}

const median = (runs) => runs.toSorted((a, b) => a.seconds - b.seconds)[runs.length >> 1];

/** Without hosts there is nothing to converge, so every run is a repeat. */
async function firstAndRepeat(name, engine) {
  const firsts = COMPARISONS[name].hosts ? 1 : 0;
  const runs = await measure(name, engine, firsts + Number(options[engine === 'tsible' ? 'repeats' : 'peer-repeats']));
  return { first: runs[0], repeat: median(runs.slice(firsts)), error: runs.find((run) => run.error)?.error };
}

async function compare(names) {
  const peers = peerNames.map((name) => ({ name, title: ENGINES[name].title() })).filter(({ title }) => title);
  heading(['Workload', 'Run', 'tsible', ...peers.map(({ title }) => title)]);
  for (const name of names) {
    const { hosts, without } = COMPARISONS[name];
    const engines = ['tsible', ...peers.map((peer) => peer.name)];
    const results = {};
    for (const engine of engines) if (engine !== without) results[engine] = await firstAndRepeat(name, engine);
    for (const run of hosts ? ['first', 'repeat'] : ['repeat']) {
      const own = results.tsible[run];
      const cell = (engine) => {
        if (engine === without) return '';
        const { error } = results[engine];
        const { seconds, recap } = results[engine][run];
        if (error || recap !== own.recap) return failed(name, engine, error ?? `its recap is\n${recap}\nand that of tsible\n${own.recap}`);
        return engine === 'tsible' ? time(seconds) : `${time(seconds)} (${times(seconds, own.seconds)})`;
      };
      row([`\`${name}\``, run, ...engines.map(cell)]);
    }
  }
}

async function scale(names) {
  heading(['Case', 'Time', 'Peak memory']);
  for (const name of names) {
    const [{ seconds, megabytes, error }] = await measure(name, 'tsible', 1);
    row([SCALE[name].label, ...(error ? [failed(name, 'tsible', error), ''] : [time(seconds), `${Math.round(megabytes)} MB`])]);
  }
}

for (const [print, set] of [
  [compare, COMPARISONS],
  [scale, SCALE],
]) {
  const names = chosen.filter((name) => name in set);
  if (names.length > 0) await print(names);
}
