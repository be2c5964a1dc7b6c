// Faults and limits at full size, on real sshd. It needs root and a build.
//   tsx test/bench/connections.ts [HOSTS] [SCENARIO...]
import { bastionOptions, killDuringWrites, runShortOfFiles } from '../system/connections/crowds.ts';
import { useFleet } from '../system/connections/fleet.ts';

const count = Number(process.argv[2] ?? 250);
const fleet = useFleet({ count });
const proxies = bastionOptions(fleet);
const scenarios = {
  direct: () => runShortOfFiles(fleet, { count, openFiles: 256 }),
  jump: () => runShortOfFiles(fleet, { count, openFiles: 256, proxy: proxies.ProxyJump }),
  command: () => runShortOfFiles(fleet, { count, openFiles: 256, proxy: proxies.ProxyCommand }),
  kill: async () => `${await killDuringWrites(fleet, { count, writes: 50 })} hosts lost their connection`,
};

for (const name of process.argv.length > 3 ? process.argv.slice(3) : Object.keys(scenarios)) {
  const started = performance.now();
  const note = await scenarios[name]();
  console.log(`${name}: passed on ${count} hosts in ${((performance.now() - started) / 1000).toFixed(1)} s${note ? `; ${note}` : ''}`);
}
