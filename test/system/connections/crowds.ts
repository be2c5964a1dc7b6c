/** Scenarios for many hosts. The system tests run them small, and test/bench/connections.ts at full size. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import * as assert from 'uvu/assert';
import { folderWith, ROOT } from '../../support/playbook.ts';

const names = (count) => Array.from({ length: count }, (_, index) => `node${index + 1}`);

async function play(fleet, site, { args = [], openFiles = 4096, onOutput = () => {} } = {}) {
  const argv = [process.execPath, join(ROOT, 'bin/tsible-playbook'), '-i', fleet.inventory, '-T', '120', ...args, 'site.yml'];
  const child = spawn('sh', ['-c', `ulimit -n ${openFiles}; exec "$@"`, 'sh', ...argv], {
    cwd: folderWith({ 'site.yml': site }),
    stdio: 'pipe',
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => onOutput(String(chunk), (output += chunk)));
  const [status] = await once(child, 'close');
  const rows = output.matchAll(/^(\S+) +: ok=(\d+) +changed=(\d+) +unreachable=(\d+) +failed=(\d+)/gm);
  const recap = new Map([...rows].map(([, name, , changed, lost, failed]) => [name, { changed: +changed, lost: +lost, failed: +failed }]));
  return { status, output, recap };
}

/** The sshd processes that serve logins on a host. All the hosts share one process table. */
function loginsOf(root) {
  return readdirSync('/proc').filter((pid) => {
    try {
      return (
        /^sshd(-session)?: deploy/.test(readFileSync(`/proc/${pid}/cmdline`, 'utf8')) &&
        readFileSync(`/proc/${pid}/root/etc/hostname`, 'utf8').trim() === root
      );
    } catch {
      return false;
    }
  });
}

/** Kills the connections of half the hosts at random points. Every file must be old or new, and the recap must say which. */
export async function killDuringWrites(fleet, { count, writes }) {
  const hosts = names(count);
  const content = (word, index) => `${word} ${index}\n`.repeat(index % 10 === 0 ? 30_000 : 500);
  const indexes = Array.from({ length: writes }, (_, index) => index);
  for (const host of hosts) for (const index of indexes) writeFileSync(fleet.path(host, `srv/f${index}`), content('old', index));
  const tasks = indexes.map(
    (index) => `    - copy: {dest: /srv/f${index}, content: "{{ 'new ${index}\\n' * ${index % 10 === 0 ? 30_000 : 500} }}"}`,
  );
  const points = fc.sample(fc.noBias(fc.integer({ min: 1, max: writes - 5 })), { seed: 6, numRuns: count });
  const doomed = new Map(hosts.filter((_, index) => index % 2 === 0).map((host, index) => [host, points[index]]));

  const onOutput = (text) => {
    for (const [, host] of text.matchAll(/^changed: \[(\S+)\]/gm)) {
      if (!doomed.has(host) || doomed.set(host, doomed.get(host) - 1).get(host) !== 0) continue;
      spawn('kill', ['-9', ...loginsOf(host)], { stdio: 'ignore' });
    }
  };
  const { recap, output } = await play(
    fleet,
    `- hosts: fleet\n  gather_facts: false\n  become: true\n  strategy: free\n  tasks:\n${tasks.join('\n')}\n`,
    // With every host at work, a kill lands within a write and not between two.
    { onOutput, args: ['-f', String(count)] },
  );

  assert.is(recap.size, count, output.slice(-2000));
  for (const [host, { changed, lost, failed }] of recap) {
    const ages = indexes.map((index) =>
      ['old', 'new'].find((word) => readFileSync(fleet.path(host, `srv/f${index}`), 'utf8') === content(word, index)),
    );
    const written = ages.lastIndexOf('new') + 1;
    assert.equal(
      ages,
      indexes.map((index) => (index < written ? 'new' : 'old')),
      `${host} has a torn or skipped file`,
    );
    // The write whose reply was lost may have happened.
    assert.ok(
      failed === 0 && (lost ? written - changed <= 1 && written >= changed : written === writes && changed === writes),
      `${host}'s recap is wrong`,
    );
    assert.ok(doomed.has(host) || !lost, `${host} was lost though nobody touched it`);
  }
  const losses = [...recap.values()].filter(({ lost }) => lost).length;
  assert.ok(losses > 0, 'No kill hit a running task.');
  return losses;
}

/** Every host must do every task once, although the controller cannot keep all their connections open. */
export async function runShortOfFiles(fleet, { count, openFiles, proxy = '' }) {
  const log = `/srv/log-${Date.now()}`;
  const tasks = [1, 2].map((step) => `    - shell: echo ${step} >>${log}\n`).join('');
  const args = ['-e', JSON.stringify({ ansible_ssh_extra_args: proxy })];
  const { status, output } = await play(fleet, `- hosts: fleet\n  gather_facts: false\n  become: true\n  tasks:\n${tasks}`, {
    args,
    openFiles,
  });
  assert.is(
    status,
    0,
    output
      .split('\n')
      .filter((line) => !/^(changed|node)/.test(line))
      .join('\n')
      .slice(0, 3000),
  );
  for (const host of names(count)) assert.is(readFileSync(fleet.path(host, log), 'utf8'), '1\n2\n');
}

/** The two ways through node1 as a bastion, whose sshd has the default `MaxStartups`. */
export function bastionOptions(fleet) {
  const config = `Host bastion\n HostName ${fleet.address()}\n User root\n IdentityFile ${fleet.key}\n UserKnownHostsFile ${fleet.knownHosts}\n`;
  writeFileSync(`${fleet.home}/.ssh/config`, config);
  return { ProxyJump: '-J bastion', ProxyCommand: '-o ProxyCommand="ssh -W %h:%p bastion"' };
}
