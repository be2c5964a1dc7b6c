import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith } from '../../support/playbook.ts';
import { useTestHosts } from '../../support/test-hosts.ts';
import { runRemotely } from './runner.ts';

const [HOSTS, WORKERS] = [40, 4];
const fleet = useTestHosts({ count: HOSTS, python: false });
const names = Array.from({ length: HOSTS }, (_, index) => `node${index + 1}`);

const SITE = `
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - copy: { content: "{{ inventory_hostname }}", dest: /etc/converged }
    - shell: echo {{ slice }} >> /etc/visits
`;

/** AWX gives each slice an inventory of every Nth host. */
function sliceJob(slice) {
  const isOthers = (line) => /^node\d+\b/.test(line) && names.indexOf(line.split(' ')[0]) % WORKERS !== slice;
  const hosts = readFileSync(fleet.inventory, 'utf8')
    .split('\n')
    .filter((line) => !isOthers(line))
    .join('\n');
  return folderWith({ 'inventory/hosts': hosts, 'project/site.yml': SITE, 'env/extravars': `slice: ${slice}` });
}

test('four workers, each with a slice of the hosts, converge every host exactly once', async () => {
  const jobs = await Promise.all(Array.from({ length: WORKERS }, (_, slice) => runRemotely('tsible', sliceJob(slice), '-p site.yml')));
  assert.equal(
    jobs.map(({ status }) => status),
    Array(WORKERS).fill('successful'),
  );
  const changed = jobs.flatMap(({ events }) => Object.entries(events.at(-1).event_data.changed));
  assert.equal(changed.sort(), names.map((name) => [name, 2]).sort());
  names.forEach((name, index) => {
    assert.is(readFileSync(fleet.path(name, '/etc/converged'), 'utf8'), name);
    assert.is(readFileSync(fleet.path(name, '/etc/visits'), 'utf8'), `${index % WORKERS}\n`);
  });
});

test.run();
