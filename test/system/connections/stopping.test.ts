import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { test } from 'uvu';
import { interrupt } from '../../support/interruption.ts';
import { useFleet } from './fleet.ts';

const fleet = useFleet({ count: 4 });
const ways = {
  node1: '',
  node2: 'ansible_become=true',
  node3: 'ansible_become=true ansible_ssh_executable=/usr/bin/ssh',
  node4: 'ansible_become=true ansible_become_flags=-i',
};

test.before(() => {
  const lines = Object.entries(ways).map(([host, variables]) => `${host} ${variables}\n`);
  writeFileSync(`${fleet.home}/ways`, lines.join(''));
});

for (const signal of ['SIGINT', 'SIGKILL']) {
  test(`${signal} stops commands over ssh and under sudo, and spares daemons and async jobs`, () => {
    const [hosts, notes] = [Object.keys(ways), `/tmp/${signal}`];
    for (const host of hosts) {
      mkdirSync(fleet.path(host, notes));
      chmodSync(fleet.path(host, notes), 0o777);
    }
    return interrupt({ signals: [signal], hosts, args: ['-i', fleet.inventory, '-i', `${fleet.home}/ways`], notes, locate: fleet.path });
  });
}

test.run();
