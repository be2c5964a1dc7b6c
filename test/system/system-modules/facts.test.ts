import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith } from '../../support/playbook.ts';
import { useTestHosts } from '../../support/test-hosts.ts';

const hosts = useTestHosts({ debs: ['busybox'] });

hosts.sh(
  'node1',
  String.raw`
  ip link add v-1 type veth peer name v2
  ip link add br0 type bridge
  ip link set v2 master br0
  ip addr add 10.77.1.9/16 dev eth0
  echo '10.77.1.1 node1.example.com node1' >/etc/hosts
  mkdir -p /etc/ansible/facts.d
  printf '[main]\nPort = 80\n' >/etc/ansible/facts.d/app.fact`,
);

const files = {
  'site.yml': `
- hosts: fleet
  become: true
  tasks:
    - copy: { dest: "{{ playbook_dir }}/facts.json", content: "{{ ansible_facts | to_json }}" }
      delegate_to: localhost
      become: false`,
};

/** What moves between two runs, or belongs to the program that asks. IPv6 addresses come up a moment after their link. */
const UNSTEADY =
  /^(date_time|env|loadavg|uptime_seconds|memfree_mb|swapfree_mb|memory_mb|ipv6|all_ipv6_addresses|_ansible.*|discovered.*)$/;
const USAGE = /^(size|block|inode)_(available|used)$/;

function steady(text) {
  return JSON.parse(text, (key, value) => {
    if (UNSTEADY.test(key) || USAGE.test(key)) return undefined;
    return /^(interfaces|virtualization_tech_.*|all_ipv4_addresses)$/.test(key) ? value.sort() : value;
  });
}

function gather() {
  const run = hosts.play(files);
  assert.is(run.status, 0, run.output);
  return steady(run.read('facts.json'));
}

test("the facts are Ansible's", () => {
  const folder = folderWith(files);
  execFileSync('sh', ['-c', 'ansible-playbook -i "$TEST_INVENTORY" site.yml </dev/null >log 2>&1'], { cwd: folder });
  const facts = gather();
  assert.equal(facts, steady(readFileSync(join(folder, 'facts.json'), 'utf8')));
  assert.is(facts.fqdn, 'node1.example.com');
});

test("BusyBox's tools and no Python give the same facts, but for Python's", () => {
  const { python, python_version, ...expected } = gather();
  assert.is(python.version_info.slice(0, 3).join('.'), python_version);
  hosts.sh(
    'node1',
    `
    apt-get install -y busybox
    rm /usr/bin/python3* /usr/bin/getent
    for tool in grep ls ip date stat uname cat sed timeout; do ln -s /bin/busybox /usr/local/sbin/$tool; done
    ln -sf busybox /bin/sh`,
  );
  assert.equal(gather(), expected);
});

test.run();
