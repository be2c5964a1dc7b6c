// Speed on a real host comes down to round trips and processes, which unlike time can be held to a number.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { COMPARISONS } from '../../bench/workloads.ts';
import { folderWith, runCommand } from '../../support/playbook.ts';
import { useTestHosts } from '../../support/test-hosts.ts';

const { inventory } = useTestHosts();

/** The host and the controller share a private range of process ids, from which the controller's dozen threads also take. */
const lastPid = () => Number(readFileSync('/proc/sys/kernel/ns_last_pid', 'utf8'));

function costsOf({ files, args }) {
  const cwd = folderWith(files?.());
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'count-flights.cjs'))}` };
  const flags = ['-i', inventory, '-e', `inputs=${cwd}`, '--ssh-extra-args', '-o ServerAliveInterval=0'];
  return [1, 2].map(() => {
    const before = lastPid();
    const { status, output, read } = runCommand('tsible-playbook', [...flags, ...args], { cwd, env });
    assert.is(status, 0, output);
    return { flights: Number(read('flights')), processes: lastPid() - before };
  });
}

// The limits leave room for what the network splits, and for hosts with more disks and tools to gather facts on.
for (const [name, limits] of Object.entries({
  fleet: [
    { flights: 70, processes: 280 },
    { flights: 22, processes: 85 },
  ],
  tree: [
    { flights: 40, processes: 60 },
    { flights: 20, processes: 40 },
  ],
})) {
  test(`the first run and the repeat of the benchmark '${name}' stay within their costs`, () => {
    const costs = costsOf(COMPARISONS[name]);
    const isWithin = costs.every((cost, run) => Object.entries(cost).every(([kind, count]) => count > 0 && count <= limits[run][kind]));
    assert.ok(isWithin, `${JSON.stringify(costs)} is not within ${JSON.stringify(limits)}`);
  });
}

test.run();
